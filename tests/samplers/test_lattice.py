import random
from fractions import Fraction

import pytest
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution
from segtune.samplers.lattice import Lattice


def values(lattice, box):
    return [lattice.values(point)["x"] for point in box]


@pytest.mark.parametrize(
    ("distribution", "expected"),
    [
        (FloatDistribution(0.05, 0.85), [0.05, 0.25, 0.45, 0.65, 0.85]),
        (FloatDistribution(-0.3, 0.1), [-0.3, -0.2, -0.1, 0.0, 0.1]),
        (FloatDistribution(1e-5, 0.1, log=True), [1e-5, 1e-4, 1e-3, 1e-2, 0.1]),
        (FloatDistribution(0.3, 4.8, log=True), [0.3, 0.6, 1.2, 2.4, 4.8]),
        (FloatDistribution(0.1, 1.3, step=0.1), [0.1, 0.4, 0.7, 1.0, 1.3]),
        (FloatDistribution(2, 2), [2.0]),
        (IntDistribution(0, 10), [0, 2, 5, 8, 10]),
        (IntDistribution(1, 3), [1, 2, 3]),
        (IntDistribution(3, 19, step=2), [3, 7, 11, 15, 19]),
        (IntDistribution(5, 500, log=True), [5, 16, 50, 158, 500]),
        (IntDistribution(1, 4, log=True), [1, 2, 3, 4]),
        (CategoricalDistribution([False, True]), [False, True]),
        (CategoricalDistribution(list("abcdefghi")), list("acegi")),
        (CategoricalDistribution([None]), [None]),
    ],
)
def test_grid_values(distribution, expected):
    lattice = Lattice({"x": distribution}, 5)
    assert repr(values(lattice, lattice.grid)) == repr(expected)


@pytest.mark.parametrize(
    ("distribution", "centre", "refinement", "expected"),
    [
        (FloatDistribution(0.05, 0.85), 0.45, 2, [0.4, 0.45, 0.5]),
        (FloatDistribution(0, 8), 8, 1, [7, 8]),
        (FloatDistribution(0, 8), 4, 40, [4]),
        (IntDistribution(20, 420), 120, 1, [70, 120, 170]),
        (IntDistribution(1, 9), 5, 4, [4, 5, 6]),
        (IntDistribution(5, 500, log=True), 16, 1, [9, 16, 28]),
        (IntDistribution(1, 100, log=True), 1, 5, [1, 2]),
        (CategoricalDistribution([False, True]), True, 1, [False, True]),
        (CategoricalDistribution(list("abcde")), "b", 3, list("abc")),
    ],
)
def test_neighbours(distribution, centre, refinement, expected):
    lattice = Lattice({"x": distribution}, 5)
    around = lattice.around(lattice.locate({"x": centre}), lattice.step(refinement))
    assert values(lattice, around) == expected


def test_values_off_the_lattice_have_no_point():
    lattice = Lattice({"x": FloatDistribution(0, 1), "c": CategoricalDistribution("ab")}, 5)
    assert lattice.locate({"x": 0.25, "c": "a", "other": 1}) is not None
    for off in ({"x": 0.3, "c": "a"}, {"x": 2, "c": "a"}, {"x": 0, "c": "z"}, {"x": 0.5}):
        assert lattice.locate(off) is None


def test_equal_distances_tie_exactly_on_a_log_axis():
    lattice = Lattice({"x": FloatDistribution(1, 81, log=True)}, 5, {"x": 9})
    distances = [lattice.tie_break(point)[0] for point in lattice.grid]
    assert distances == [Fraction(n, 16) for n in (4, 1, 0, 1, 4)]


def test_any_range_keeps_its_ends_and_gives_each_point_its_own_value():
    rng = random.Random(0)
    for _ in range(100):
        low = 10 ** rng.uniform(-8, 8)
        high = low * (1 + 10 ** rng.uniform(-15, 4))
        whole, log = rng.randint(1, 50), rng.random() < 0.5
        for distribution in (
            FloatDistribution(low, high, log=log),
            IntDistribution(whole, whole + rng.randint(0, 300), log=log),
        ):
            lattice = Lattice({"x": distribution}, rng.randint(2, 7))
            grid = values(lattice, lattice.grid)
            assert (grid[0], grid[-1]) == (distribution.low, distribution.high)
            visited = set(lattice.grid)
            for refinement in range(1, 6):
                visited.update(
                    lattice.around(rng.choice(sorted(visited)), lattice.step(refinement))
                )
            found = values(lattice, sorted(visited))
            assert found == sorted(set(found))
            assert all(lattice.locate(lattice.values(point)) == point for point in visited)
