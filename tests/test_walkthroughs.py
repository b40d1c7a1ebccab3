"""The walk-throughs' own files and commands, on simulated images."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from segtune.datasets.simulated import sim_planar
from tests.commands import run
from tests.toys import scene

DOCS = Path(__file__).parents[1] / "docs"


def follow(page, images, labels, pairs):
    """Write the data and each file that the page shows, and run its commands."""
    for folder, arrays in zip((images, labels), zip(*pairs, strict=True), strict=True):
        Path(folder).mkdir(parents=True)
        for index, array in enumerate(arrays):
            Image.fromarray(array).save(f"{folder}/{index}.png")
    shutil.copytree(images, "new")
    text, said = (DOCS / page).read_text(), ""
    for name, content in re.findall(r"`([\w.]+)`:\n\n```\w+\n(.*?)```", text, re.DOTALL):
        Path(name).write_text(content)
    for command in re.findall(r"^segtune (.*)", text, re.MULTILINE):
        ran = run(*shlex.split(command))
        assert ran.code == 0, ran.err
        said += ran.out
    assert len(list(Path("found").iterdir())) == len(pairs)
    return said


def test_depth_camera(here):
    samples = [item.load() for item in sim_planar(scenes=18, size=128).items]
    pairs = [
        (np.nan_to_num(5 * each.frame.depth).astype(np.uint16), each.truth.astype(np.uint8))
        for each in samples
    ]
    assert "Verdict: " in follow("depth-camera.md", "desk/depth", "desk/planes", pairs)
    assert "opencv_planes" in Path("report.html").read_text()


def test_microscopy(here):
    said = follow("microscopy.md", "cells/images", "cells/masks", [*map(scene, range(18))])
    assert "Test AUC of F1: 0.000 at the defaults, 1.000 tuned" in said
