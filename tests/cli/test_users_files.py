"""No command harms users' files, or reads them in the wrong units."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from segtune.formats import read_labels, write_image
from segtune.sample import Camera
from tests.commands import refusal_of, result_of, run
from tests.toys import scene, write_problem


@pytest.mark.parametrize(
    ("command", "victim"),
    [("check", "images/00.png"), ("report", "toy.py"), ("match", "labels/00.png")],
)
def test_output_replaces_no_file_of_another_kind(here, command, victim):
    write_problem(here, images=1)
    before = Path(victim).read_bytes()
    assert "no earlier result" in refusal_of(command, f"output={victim}")
    assert Path(victim).read_bytes() == before


def test_our_own_files_may_lie_among_the_images(here):
    keys = write_problem(here, images=3)
    for file in Path("labels").iterdir():
        file.rename(f"{file.stem}_Simple Segmentation.png")
    for file in Path("images").iterdir():
        file.rename(file.name)
    keys += ["dataset.images=.", "dataset.labels=.", "protocol.n_params=1", "workers=1"]
    result_of(*keys)
    for _ in range(2):
        assert sum(result_of("check", *keys)["pools"].values()) == 3


def test_each_job_of_a_sweep_keeps_its_preview(here):
    jobs = result_of("check", "-m", *write_problem(here, images=3), "workers=1", "seed=0,1")
    assert [job["preview"] for job in jobs] == ["preview.png", "preview-2.png"]
    assert all(Path(job["preview"]).exists() for job in jobs)


def test_apply_spares_the_truth_and_evaluate_sees_a_change(here):
    result_of(*write_problem(here, images=3), "protocol.n_params=1", "workers=1")
    keys = ["apply", "input=images", "output=labels", "overwrite=true"]
    assert "among the run's labels" in refusal_of(*keys)
    assert "changed" not in run("evaluate", "run=last").err
    Image.fromarray(scene(9)[1]).save("labels/00.png")
    assert "have changed since" in run("evaluate", "run=last").err
    assert "run gives the whole dataset" in refusal_of("evaluate", "run=last", "dataset.images=a")


def test_apply_refuses_grey_on_another_scale(copied):
    image = scene(100)[0]
    np.save("raw.npy", image.astype(np.float32))
    np.save("scaled.npy", image / 255)
    assert "it holds float32" in refusal_of("apply", "input=raw.npy", "output=found")
    assert result_of("apply", "input=raw.npy", "output=found", "dataset.kind=image")["files"]
    assert result_of("apply", "input=scaled.npy", "output=found")["files"]


def test_apply_keeps_depth_in_millimetres(here):
    keys = write_problem(here, images=3, fault="image = image / 2550")
    keys += ["dataset.kind=depth", "dataset.depth_scale=10", "segmenter.input=depth"]
    result_of(*keys, "protocol.n_params=1", "workers=1")

    def applied(file, *changes):
        keys = [f"input={file}", "output=found", "overwrite=true", "workers=1", *changes]
        return read_labels(result_of("apply", *keys)["files"][0])

    expected = applied("images/00.png")
    assert expected.any()
    metres = scene(0)[0].astype(np.float32) / 100
    np.save("metres.npy", metres)
    write_image(Path("cloud.pcd"), Camera(30, 30, 16, 16).back_project(metres))
    assert "Set dataset.depth_scale" in refusal_of("apply", "input=metres.npy", "output=found")
    np.testing.assert_array_equal(applied("metres.npy", "dataset.depth_scale=1000"), expected)
    np.testing.assert_array_equal(applied("cloud.pcd"), expected)
