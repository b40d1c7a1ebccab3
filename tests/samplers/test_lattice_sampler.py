import math
import pickle
import random
import time

import optuna
import pytest
from optuna.distributions import FloatDistribution
from optuna.storages.journal import JournalFileBackend, JournalStorage
from optuna.testing.pytest_samplers import BasicSamplerTestCase
from optuna.trial import TrialState

from segtune.samplers import GridSampler, HillClimbSampler
from tests.samplers.problems import (
    LINE,
    PLANE,
    ask_and_tell,
    generations,
    new_study,
    objective,
    peak,
    points,
)

LINE_PATH = [(x,) for x in (0, 2, 4, 6, 8, 1, 3, 2.5, 3.5, 2.25, 2.75)]


class TestOptunaContract(BasicSamplerTestCase):
    @pytest.fixture(params=[HillClimbSampler, GridSampler])
    def sampler(self, request):
        return lambda: request.param({name: FloatDistribution(0, 1) for name in ("p", "q")})


@pytest.fixture
def study():
    return new_study(HillClimbSampler(LINE))


@pytest.fixture(scope="module")
def plane_path():
    return points(ask_and_tell(new_study(HillClimbSampler(PLANE)), PLANE, peak))


def test_optimize_stops_by_itself_and_stays_stopped(study):
    study.optimize(objective(LINE, peak), n_trials=7)
    study.optimize(objective(LINE, peak))
    assert len(study.trials) == len(LINE_PATH)
    study.optimize(objective(LINE, peak))
    assert points(study) == LINE_PATH
    assert study.trials[-1].state == TrialState.PRUNED


@pytest.mark.parametrize("n_jobs", [2, 4, 32])
def test_threads_take_the_same_path(n_jobs, plane_path):
    def slow(**values):
        time.sleep(random.Random(str(values)).random() / 500)
        return peak(**values)

    study = new_study(HillClimbSampler(PLANE))
    study.optimize(objective(PLANE, slow), n_jobs=n_jobs)
    assert sorted(points(study)) == sorted(plane_path)
    assert {trial.state for trial in study.trials if trial.params} == {TrialState.COMPLETE}


def test_an_error_in_one_thread_frees_those_that_wait(study):
    def broken(x):
        time.sleep(0.02 * (x == 8))
        return 1 / (x - 8)

    with pytest.raises(ZeroDivisionError):
        study.optimize(objective(LINE, broken), n_jobs=3)


def test_asking_too_early_or_too_late_is_refused_and_does_no_harm(study):
    trials = [study.ask(LINE) for _ in range(5)]
    assert study.sampler.ready(study) == 0
    with pytest.raises(RuntimeError, match="not all told"):
        study.ask(LINE)
    for trial in trials:
        assert study.sampler.generation_of(trial) == 0
        study.tell(trial, peak(**trial.params))
    ask_and_tell(study, LINE, peak)
    with pytest.raises(RuntimeError, match="search is over"):
        study.ask(LINE)
    assert points(study) == LINE_PATH
    assert not points(study, [TrialState.RUNNING])


def test_failed_pruned_and_nan_trials_use_their_points_and_never_lead(study):
    def function(trial):
        x = trial.suggest_float("x", 0, 8)
        if x == 2:
            trial.report(100, step=0)
            raise optuna.TrialPruned
        return math.nan if x == 4 else 1 / x

    study.optimize(function, catch=[ZeroDivisionError])
    assert generations(study)[:2] == [[0, 2, 4, 6, 8], [5, 7]]


def test_a_grid_with_no_value_ends_the_search(study):
    study.optimize(objective(LINE, lambda x: math.nan))
    assert len(study.trials) == 5
    with pytest.raises(ValueError, match="No trial"):
        study.sampler.best_trial(study)


def test_enqueued_and_added_trials_save_their_points_and_can_win(study):
    for x in (3, 2.6, 4):
        study.enqueue_trial({"x": x})
    study.add_trial(optuna.create_trial(params={"x": 6}, distributions=LINE, value=peak(6)))
    study.optimize(objective(LINE, peak))
    assert sorted(points(study)) == sorted([*LINE_PATH, (2.6,)])
    assert study.sampler.best_trial(study).params == {"x": 2.6}


def test_trials_enqueued_after_the_end_all_run_with_defaults_for_the_rest():
    study = ask_and_tell(new_study(HillClimbSampler(PLANE, defaults={"n": 2})), PLANE, peak)
    study.enqueue_trial({"x": 0.1})
    study.enqueue_trial({"x": 0.2})
    study.optimize(objective(PLANE, peak))
    assert points(study)[-2:] == [(0.1, 2), (0.2, 2)]


@pytest.mark.parametrize("backend", ["sqlite", "journal"])
@pytest.mark.parametrize("told", [3, 5, 8])
def test_a_stored_study_goes_on_though_a_trial_was_left_running(backend, told, tmp_path):
    def reopen():
        path = tmp_path / "study"
        is_sqlite = backend == "sqlite"
        storage = (
            f"sqlite:///{path}" if is_sqlite else JournalStorage(JournalFileBackend(str(path)))
        )
        sampler = HillClimbSampler(LINE)
        return new_study(sampler, storage=storage, study_name="kept", load_if_exists=True)

    first = reopen()
    first.optimize(objective(LINE, peak), n_trials=told)
    first.ask(LINE)
    second = reopen()
    second.optimize(objective(LINE, peak))
    assert points(second, [TrialState.COMPLETE]) == LINE_PATH
    finished = reopen()
    assert finished.sampler.ready(finished) == 0
    assert finished.sampler.generation_of(finished.sampler.best_trial(finished)) == 2


def test_a_new_sampler_accepts_results_that_an_earlier_one_asked_for(study):
    trials = [study.ask(LINE) for _ in range(3)]
    study.sampler = HillClimbSampler(LINE)
    for trial in trials:
        study.tell(trial.number, peak(**trial.params))
    assert points(ask_and_tell(study, LINE, peak)) == LINE_PATH


def test_a_pickled_study_goes_on(plane_path):
    study = new_study(HillClimbSampler(PLANE))
    study.optimize(objective(PLANE, peak), n_trials=28)
    copy = pickle.loads(pickle.dumps(study))
    copy.optimize(objective(PLANE, peak))
    assert points(copy) == plane_path


def test_one_sampler_serves_several_studies_and_a_pruner_that_wraps_them(study):
    pruned = new_study(study.sampler, pruner=optuna.pruners.HyperbandPruner(max_resource=9))
    study.optimize(objective(LINE, peak), n_trials=6)
    pruned.optimize(objective(LINE, peak))
    study.optimize(objective(LINE, peak))
    assert points(study) == points(pruned) == LINE_PATH


def test_undeclared_parameters_follow_the_seed():
    def draws(seed):
        study = new_study(HillClimbSampler(LINE, seed=seed))
        return [study.ask({"other": FloatDistribution(0, 1)}).params for _ in range(3)]

    assert draws(1) == draws(1) != draws(2)


def test_a_range_that_differs_from_the_space_is_pointed_out(study):
    with pytest.warns(UserWarning, match="Make them equal"):
        study.optimize(lambda trial: trial.suggest_float("x", 0, 9))


def test_several_objectives_are_refused():
    study = optuna.create_study(directions=["minimize"] * 2, sampler=HillClimbSampler(LINE))
    with pytest.raises(ValueError, match="one objective"):
        study.ask()
