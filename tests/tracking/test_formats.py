"""Stores as each release wrote them. Add a sample for each new format, and never change one.

A sample is the mlruns/ of these commands, less the rendered reports, as if moved:

    segtune -m dataset.scenes=18 dataset.size=64 segmenter=ub,yar \\
        protocol.sets=2 protocol.max_params=2
    segtune match matcher=ncc
"""

import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from segtune.tracking.store import FORMAT
from tests.commands import result_of, run

SAMPLES = Path(__file__).with_name("formats")


@pytest.fixture(params=range(1, FORMAT + 1))
def stored(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tarfile.open(SAMPLES / f"{request.param}.tar.xz") as sample:
        sample.extractall(filter="data")
    if "mlflow db upgrade" in run("select").err:  # as the message tells users to
        upgrade = ["-m", "mlflow", "db", "upgrade", "sqlite:///mlruns/mlflow.db"]
        subprocess.run([sys.executable, *upgrade], check=True)


def test_a_stored_sample_opens_whole(stored):
    assert result_of("select", "run=ub")["steps"] == [
        {"n": 2, "wins": 1, "losses": 3, "ties": 0, "p": 0.625, "image_p": 0.125}
    ]
    compared = result_of("compare", "baseline=ub", "challenger=yar")
    assert compared["mean_difference"] == pytest.approx(-0.03715909)
    assert run("report").code == 0
    assert Path("report.html").read_text().count("data:image/png") == 6
    assert result_of("evaluate", "run=ub", "workers=1")["images"] == 18

    np.save("wall.npy", np.full((64, 64), 900, np.float32))
    camera = [f"dataset.camera.{name}=32" for name in ("fx", "fy", "cx", "cy")]
    keys = ["input=wall.npy", "output=found", "dataset.kind=depth", "dataset.depth_scale=1"]
    assert result_of("apply", "run=ub", "workers=1", *keys, *camera)["files"] == ["found/wall.png"]

    for side, size in (("reference", 240), ("sensed", 80)):
        Path(side).mkdir()
        noise = np.random.default_rng(0).integers(1, 256, (240, 240), np.uint8)
        Image.fromarray(noise[:size, :size]).save(f"{side}/a.png")
    predicted = result_of("match", "run=last", "pairs=.", "workers=1")["predicted"]
    assert predicted["ncc"]["surface"] == {"right": 1, "wrong": 0}
