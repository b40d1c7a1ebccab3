import numpy as np
import pytest

from segtune.config.files import group_config
from segtune.parameters import Parameter
from tests.protocol.surfaces import FLAG, IMAGES, MODE, SIZE, X, Y, bowl, search


def auto(trials):
    return group_config("sampler", "auto") | {"trials": trials}


def test_it_finds_the_few_parameters_that_matter_wherever_they_are_listed():
    idle = [Parameter(f"idle{n}", "float", default=0.5, low=0, high=1) for n in range(3)]
    best, _, _ = search("auto", [*idle, SIZE, MODE, Y, X])
    assert bowl(best) > 0.99


def test_a_setting_is_dropped_after_a_bad_glance_and_never_chosen():
    best, trials, calls = search(auto(36), [X, Y, FLAG])
    assert len(calls) == sum(trial.images for trial in trials) < 0.8 * len(trials) * len(IMAGES)
    assert len({(*setting.values(), image) for setting, image in calls}) == len(calls)
    assert best in [trial.setting for trial in trials if trial.images == len(IMAGES)]
    race = [trial for trial in trials if trial.generation == 1]
    dropped, kept = ([bowl(t.setting) for t in race if t.images == seen] for seen in (2, 6))
    assert max(dropped) <= min(kept) + 1e-4


def test_a_plateau_is_preferred_to_a_lone_peak():
    def auc(setting, image):
        if setting == {"x": 0.1, "y": 0.9}:
            return 0.82
        rough = np.random.default_rng([round(1000 * v) for v in setting.values()]).uniform(0, 0.01)
        return min(0.8, bowl(setting) - 0.1) - rough

    best, trials, _ = search("auto", [X, Y], auc)
    assert max(trials, key=lambda trial: trial.counts.auc()).setting != best
    assert bowl(best) > 0.9


def test_it_leaves_defaults_round_which_nothing_is_found():
    def auc(setting, image):
        return max(0, 1 - 25 * (1 - bowl(setting)))

    assert auc(search("auto", [X, Y], auc)[0], None) > 0.95


@pytest.mark.parametrize("trials", [1, 2, 3, 13])
@pytest.mark.parametrize("images", [1, 2, 7])
def test_any_budget_and_set_size_will_do(trials, images):
    best, done, _ = search(auto(trials), [X, Y], images=tuple("abcdefg"[:images]))
    assert len(done) == trials
    assert bowl(best) >= bowl(done[0].setting)
