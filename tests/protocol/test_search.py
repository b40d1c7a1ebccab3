import optuna
import pytest

from segtune.config.files import group_config
from segtune.errors import UserError
from segtune.parameters import defaults_of
from tests.protocol.surfaces import FIXED, FLAG, MODE, SIZE, X, Y, bowl, search

BUDGETED = ["random", "tpe", "cmaes", "auto"]


def keys(name, **changes):
    return group_config("sampler", name) | changes


def settings_of(*arguments, **options):
    return [trial.setting for trial in search(*arguments, **options)[1]]


@pytest.mark.parametrize("name", BUDGETED)
def test_the_defaults_come_first_and_the_budget_holds(name):
    parameters = [X, SIZE, FLAG, MODE, FIXED]
    settings = settings_of(keys(name, trials=15), parameters)
    assert len(settings) == 15
    assert settings[0] == defaults_of(parameters)
    for setting in settings:
        assert [type(setting[each.name]) for each in parameters] == [float, int, bool, str, float]
        assert 0 <= setting["x"] <= 1 <= setting["size"] <= 1000


@pytest.mark.parametrize("name", BUDGETED)
def test_the_seed_alone_decides_the_trials(name):
    first, again, other = (settings_of(keys(name, trials=14), [X, Y], seed=s) for s in (1, 1, 2))
    assert first == again != other


@pytest.mark.parametrize("name", BUDGETED)
def test_where_nothing_matters_the_defaults_stay(name):
    best, _, _ = search(keys(name, trials=14), [X, MODE], lambda *_: 0.5)
    assert best == defaults_of([X, MODE])


@pytest.mark.parametrize("name", [*BUDGETED, "grid"])
@pytest.mark.parametrize("parameters", [[X], [MODE], [FLAG], [FIXED], [X, FLAG]])
def test_small_spaces_are_solved(name, parameters):
    assert bowl(search(keys(name, trials=30), parameters)[0]) > 0.99


def test_cmaes_learns_choices_too():
    late = settings_of("cmaes", [X, MODE])[-30:]
    assert sum(setting["mode"] == "b" for setting in late) > 24


def test_a_budget_coarsens_a_grid_and_leaves_it_whole():
    assert len(settings_of("grid", [X, Y])) == 81
    coarse = settings_of(keys("grid", trials=20), [X, Y])
    assert len(coarse) == 16
    assert {"x": X.high, "y": Y.high} in coarse


def test_a_sampler_that_runs_out_ends_its_study():
    brute = {"_target_": "optuna.samplers.BruteForceSampler", "trials": 100}
    best, trials, _ = search(brute, [FLAG, MODE])
    assert (best, len(trials)) == ({"flag": True, "mode": "b"}, 6)


def test_a_seed_of_null_is_the_jobs_seed():
    nulled = settings_of(keys("random", seed=None, trials=5), [X])
    assert nulled == settings_of(keys("random", trials=5), [X])


@pytest.mark.parametrize(
    ("sampler", "message"),
    [
        ({"_target_": lambda: optuna.samplers.TPESampler(), "trials": 5}, "take a seed"),
        ({"_target_": "optuna.pruners.NopPruner", "trials": 5}, "makes a NopPruner"),
        ({"_target_": "optuna.samplers.BruteForceSampler", "trials": 5}, "cannot search here"),
        (keys("tpe", startup=3), "startup"),
        (keys("hill_climb", trials=4), "the grid has 5 points"),
        (keys("grid", trials=1), "the grid has 2 points"),
        (keys("auto", points=3), "sampler.points"),
        (keys("auto", trials=None), "sampler.trials"),
    ],
)
def test_an_unfit_sampler_is_refused(sampler, message):
    with pytest.raises(UserError, match=message):
        search(sampler, [X])
