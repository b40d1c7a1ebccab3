"""The image-level test, in which every image counts once."""

from collections.abc import Sequence

import numpy as np

from segtune.counts import Counts, Objective, area
from segtune.record import Pool, Splits
from segtune.stats import FlipTest, Ratio, swap_test


def image_test(
    before: Counts, after: Counts, splits: Splits, pool: Pool, *, objective: Objective, alpha: float
) -> FlipTest:
    """Test the gain in pooled AUC between two ``(settings, images)`` tables of one pool."""
    return swap_test(
        pooled(before, objective),
        pooled(after, objective),
        groups=groups_of(splits, pool),
        alpha=alpha,
    )


def pooled(counts: Counts, objective: Objective) -> Ratio:
    """What each image adds to the pooled AUC, averaged over the settings."""
    correct = area(counts.of("correct")).mean(axis=0)
    if objective == "f1":
        return Ratio(2 * correct, (counts.truth_regions + counts.found_regions).mean(axis=0))
    return Ratio(correct, np.full_like(correct, counts.truth_regions.mean()))


def groups_of(splits: Splits, pool: Pool) -> Sequence[tuple[bool, str]]:
    """The unit that each image belongs to: its group, or else itself."""
    return [(name in splits.groups, splits.groups.get(name, name)) for name in splits.pools[pool]]
