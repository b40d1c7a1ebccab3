import itertools
import math
import tracemalloc

import numpy as np
import pytest
from scipy import stats as scipy_stats

from segtune.errors import UserError
from segtune.stats import Ratio, fewest_units, holm, paired_t, sign_flip_test, sign_test, swap_test


def test_sign_test_equals_scipy():
    for wins, losses in [*itertools.product((0, 1, 7, 39, 50, 61), repeat=2), (1400, 1300)][1:]:
        result = sign_test([1] * wins + [-1] * losses + [0, 1e-13])
        assert result[:3] == (wins, losses, 2)
        assert result.p == pytest.approx(scipy_stats.binomtest(wins, wins + losses).pvalue, 1e-10)


def test_a_hundred_pairs_take_61_wins():
    assert sign_test([1] * 61 + [-1] * 39).p < 0.05 < sign_test([1] * 60 + [-1] * 40).p


def test_no_difference_is_no_evidence():
    assert sign_test(np.zeros(9)) == (0, 0, 9, 1.0)
    assert sign_flip_test(np.zeros(9)) == (0, 1, (0, 0), 9)
    assert paired_t(np.zeros(9)) == 1


def test_paired_t_equals_scipy():
    values = np.random.default_rng(0).normal(0.3, 1, 40)
    assert paired_t(values) == pytest.approx(scipy_stats.ttest_1samp(values, 0).pvalue)
    assert paired_t([2, 2, 2]) == 0


def test_holm_steps_down_and_never_falls():
    assert holm([0.03, 0.01, 0.04, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])
    assert holm([0.7, 0.6]) == [1, 1]
    assert holm([]) == []


@pytest.mark.parametrize("size", [2, 6, 11, 16])
def test_sign_flips_equal_scipys_exact_test(size):
    values = np.random.default_rng(size).integers(-3, 7, size) / 10  # with tied sums
    expected = scipy_stats.permutation_test(
        (values,), np.mean, permutation_type="samples", n_resamples=np.inf
    )
    result = sign_flip_test(values)
    assert (result.mean, result.p) == pytest.approx((values.mean(), expected.pvalue))


def test_resampling_is_seeded_and_near_the_exact_answer():
    values = [1] * 26 + [-1] * 15  # equal sizes make it the sign test
    assert sign_flip_test(values) == sign_flip_test(values)
    assert sign_flip_test(values).p == pytest.approx(sign_test(values).p, abs=0.006)


@pytest.mark.parametrize(("size", "group_size"), [(6, 1), (13, 1), (40, 1), (20, 3), (70, 3)])
@pytest.mark.parametrize("alpha", [0.05, 0.2])
def test_the_interval_ends_where_the_test_starts_to_reject(size, group_size, alpha):
    values = np.random.default_rng(size).normal(0.5, 1, size)
    groups = [index // group_size for index in range(size)]
    low, high = sign_flip_test(values, groups=groups, alpha=alpha).interval
    for inside, outside in [(low + 1e-9, low - 1e-9), (high - 1e-9, high + 1e-9)]:
        assert sign_flip_test(values - inside, groups=groups).p > alpha
        assert sign_flip_test(values - outside, groups=groups).p <= alpha


@pytest.mark.parametrize("alpha", [0.01, 0.05, 0.0625, 0.1])
def test_too_few_units_leave_the_interval_unbounded(alpha):
    enough = fewest_units(alpha)
    assert sign_flip_test(np.ones(enough), alpha=alpha).p <= alpha
    assert sign_flip_test(np.ones(enough - 1), alpha=alpha).interval == (-math.inf, math.inf)


def test_a_group_flips_as_one():
    result = sign_flip_test(np.ones(30), groups=list("abc") * 10)
    assert (result.mean, result.p, result.units) == (1, 0.25, 3)
    assert sign_flip_test(np.ones(30), groups=["a"] * 30).p == 1


def test_swapping_ratios_equals_trying_every_swap():
    random = np.random.default_rng(3)
    wholes = random.integers(5, 60, (2, 8)).astype(float)
    parts = wholes * random.uniform([[0.3], [0.4]], 0.8, (2, 8))

    def difference(sides):
        after, before = (sides, np.arange(8)), (1 - sides, np.arange(8))
        return parts[after].sum() / wholes[after].sum() - parts[before].sum() / wholes[before].sum()

    def shifted(by):
        before = Ratio(parts[0] + by / 2 * wholes[0], wholes[0])
        return swap_test(before, Ratio(parts[1] - by / 2 * wholes[1], wholes[1]))

    every = np.array([difference(np.array(sides)) for sides in itertools.product((1, 0), repeat=8)])
    result = shifted(0)
    assert result.mean == pytest.approx(every[0])
    assert result.p == np.mean(np.abs(every) >= abs(every[0]) - 1e-12)
    low, high = result.interval
    assert shifted(low - 1e-9).p <= 0.05 < shifted(low + 1e-9).p
    assert shifted(high + 1e-9).p <= 0.05 < shifted(high - 1e-9).p


def test_thousands_of_images_take_little_memory():
    values = np.random.default_rng(0).normal(0.1, 1, 3000)
    tracemalloc.start()
    result = sign_flip_test(values)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    expected = scipy_stats.ttest_1samp(values, 0).confidence_interval()
    assert result.interval == pytest.approx(expected, abs=0.002)


@pytest.mark.parametrize("alpha", [0, 1, 5, math.nan])
def test_an_impossible_level_is_refused(alpha):
    with pytest.raises(UserError, match="alpha must lie between 0 and 1"):
        sign_flip_test([1, 2], alpha=alpha)
