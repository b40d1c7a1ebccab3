"""Which of two matchers is right more often. Cases of a scene are alike, so scenes are the unit."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from segtune.matching.predictors import Groups, Mask
from segtune.posthoc.comparison import Verdict, verdict_of
from segtune.stats import holm, sign_flip_test, sign_test

ALPHA = 0.05


@dataclass(frozen=True)
class Comparison:
    baseline: str
    challenger: str
    wins: int
    """Scenes in which the challenger is right more often."""
    losses: int
    ties: int
    mean_difference: float
    """The challenger's rate of right matches, less the baseline's."""
    interval: tuple[float, float]
    p: float

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.mean_difference, self.p, ALPHA)


def compare_all(right: Mapping[str, Mask], scenes: Groups) -> Sequence[Comparison]:
    """Each matcher against every one before it, with the p-values corrected by Holm."""
    comparisons = []
    for baseline, challenger in combinations(right, 2):
        gains = right[challenger].astype(int) - right[baseline]
        wins, losses, ties, _ = sign_test(np.bincount(scenes, gains))
        test = sign_flip_test(gains, groups=scenes.tolist(), alpha=ALPHA)
        comparisons.append(
            Comparison(baseline, challenger, wins, losses, ties, test.mean, test.interval, test.p)
        )
    corrected = holm([comparison.p for comparison in comparisons])
    return [replace(each, p=p) for each, p in zip(comparisons, corrected, strict=True)]
