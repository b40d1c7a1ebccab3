"""A tiny problem with a known answer, for tests of whole jobs."""

import numpy as np
from PIL import Image

SEGMENTER = """\
from scipy import ndimage
import numpy as np

def segment(image, level, min_area):
{fault}
    labels = ndimage.label(image > level)[0]
    return np.where(np.bincount(labels.ravel())[labels] >= min_area, labels, 0)
"""

YAML = """\
name: toy
function: toy.py:segment
input: gray
parameters:
  level: {type: float, default: 0.2, low: 0.1, high: 0.9}
  min_area: {type: int, default: 40, low: 0, high: 40}
"""

QUICK = ("protocol.sets=3", "protocol.set_size=3")


def scene(seed):
    """Squares of grey 0.65 and more on a ground under 0.35, so only levels between find them.

    One square is under 40 pixels, so the default `min_area` loses it.
    """
    rng = np.random.default_rng(seed)
    image = rng.uniform(0.25, 0.35, (32, 32))
    truth = np.zeros((32, 32), np.uint8)
    for label, (row, column) in enumerate([(1, 1), (1, 17), (17, 1), (17, 17)], 1):
        side = 4 if label == 1 else rng.integers(7, 14)
        square = np.s_[row : row + side, column : column + side]
        truth[square], image[square] = label, rng.uniform(0.65, 0.69)
    return (255 * image).astype(np.uint8), truth


def write_problem(folder, *, images=18, fault="pass"):
    """Writes images, labels and a segmenter, and returns the overrides that tune it."""
    for kind in ("images", "labels"):
        (folder / kind).mkdir(parents=True, exist_ok=True)
    for index in range(images):
        for kind, array in zip(("images", "labels"), scene(index), strict=True):
            Image.fromarray(array).save(folder / kind / f"{index:02}.png")
    write_segmenter(folder, fault)
    return [
        "dataset=folder",
        f"dataset.images={folder / 'images'}",
        f"dataset.labels={folder / 'labels'}",
        "dataset.name=squares",
        f"segmenter={folder / 'toy.yaml'}",
        *QUICK,
    ]


def write_segmenter(folder, fault="pass"):
    """`fault` is code that runs first in each call."""
    indented = "\n".join(f"    {line}" for line in fault.splitlines())
    (folder / "toy.py").write_text(SEGMENTER.format(fault=indented))
    (folder / "toy.yaml").write_text(YAML)
