import os
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest

import segtune.tracking  # noqa: F401 (turns MLflow's telemetry off before any test imports it)
from tests.commands import result_of
from tests.toys import write_problem

os.environ.pop("MLFLOW_TRACKING_URI", None)  # Tests never write to a developer's own store.


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets; tests that use it are skipped without SEGTUNE_DATA."""
    if not os.environ.get("SEGTUNE_DATA"):
        pytest.skip("SEGTUNE_DATA is not set")
    return Path(os.environ["SEGTUNE_DATA"]).resolve()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    from segtune.tracking.location import Location
    from segtune.tracking.store import Store

    folder = tmp_path_factory.mktemp("empty")
    Store(Location.of(str(folder)), create=True)
    return folder


@pytest.fixture
def here(tmp_path, monkeypatch, empty_store):
    """The current folder, with an empty store copied in: making one takes seconds."""
    shutil.copytree(empty_store, tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture(scope="session")
def tuned(tmp_path_factory, empty_store):
    """A finished run on the toy problem, for tests that only read it."""
    folder = tmp_path_factory.mktemp("tuned")
    shutil.copytree(empty_store, folder / "mlruns")
    keys = write_problem(folder)
    return SimpleNamespace(folder=folder, keys=keys, result=result_of(*keys, cwd=folder))


@pytest.fixture
def copied(tuned, tmp_path, monkeypatch):
    """The current folder, with a copy of the finished run's store."""
    shutil.copytree(tuned.folder / "mlruns", tmp_path / "mlruns")
    monkeypatch.chdir(tmp_path)
    return tuned
