"""Paired tests. A result is significant when its p is at most alpha."""

import math
from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segtune.errors import UserError

Floats: TypeAlias = NDArray[np.float64]

TIE = 1e-12
"""Smaller differences are rounding errors."""
EXACT_UNITS = 16
_SWAPS = 2 ** (EXACT_UNITS - 1)  # a swap and its mirror image are equally extreme
_BLOCK = 8


class SignTest(NamedTuple):
    wins: int
    losses: int
    ties: int
    p: float


class FlipTest(NamedTuple):
    mean: float
    p: float
    interval: tuple[float, float]
    """The differences that the test would not reject; infinite when it can reject none."""
    units: int
    """How many independent things were flipped: pairs, or groups of them."""


class Ratio(NamedTuple):
    """A pooled score, ``sum(parts) / sum(wholes)``, with one entry per image in each."""

    parts: Floats
    wholes: Floats


def sign_test(differences: ArrayLike) -> SignTest:
    """The exact two-sided sign test, with ties dropped.

    >>> sign_test([0.2, 0.1, 0.0, 0.3, -0.1])
    SignTest(wins=3, losses=1, ties=1, p=0.625)
    """
    values = np.ravel(differences)
    wins, losses = int((values >= TIE).sum()), int((values <= -TIE).sum())
    untied = wins + losses
    tail, ways = 0, 1
    for count in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (untied - count) // (count + 1)
    return SignTest(wins, losses, len(values) - untied, min(1.0, 2 * tail / (1 << untied)))


def paired_t(differences: ArrayLike) -> float:
    """The two-sided p of the paired t test."""
    from scipy.special import stdtr  # slow to import, and seldom asked for

    values = np.ravel(differences)
    if len(values) < 2 or np.abs(values).max() < TIE:
        return 1.0
    error = values.std(ddof=1) / math.sqrt(len(values))
    return float(2 * stdtr(len(values) - 1, -abs(values.mean()) / error)) if error else 0.0


def holm(ps: Sequence[float]) -> list[float]:
    """Holm's corrected p-values, in the order given.

    >>> holm([0.04, 0.01, 0.5])
    [0.08, 0.03, 0.5]
    """
    order = np.argsort(ps)
    corrected = np.empty(len(ps))
    corrected[order] = np.maximum.accumulate(np.sort(ps) * np.arange(len(ps), 0, -1))
    return [min(1.0, float(p)) for p in corrected]


def sign_flip_test(
    differences: ArrayLike, *, groups: Sequence[Hashable] | None = None, alpha: float = 0.05
) -> FlipTest:
    """The two-sided permutation test that the mean difference is zero. Groups flip as one.

    It is exact up to 16 units, and takes a seeded sample of the flips above that.

    >>> sign_flip_test([1, 2, 3, 4, 5, 6]).p
    0.03125
    """
    values = np.ravel(differences).astype(np.float64)
    ones = np.ones_like(values)
    return swap_test(Ratio(0 * ones, ones), Ratio(values, ones), groups=groups, alpha=alpha)


def swap_test(
    before: Ratio, after: Ratio, *, groups: Sequence[Hashable] | None = None, alpha: float = 0.05
) -> FlipTest:
    """Test the difference of two pooled ratios by swapping their entries, image by image.

    The interval holds every shift between the two sides that the test would not reject. A
    swapped difference is linear in that shift, so each swap is at least as extreme as the data on
    one closed range of shifts, and the interval's ends are order statistics of those ranges' ends.
    """
    check_alpha(alpha)
    units = _sum_by_group(np.column_stack([*before, *after]), groups)
    swapped = _swapped_sums(units)
    kept = units.sum(axis=0) - swapped
    parts_before, wholes_before = (kept[:, :2] + swapped[:, 2:]).T
    parts_after, wholes_after = (kept[:, 2:] + swapped[:, :2]).T
    differences = parts_after / wholes_after - parts_before / wholes_before
    slopes = 1 - swapped[:, 1] / wholes_after - swapped[:, 3] / wholes_before

    lows, highs = _extreme_shifts(differences, slopes)
    rank = int(alpha * len(lows))
    return FlipTest(
        mean=float(differences[0]),
        p=float(np.mean((lows <= 0) & (highs >= 0))),
        interval=(float(np.sort(lows)[rank]), float(np.sort(highs)[-1 - rank])),
        units=len(units),
    )


def finite_interval(interval: tuple[float, float]) -> list[float]:
    """For JSON, which has no infinity: unbounded, it spans all that two shares can differ by.

    >>> finite_interval((-math.inf, math.inf))
    [-1.0, 1.0]
    """
    return [end if math.isfinite(end) else math.copysign(1, end) for end in interval]


def fewest_units(alpha: float) -> int:
    """How many units must differ before a flip test can be significant.

    >>> fewest_units(0.05)
    6
    """
    return math.ceil(1 - math.log2(alpha))


def check_alpha(alpha: float) -> None:
    if not 0 < alpha < 1:
        raise UserError(f"alpha must lie between 0 and 1, not {alpha:g}. The usual level is 0.05.")


def _sum_by_group(rows: Floats, groups: Sequence[Hashable] | None) -> Floats:
    if groups is None:
        return rows
    numbers = {group: number for number, group in enumerate(dict.fromkeys(groups))}
    sums = np.zeros((len(numbers), rows.shape[1]))
    np.add.at(sums, [numbers[group] for group in groups], rows)
    return sums


def _swapped_sums(units: Floats) -> Floats:
    """For each swap, the sum of the units that change sides. The first swap moves none."""
    if len(units) <= EXACT_UNITS:
        return _subset_sums(units[1:])
    random = np.random.default_rng(0)
    sums = np.zeros((_SWAPS, units.shape[1]))
    for start in range(0, len(units), _BLOCK):  # one look-up draws a whole block's swaps
        subsets = _subset_sums(units[start : start + _BLOCK])
        sums[1:] += subsets.take(random.integers(len(subsets), size=_SWAPS - 1), axis=0)
    return sums


def _subset_sums(rows: Floats) -> Floats:
    sums = np.zeros((1, rows.shape[1]))
    for row in rows:
        sums = np.concatenate([sums, sums + row])
    return sums


def _extreme_shifts(differences: Floats, slopes: Floats) -> tuple[Floats, Floats]:
    """For each swap, the range where ``|difference - slope * shift| >= |observed - shift|``."""
    gaps = differences[0] + np.array([-differences, differences])
    gaps[np.abs(gaps) < TIE] = 0
    rates = 1 + np.array([-slopes, slopes])
    always = rates.min(axis=0) < TIE  # the data itself, or its mirror image
    ends = gaps / np.where(always, 1, rates)
    return np.where(always, -np.inf, ends.min(axis=0)), np.where(always, np.inf, ends.max(axis=0))
