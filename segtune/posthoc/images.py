"""The image-level test, in which every image counts once.

Its input is two ``(settings, images)`` tables of counts on the same pool.
"""

from collections.abc import Hashable

import numpy as np

from segtune.counts import Counts, Objective, area
from segtune.record import Pool, Splits
from segtune.stats import TIE, FlipTest, Ratio, swap_test


def image_test(
    before: Counts, after: Counts, splits: Splits, pool: Pool, *, objective: Objective, alpha: float
) -> FlipTest:
    """Test the gain in pooled AUC."""
    sides = _shares(before, objective), _shares(after, objective)
    return swap_test(*sides, groups=_units(splits, pool), alpha=alpha)


def differing_units(
    before: Counts, after: Counts, splits: Splits, pool: Pool, *, objective: Objective
) -> int:
    """On how many images, or groups of them, the two sides differ at all."""
    gaps = np.subtract(_shares(after, objective), _shares(before, objective))
    units = _units(splits, pool)
    return len({units[image] for image in np.flatnonzero(np.abs(gaps).max(axis=0) >= TIE)})


def total(counts: Counts) -> Counts:
    """The sum over settings and images, whose curves are the mean curves."""
    return counts.sum().sum()


def _shares(counts: Counts, objective: Objective) -> Ratio:
    """What each image adds to the pooled AUC, averaged over the settings."""
    correct = area(counts.of("correct")).mean(axis=0)
    if objective == "f1":
        return Ratio(2 * correct, (counts.truth_regions + counts.found_regions).mean(axis=0))
    return Ratio(correct, np.full_like(correct, counts.truth_regions.mean()))


def _units(splits: Splits, pool: Pool) -> list[Hashable]:
    """Each image's group. One with no group stands alone."""
    return [splits.groups.get(name, index) for index, name in enumerate(splits.pools[pool])]
