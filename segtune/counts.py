"""The one currency: integer counts of region outcomes. Every curve and AUC derives from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

Outcome: TypeAlias = Literal["correct", "over", "under", "missed", "noise"]
Objective: TypeAlias = Literal["correct", "f1"]

OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
THRESHOLD_PERCENTS = (51, 55, 60, 65, 70, 75, 80, 85, 90, 95)
THRESHOLDS = tuple(percent / 100 for percent in THRESHOLD_PERCENTS)
USUAL_THRESHOLD = THRESHOLD_PERCENTS.index(80)
"""The index of T = 0.8, at which the field tables its results."""

TABLE_SIZE = len(OUTCOMES) * len(THRESHOLDS)
ROW_SIZE = TABLE_SIZE + 2

# Twice each threshold's share of the trapezoid rule. Whole numbers keep equal areas exactly equal.
_WEIGHTS = np.convolve(np.diff(THRESHOLD_PERCENTS), [1, 1])


def area(curve: NDArray[Any]) -> NDArray[np.float64]:
    """The trapezoid area under curves (the last axis), divided by the width of the thresholds."""
    return np.asarray((curve * _WEIGHTS).sum(axis=-1) / _WEIGHTS.sum())


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts of one (image, setting), or an array of them; it indexes and sums like one.

    The last axis of ``rows`` holds five outcomes by ten thresholds, then the numbers of true and
    of found regions. Sum over a set's images first, then take curves and areas.
    """

    rows: NDArray[np.integer[Any]]

    @classmethod
    def stack(cls, parts: Iterable["Counts"]) -> Self:
        return cls(np.stack([part.rows for part in parts]))

    @property
    def shape(self) -> tuple[int, ...]:
        return self.rows.shape[:-1]

    def __getitem__(self, index: Any) -> "Counts":
        leading = index if isinstance(index, tuple) else (index,)
        return Counts(self.rows[(*leading, slice(None))])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Counts) and np.array_equal(self.rows, other.rows)

    def sum(self, axis: int = -1) -> "Counts":
        return Counts(self.rows.sum(axis=axis % len(self.shape), dtype=np.int64))

    @property
    def truth_regions(self) -> NDArray[Any]:
        return self.rows[..., TABLE_SIZE]

    @property
    def found_regions(self) -> NDArray[Any]:
        return self.rows[..., TABLE_SIZE + 1]

    def of(self, outcome: Outcome) -> NDArray[Any]:
        """The number of regions with this outcome, at each threshold."""
        start = OUTCOMES.index(outcome) * len(THRESHOLDS)
        return self.rows[..., start : start + len(THRESHOLDS)]

    def curve(self, measure: Outcome | Objective = "correct") -> NDArray[np.float64]:
        """An outcome's counts per true region, or F1, at each threshold."""
        counted, total = self._fraction(measure)
        return np.asarray(counted / total[..., None])

    def auc(self, measure: Outcome | Objective = "correct") -> NDArray[np.float64]:
        """The area under ``curve``: 1 for a perfect result's ``correct`` or ``f1``."""
        counted, total = self._fraction(measure)
        return np.asarray(area(counted) / total)

    def _fraction(self, measure: Outcome | Objective) -> tuple[NDArray[Any], NDArray[Any]]:
        # An image with no true region has nothing correct: 0, not NaN.
        if measure == "f1":
            return 2 * self.of("correct"), np.maximum(self.truth_regions + self.found_regions, 1)
        return self.of(measure), np.maximum(self.truth_regions, 1)
