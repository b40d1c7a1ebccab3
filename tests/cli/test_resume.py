import json
import os
import random
import signal
import time

import psutil
import pytest

from segtune.tracking.location import Location
from segtune.tracking.store import Store
from tests.commands import is_gone, refusal_of, result_of, start, wait_until, without_id
from tests.stores import logged_shape
from tests.toys import write_problem, write_segmenter

# Counts its calls, and holds the GIL for ever at one late setting while the file `stall` exists.
STALLING = """\
import ctypes, os
with open("calls", "a") as calls:
    calls.write(".")
if min_area == 20 and os.path.exists("stall"):
    open("stalled", "w").close()
    ctypes.PyDLL(None).sleep(600)
"""


def interrupt(folder, keys, how):
    (folder / "stall").touch()
    job = start(*keys)
    wait_until((folder / "stalled").exists)
    children = [child.pid for child in psutil.Process(job.pid).children(recursive=True)]
    job.send_signal(how)
    output = job.communicate(timeout=60)[0]
    wait_until(lambda: all(map(is_gone, children)), seconds=10)
    (folder / "stall").unlink()
    return job.returncode, output


def test_after_a_kill_the_same_run_is_finished_with_little_redone(tuned, here):
    keys = write_problem(here, fault=STALLING)
    interrupt(here, keys, signal.SIGKILL)
    (killed,) = Store(Location.of()).runs(kind="tuning", finished=False)
    before = len((here / "calls").read_text())

    assert "seed was 0 and is now 1" in refusal_of(*keys, "seed=1", "resume=last")
    write_segmenter(here, STALLING + "pass")
    assert "the segmenter's code has changed" in refusal_of("resume=last")
    write_segmenter(here, STALLING)
    (here / "labels/00.png").write_bytes((here / "labels/01.png").read_bytes())
    assert "their labels have changed" in refusal_of(*keys, f"resume={killed.id}")
    write_problem(here, fault=STALLING)

    result = result_of("resume=last", "workers=1")
    assert result == tuned.result | {"run_id": killed.id}
    assert len((here / "calls").read_text()) - before < result["evaluations"] - 40
    assert logged_shape(here) == logged_shape(tuned.folder)
    assert result_of("resume=last") == result


def test_ctrl_c_says_how_to_go_on_and_a_new_command_starts_anew(here):
    keys = write_problem(here, fault=STALLING)
    code, output = interrupt(here, keys, signal.SIGINT)
    store = Store(Location.of())
    (stopped,) = store.runs(kind="tuning")
    assert (code, store.client.get_run(stopped.id).info.status) == (130, "KILLED")
    assert f"segtune resume={stopped.id}" in output
    assert "Traceback" not in output
    (here / "calls").unlink()
    fresh = result_of(*keys)
    assert fresh["run_id"] != stopped.id
    assert len((here / "calls").read_text()) >= fresh["evaluations"]


@pytest.fixture(scope="module")
def uninterrupted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    keys = ["dataset.scenes=18", "protocol.max_params=3", "protocol.stop_early=false"]
    began = time.monotonic()
    assert start(*keys, "json=result.json", cwd=folder).wait() == 0
    return folder, keys, time.monotonic() - began


KILLS = int(os.environ.get("SEGTUNE_KILLS", "4"))


@pytest.mark.integration
@pytest.mark.parametrize("number", range(KILLS))
def test_killed_at_any_moment(uninterrupted, tmp_path, number):
    whole, keys, seconds = uninterrupted
    job = start(*keys, cwd=tmp_path)
    if number == 0:  # while the store is being created
        wait_until(lambda: list(tmp_path.glob("mlruns/*.new")))
    else:
        time.sleep(seconds * (number - random.Random(number).random()) / (KILLS - 1))
    job.kill()
    job.communicate()
    result = result_of(*keys, "resume=last", cwd=tmp_path)
    assert without_id(result) == without_id(json.loads((whole / "result.json").read_text()))
    assert logged_shape(tmp_path) == logged_shape(whole)


@pytest.mark.integration
def test_four_jobs_at_once_in_an_empty_folder(tuned, tmp_path):
    jobs = [start(*tuned.keys, f"seed={seed}", cwd=tmp_path) for seed in range(4)]
    outputs = [job.communicate()[0] for job in jobs]
    assert [job.returncode for job in jobs] == [0] * 4, outputs
    runs = Store(Location.of(str(tmp_path / "mlruns"))).runs(kind="tuning", finished=True)
    assert len(runs) == 4
    assert len({run.experiment_id for run in runs}) == 1


def test_changed_weights_are_noticed_though_the_code_is_the_same(here):
    (here / "gain").write_text("1")
    keys = write_problem(here, fault=STALLING + "image = image * float(open('gain').read())")
    interrupt(here, keys, signal.SIGINT)
    (here / "gain").write_text("3")
    assert "now gives another result" in refusal_of("resume=last")
    (here / "gain").write_text("1")
    assert result_of("resume=last")["test_auc"] == [1] * 9
