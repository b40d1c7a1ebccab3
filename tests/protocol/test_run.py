"""The protocol under each sampler, with real workers and a real store."""

import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from scipy import ndimage

import segtune
from segtune.config.files import group_config
from segtune.progress import Progress
from segtune.protocol.splits import draw_splits
from segtune.tracking.location import Location
from segtune.tracking.store import Store
from tests.commands import run
from tests.stores import logged_shape
from tests.toys import scene, write_problem

PARAMETERS = {
    "idle": {"type": "bool", "default": False},
    "min_area": {"type": "int", "default": 40, "low": 0, "high": 40},
    "level": {"type": "float", "default": 0.2, "low": 0.1, "high": 0.9},
}
SCENES = [scene(seed) for seed in range(18)]


def tune(sampler, *, scenes=SCENES, parameters=PARAMETERS, protocol=(), **options):
    def segment(image, idle, min_area, level):
        labels = ndimage.label(image > level)[0]
        return np.where(np.bincount(labels.ravel())[labels] >= min_area, labels, 0)

    return segtune.tune(
        tuple(zip(*scenes, strict=True)),
        segment,
        parameters=parameters,
        input="gray",
        sampler=sampler,
        protocol={"sets": 3, "set_size": 3, **dict(protocol)},
        **{"workers": 1, **options},
    ).record


def budget(name, trials):
    return group_config("sampler", name) | {"trials": trials}


class Interrupting(Progress):
    def __init__(self):
        self.left = 40

    def advance(self, amount):
        self.left -= 1
        if self.left == 0:
            raise KeyboardInterrupt


@pytest.mark.parametrize("name", ["tpe", "auto"])
def test_neither_workers_nor_resuming_change_the_result(name, here, empty_store):
    options = {"protocol": {"n_params": 3, "order": "screened"}}
    whole = tune(budget(name, 24), **options)
    assert whole.test_auc.mean() == 1 > whole.default_test_auc

    options["tracking"] = {"uri": shutil.copytree(empty_store, here / "second/mlruns")}
    with pytest.raises(KeyboardInterrupt):
        tune(budget(name, 24), progress=Interrupting(), **options)
    resumed = tune(budget(name, 24), resume="last", workers=2, **options)
    assert replace(resumed, run_id=whole.run_id) == whole
    assert logged_shape(here / "second") == logged_shape(here)


def test_screening_saves_the_rule_from_a_bad_order(here):
    record = tune("hill_climb", protocol={"order": "screened"})
    assert [each.name for each in record.parameters] == ["level", "min_area", "idle"]
    assert record.importance == {"level": 0.75, "min_area": 0.25, "idle": 0}
    assert (record.n_params, record.test_auc.mean()) == (2, 1)


def test_auto_falls_back_where_validation_disagrees_with_training(here):
    defaults = {"idle": False, "min_area": 0, "level": 0.5}
    parameters = {name: PARAMETERS[name] | {"default": value} for name, value in defaults.items()}
    dataset = segtune.from_arrays(*zip(*SCENES, strict=True))
    names = [item.name for item in dataset.items]
    train = draw_splits(dataset, seed=0, sets=3, set_size=3).pools["train"]
    # Only a level under 0.35 finds the squares of these dim training images.
    scenes = [
        (image // 2 if name in train else image, truth)
        for name, (image, truth) in zip(names, SCENES, strict=True)
    ]
    record = tune(budget("auto", 24), scenes=scenes, parameters=parameters)
    assert max(visit.value for visit in record.kept.visits) == 1
    assert record.kept.settings == (defaults,) * 3
    assert (record.train_auc.max(), record.test_auc.min()) == (0, 1)


def test_a_study_of_auto_ignores_the_other_sets(here):
    alone, among = (tune(budget("auto", 24), protocol={"sets": sets}) for sets in (1, 3))
    assert alone.kept.visits == among.kept.visits
    assert alone.kept.settings[0] == among.kept.settings[0]


def test_auto_logs_dropped_trials_as_such(here):
    ran = run(*write_problem(here), "sampler=auto", "sampler.trials=24", "json=result.json")
    assert ran.code == 0, ran.err
    result = json.loads((here / "result.json").read_text())
    assert (result["n_params"], result["trials"], set(result["test_auc"])) == (2, 72, {1})
    for study in Store(Location.of()).runs(kind="study"):
        table = json.loads(study.read("trials.json"))
        seen = [row[table["columns"].index("images seen")] for row in table["data"]]
        assert (len(seen), set(seen)) == (24, {1, 3})
