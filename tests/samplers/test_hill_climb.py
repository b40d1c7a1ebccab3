import itertools
import math
import random

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

from segtune.samplers import GridSampler, HillClimbSampler
from tests.samplers.problems import (
    LINE,
    PLANE,
    ask_and_tell,
    generations,
    new_study,
    peak,
    points,
)

MIXED = {
    "x": FloatDistribution(0.1, 10, log=True),
    "n": IntDistribution(5, 500, log=True),
    "on": CategoricalDistribution([False, True]),
    "mode": CategoricalDistribution(["low", "mid", "high"]),
}


def climb(space, function, direction="maximize", order=list, **options):
    study = new_study(HillClimbSampler(space, **options), direction)
    return ask_and_tell(study, space, function, order)


def best(study):
    return study.sampler.best_trial(study).params


def cube(dimensions):
    return {f"x{i}": FloatDistribution(0, 8) for i in range(dimensions)}


@pytest.mark.parametrize(("direction", "sign"), [("maximize", 1), ("minimize", -1)])
def test_exact_points_on_a_line(direction, sign):
    study = climb(LINE, lambda x: sign * peak(x), direction)
    assert generations(study) == [[0, 2, 4, 6, 8], [1, 3], [2.5, 3.5], [2.25, 2.75]]
    assert best(study) == {"x": 2.5}


def test_exact_points_with_an_integer():
    study = climb(PLANE, peak)
    assert generations(study) == [
        list(itertools.product([0, 2, 4, 6, 8], [1, 3, 5, 7, 9])),
        [(1, 4), (1, 5), (1, 6), (2, 4), (2, 6), (3, 4), (3, 5), (3, 6)],
        [(2.5, 3), (2.5, 4), (2.5, 5), (3, 3), (3.5, 3), (3.5, 4), (3.5, 5)],
        [(2.25, 3), (2.25, 4), (2.25, 5), (2.75, 3), (2.75, 4), (2.75, 5)],
    ]


@pytest.mark.parametrize(
    ("before", "after", "min_gain", "refinements"),
    [
        (0.8, 0.839, 0.05, 1),
        (0.8, 0.84, 0.05, 2),
        (-1, -0.96, 0.05, 1),
        (-1, -0.9, 0.05, 2),
        (0, 1e-9, 0.05, 2),
        (0.8, 0.801, 0, 2),
        (0.8, 0.8, 0, 1),
        (0.8, math.inf, 0.05, 2),
        (-math.inf, 0.8, 0.05, 2),
    ],
)
def test_it_goes_on_only_after_enough_gain(before, after, min_gain, refinements):
    study = climb(LINE, lambda x: {4: before, 5: after}.get(x, -math.inf), min_gain=min_gain)
    assert len(generations(study)) == 1 + refinements


def test_it_stops_when_no_point_is_new():
    study = climb({"n": IntDistribution(1, 4)}, lambda n: n)
    assert generations(study) == [[1, 2, 3, 4]]


def test_points_outside_the_range_are_dropped():
    assert generations(climb(LINE, lambda x: x))[1:] == [[7]]


@pytest.mark.parametrize(
    ("defaults", "expected"), [(None, 4), ({"x": 7.9}, 8), ({"x": 1.5}, 1), ({"x": 5, "y": 0}, 5)]
)
@pytest.mark.parametrize("order", [list, reversed])
def test_ties_go_to_the_defaults_then_to_lower_coordinates(defaults, expected, order):
    assert best(climb(LINE, lambda x: 1, order=order, defaults=defaults)) == {"x": expected}


def test_four_dimensions_carry_six_points():
    tops = [(2, 2, 2, 2), (6, 6, 6, 6), (2, 6, 2, 6), (6, 2, 6, 2), (2, 2, 6, 6), (6, 6, 2, 2)]
    study = climb(cube(4), lambda **x: tuple(x.values()) in tops)
    assert [len(generation) for generation in generations(study)] == [625, 6 * 80]


def test_the_grid_and_the_carried_share_are_settings():
    study = climb(LINE, lambda x: abs(x - 4), grid_points=3, carry=0.7)
    assert generations(study) == [[0, 4, 8], [2, 6]]


@pytest.mark.parametrize("seed", range(5))
def test_rough_objectives_repeat_no_point_and_ignore_finishing_order(seed):
    def rough(**values):
        return round(random.Random(f"{seed}{values}").expovariate(1), 1)

    def shuffled(trials):
        return random.Random(seed).sample(trials, len(trials))

    study, other = climb(MIXED, rough), climb(MIXED, rough, order=shuffled)
    assert len(set(points(study))) == len(points(study)) > 150
    assert points(other) == points(study)
    assert best(other) == best(study)


@pytest.mark.parametrize(("count", "refinements"), [(9, 1), (17, 2)])
def test_the_exhaustive_grid_holds_the_points_of_a_climb(count, refinements):
    space = {name: MIXED[name] for name in ("x", "n")}

    def function(x, n):
        return 1 / (0.1 + abs(x - 1.4) + abs(n - 30))

    grid = ask_and_tell(new_study(GridSampler(space, points=count)), space, function)
    assert len(set(points(grid))) == len(grid.trials) == grid.sampler.estimated_trials() == count**2
    climbed = generations(climb(space, function))
    assert set(climbed[refinements]) <= set(points(grid))


def test_estimates():
    sizes = [HillClimbSampler(cube(d)).estimated_trials() for d in (1, 2, 3, 4)]
    assert sizes == [9, 37, 159, 1161]
    assert HillClimbSampler({"on": MIXED["on"]}).estimated_trials() == 2
    assert HillClimbSampler(cube(500)).estimated_trials() > 5**500


def test_a_huge_grid_is_never_listed():
    study = new_study(HillClimbSampler(cube(12)))
    assert study.sampler.ready(study) == 5**12
    assert set(study.ask(cube(12)).params.values()) == {0}


@pytest.mark.parametrize("options", [{"grid_points": 1}, {"carry": 2}, {"min_gain": -1}])
def test_senseless_settings_are_refused(options):
    with pytest.raises(ValueError, match=f"not {next(iter(options.values()))}"):
        HillClimbSampler(LINE, **options)
