import json

import numpy as np
import pytest

from tests.commands import result_of, run, without_id
from tests.stores import logged_shape
from tests.toys import write_problem


def test_finds_the_known_best_setting(tuned):
    result = tuned.result
    assert result["n_params"] == 2
    # The defaults break ties: 10 is the largest value on the lattice that keeps a 4x4 square.
    assert result["recommended"]["level"] == 0.4
    assert 10 <= result["recommended"]["min_area"] <= 16
    assert result["train_auc"] == [1] * 3
    assert result["test_auc"] == [1] * 9
    assert result["default_test_auc"] == 0
    assert [len(names) for names in result["pools"].values()] == [6, 6, 6]
    assert (result["dataset"], result["segmenter"], result["simulated"]) == (
        "squares",
        "toy",
        False,
    )


def test_leaves_only_the_store_behind(tuned):
    names = {path.name for path in tuned.folder.iterdir()}
    assert names == {"images", "labels", "toy.py", "toy.yaml", "mlruns"}
    assert not list((tuned.folder / "mlruns/unfinished").iterdir())


def test_the_summary_says_what_to_do_next(here):
    keys = write_problem(here, images=9)
    ran = run(*keys, "segmenter.parameters.level.high=0.36", "protocol.n_params=1")
    assert "Test AUC: 0.000 at the defaults, 0.750 tuned" in ran.out
    assert "Recommended: level=0.36 min_area=40" in ran.out
    assert "level is at the high edge of its range, 0.36" in ran.out
    assert "Browse: segtune ui" in ran.out
    assert "Training 1 parameter\n" in ran.err


def test_test_images_influence_no_choice(tuned, here):
    keys = write_problem(here)
    for name in tuned.result["pools"]["test"]:
        (here / f"labels/{name}.png").unlink()
        np.save(here / f"labels/{name}.npy", np.arange(32 * 32).reshape(32, 32) // 100)
    result = result_of(*keys)
    assert result["test_auc"] == [0] * 9
    for key in ("n_params", "recommended", "train_auc", "trials"):
        assert result[key] == tuned.result[key]


def test_failures_are_counted_and_the_best_is_still_found(tuned, here):
    fault = "if level > 0.8: raise RuntimeError('<b>too high</b>')"
    ran = run(*write_problem(here, fault=fault), "json=result.json")
    result = json.loads((here / "result.json").read_text())
    assert result["recommended"] == tuned.result["recommended"]
    assert f"{result['failures']} evaluations failed by exception" in ran.out
    assert "RuntimeError: <b>too high</b> (toy.py, line 5)" in ran.out
    assert "&lt;b&gt;too high" in next(here.glob("mlruns/**/report.html")).read_text()


def test_f1_pays_for_spurious_regions(here):
    # Specks that only a min_area above 1 removes, and that cost nothing under `correct`.
    keys = write_problem(here, images=9, fault="image[15, ::2] = 1")
    keys += ["segmenter.parameters.min_area.default=0", "protocol.n_params=2"]
    assert result_of(*keys)["recommended"]["min_area"] == 0
    with_f1 = result_of(*keys, "protocol.objective=f1")
    assert with_f1["recommended"]["min_area"] > 1
    assert with_f1["test_auc"] == [1] * 9


@pytest.mark.parametrize("launcher", ["basic", "joblib"])
def test_a_sweep_in_a_new_folder_gives_each_job_its_own_result(tuned, tmp_path, launcher):
    keys = [*tuned.keys, "-m", "seed=0,1", f"hydra/launcher={launcher}"]
    first, second = result_of(*keys, cwd=tmp_path)
    assert without_id(first) == without_id(tuned.result)
    assert second["pools"] != first["pools"]
    assert [path.name for path in tmp_path.iterdir()] == ["mlruns"]


def test_studies_that_take_turns_give_the_same_run(tuned, here, monkeypatch):
    monkeypatch.setattr("segtune.protocol.training._TRIALS_IN_MEMORY", 20)
    assert without_id(result_of(*tuned.keys)) == without_id(tuned.result)
    assert logged_shape(here) == logged_shape(tuned.folder)
