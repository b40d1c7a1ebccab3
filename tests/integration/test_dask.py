import json
import os
import signal
from collections import Counter
from contextlib import ExitStack
from types import SimpleNamespace

import distributed
import pytest

from segtune import from_arrays
from segtune.config.segmenters import load_segmenter
from segtune.datasets import Dataset, Item
from segtune.evaluation.engine import Engine
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.progress import Progress
from tests.commands import free_port, refusal_of, result_of, start, wait_until, without_id
from tests.programs import dask_scheduler, dask_worker
from tests.toys import scene, write_problem, write_segmenter

pytestmark = pytest.mark.integration


@pytest.fixture
def cluster(tmp_path_factory):
    port = free_port()
    address = f"tcp://127.0.0.1:{port}"
    with ExitStack() as stack:
        stack.enter_context(dask_scheduler(port))
        folders = [tmp_path_factory.mktemp("worker") for _ in range(2)]
        workers = [stack.enter_context(dask_worker(port, folder)) for folder in folders]
        with distributed.Client(address) as client:
            client.wait_for_workers(2, timeout=120)
        keys = ["engine=dask", f"engine.address={address}"]
        yield SimpleNamespace(address=address, keys=keys, workers=workers, folders=folders)


def test_results_equal_the_local_ones_though_the_segmenter_crashes(tuned, here, cluster):
    fault = "import ctypes\nif level > 0.8 and image[0, 0] > 0.33: ctypes.string_at(0)"
    keys = write_problem(here, fault=fault)
    local = result_of(*keys, "protocol.n_params=1")
    assert local["failures"]
    assert without_id(result_of(*keys, "protocol.n_params=1", *cluster.keys)) == without_id(local)


def test_a_worker_killed_mid_run_changes_nothing(tuned, here, cluster):
    # The first worker's process hangs in mid-search, until it is killed.
    fault = (
        "import os, time\n"
        f"if min_area < 40 and os.getcwd() == {str(cluster.folders[0])!r}:\n"
        "    open('busy', 'w').close()\n"
        "    time.sleep(600)"
    )
    job = start(*write_problem(here, fault=fault), *cluster.keys, "json=result.json")
    wait_until((cluster.folders[0] / "busy").exists)
    os.killpg(cluster.workers[0].pid, signal.SIGKILL)
    said = job.communicate()[0]
    assert job.returncode == 0, said
    assert without_id(json.loads((here / "result.json").read_text())) == without_id(tuned.result)


def test_workers_need_no_files_and_get_each_image_once(tmp_path, cluster):
    write_segmenter(tmp_path, "import neighbour")
    (tmp_path / "neighbour.py").write_text("")
    segmenter, _ = load_segmenter(tmp_path / "toy.yaml")
    for file in tmp_path.glob("*.py"):
        file.unlink()
    sent = Counter()

    def counted(item):
        return Item(item.name, lambda: sent.update([item.name]) or item.load())

    items = from_arrays(*zip(*map(scene, range(6)), strict=True)).items
    names = [item.name for item in items]
    dataset, engine = Dataset("toy", tuple(map(counted, items))), Engine(1, cluster.address)
    with Evaluator(dataset, segmenter, engine, Progress()) as evaluator:
        for min_area in range(10):
            (counts,) = evaluator.evaluate([Request({"level": 0.5, "min_area": min_area}, names)])
            assert counts.sum().auc() == 1
    assert sent == dict.fromkeys(names, 1)


def test_no_scheduler_is_a_clear_error(tuned, tmp_path):
    keys = ["engine=dask", f"engine.address=tcp://127.0.0.1:{free_port()}"]
    assert "no Dask scheduler answers" in refusal_of(*tuned.keys, *keys, cwd=tmp_path)
