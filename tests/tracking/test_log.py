import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
import yaml

from segtune.counts import OUTCOMES, THRESHOLD_PERCENTS, Counts
from segtune.errors import redacted
from segtune.tracking.location import Location
from segtune.tracking.store import Store
from tests.commands import free_port, refusal_of, result_of, run


@pytest.fixture
def store(copied):
    return Store(Location.of())


def test_every_trial_is_a_step_and_a_table_row(copied, store):
    studies = store.runs(kind="study", tags={"mlflow.parentRunId": copied.result["run_id"]})
    assert sorted(study.name for study in studies) == [
        f"toy N={n} set 0{number}" for n in (1, 2) for number in (1, 2, 3)
    ]
    trials = 0
    for study in studies:
        table = store.client.load_table(study.experiment_id, "trials.json", [study.id])
        trials += len(table)
        assert table["level"].min() == 0.1
        for outcome in OUTCOMES:
            steps = store.client.get_metric_history(study.id, f"trial_auc/{outcome}")
            by_step = {point.step: point.value for point in steps}
            assert by_step == pytest.approx(table[f"auc {outcome}"].to_dict(), abs=1e-6)
            latest = store.client.get_run(study.id).data.metrics[f"trial_auc/{outcome}"]
            assert (len(steps), latest) == (len(table), by_step[len(table) - 1])
            assert {len(curve) for curve in table[f"curve {outcome}"]} == {10}
            best = store.client.get_metric_history(study.id, f"best_curve/{outcome}")
            assert sorted(point.step for point in best) == list(THRESHOLD_PERCENTS)
        assert study.params["best.level"] == "0.4"
    assert trials == copied.result["trials"]


def test_the_parent_holds_all_that_is_needed_to_repeat_and_check_it(copied, store):
    (parent,), result = store.runs(kind="tuning"), copied.result
    assert parent.params["seed"] == "0"
    assert parent.params["recommended.level"] == "0.4"
    assert len(parent.params["dataset.fingerprint"]) == 32
    assert parent.tags["version.numpy"] == np.__version__
    metrics = store.client.get_run(parent.id).data.metrics
    assert (metrics["test_auc"], metrics["default_test_auc"], metrics["by_n/wins"]) == (1, 0, 9)
    assert yaml.safe_load(parent.read("config.yaml"))["protocol"]["sets"] == 3
    assert json.loads(parent.read("splits.json"))["pools"] == result["pools"]

    stored = np.load(io.BytesIO(parent.read("counts.npz")))
    assert len(stored["counts"]) == result["evaluations"]
    best = [json.loads(text) for text in stored["settings"]].index(result["recommended"])
    assert Counts(stored["counts"][stored["setting"] == best]).sum().auc() == 1


def test_trial_runs_go_to_an_experiment_of_their_own(copied, store):
    result = result_of(*copied.keys, "protocol.n_params=1", "tracking.trial_runs=true")
    trials = store.runs(kind="trial", finished=True)
    assert len(trials) == result["trials"]
    assert store.client.get_experiment(trials[0].experiment_id).name == "squares trials"
    assert len(store.client.get_metric_history(trials[0].id, "trial_curve/missed")) == 10


def test_a_moved_store_keeps_its_artifacts_and_takes_new_runs(copied):
    result_of("select")
    moved = Path("100% moved, é?").resolve()
    shutil.move("mlruns", moved)
    where = f"tracking.uri={moved}"
    assert result_of("compare", "baseline=toy", "challenger=toy", where)["ties"] == 9
    store = Store(Location.of(str(moved)))
    listed = {each.path for each in store.client.list_artifacts(copied.result["run_id"])}
    assert {"record.json", "report.html"} <= listed
    assert len(list(moved.rglob("comparison.json"))) == 1
    assert not Path("mlruns").exists()


def test_a_deleted_experiment_stays_deleted(store):
    old = store.experiment("squares")
    store.client.delete_experiment(old)
    assert store.client.get_experiment(store.experiment("squares")).name == "squares (2)"
    assert not store.runs(kind="tuning")


def test_an_older_store_gets_the_upgrade_command(copied):
    with closing(sqlite3.connect("mlruns/mlflow.db")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '451aebb31d03'")
    assert f"mlflow db upgrade sqlite:///{Path.cwd()}/mlruns/mlflow.db" in refusal_of("select")


def test_a_run_from_a_later_release_is_refused(copied, store):
    store.client.set_tag(copied.result["run_id"], "segtune.format", "999")
    assert "newer segtune" in refusal_of("select")


@pytest.mark.parametrize("scheme", ["http", "postgresql"])
def test_an_unreachable_store_is_named_without_its_credentials(tmp_path, monkeypatch, scheme):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    address = f"127.0.0.1:{free_port()}"
    ran = run("select", f"tracking.uri={scheme}://ada:s3cret@{address}/runs", cwd=tmp_path)
    assert ran.code == 2
    assert f"{scheme}://{address}/runs" in ran.err
    assert "s3cret" not in ran.out + ran.err


@pytest.mark.parametrize(
    ("text", "safe"),
    [
        ("at postgresql://ada:p@ss/w@db:5432/x now", "at postgresql://db:5432/x now"),
        ("https://token@host/", "https://host/"),
        ("postgresql://db/x?user=a&password=b&c=d", "postgresql://db/x?user=a&password=***&c=d"),
        ("sqlite:////home/a@b/mlflow.db", "sqlite:////home/a@b/mlflow.db"),
    ],
)
def test_credentials_are_removed_from_text(text, safe):
    assert redacted(text) == safe
