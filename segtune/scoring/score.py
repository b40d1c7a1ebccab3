"""Scoring a segmentation against its ground truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segtune.counts import OUTCOMES, THRESHOLD_PERCENTS, THRESHOLDS, Counts, Outcome
from segtune.errors import UserError
from segtune.sample import Labels
from segtune.scoring.hoover import classify
from segtune.scoring.overlap import (
    IGNORED,
    NO_REGION,
    Integers,
    Runs,
    number_values,
    overlap_table,
    runs_of,
)

_PERCENTS = np.array(THRESHOLD_PERCENTS, dtype=np.int64)


class RegionOutcomes(NamedTuple):
    labels: Integers
    marks: NDArray[np.int8]
    """``(thresholds, regions)``: indices into ``OUTCOMES``."""

    def at(self, threshold: float) -> dict[int, Outcome]:
        if threshold not in THRESHOLDS:
            raise UserError(f"the threshold must be one of {THRESHOLDS}, not {threshold}.")
        marks = self.marks[THRESHOLDS.index(threshold)].tolist()
        return {
            label: OUTCOMES[mark] for label, mark in zip(self.labels.tolist(), marks, strict=True)
        }


@dataclass(frozen=True, eq=False, repr=False)
class Score:
    """How many regions had each outcome, at each of ``thresholds``."""

    counts: Counts
    _truth: RegionOutcomes
    _found: RegionOutcomes

    thresholds = THRESHOLDS

    @property
    def correct(self) -> Integers:
        """True regions matched by one found region."""
        return self.counts.of("correct")

    @property
    def over(self) -> Integers:
        """True regions split among several found ones."""
        return self.counts.of("over")

    @property
    def under(self) -> Integers:
        """Found regions that join several true ones."""
        return self.counts.of("under")

    @property
    def missed(self) -> Integers:
        """True regions in no mapping."""
        return self.counts.of("missed")

    @property
    def noise(self) -> Integers:
        """Found regions in no mapping."""
        return self.counts.of("noise")

    @property
    def truth_regions(self) -> int:
        return int(self.counts.truth_regions)

    @property
    def found_regions(self) -> int:
        return int(self.counts.found_regions)

    @property
    def auc(self) -> float:
        """The area under the share of correct regions: 1 if perfect, 0 with no true region."""
        return float(self.counts.auc())

    def truth_outcomes(self, threshold: float = 0.8) -> dict[int, Outcome]:
        """Each true region's outcome, by its label."""
        return self._truth.at(threshold)

    def found_outcomes(self, threshold: float = 0.8) -> dict[int, Outcome]:
        """Each found region's outcome, by its label."""
        return self._found.at(threshold)

    def __repr__(self) -> str:
        counts = ", ".join(f"{name}={self.counts.of(name).tolist()}" for name in OUTCOMES)
        return f"Score(auc={self.auc:.4f}, {counts})"


class Truth:
    """Ground truth, encoded once to score many results."""

    def __init__(self, labels: ArrayLike, *, ignore: Iterable[int] | int = ()) -> None:
        labels = _as_labels(labels, "truth")
        self.shape = labels.shape
        ends, values = runs_of(labels)
        indices = np.full(len(values), NO_REGION)
        for label in ignore if isinstance(ignore, Iterable) else [ignore]:
            indices[values == label] = IGNORED
        in_region = (values != 0) & (indices != IGNORED)
        indices[in_region], self._labels = number_values(values[in_region])
        lengths = np.diff(ends, prepend=0)[in_region]
        self._sizes = np.bincount(indices[in_region], lengths).astype(np.int64)
        self._runs = Runs(ends, indices)

    @property
    def regions(self) -> int:
        return len(self._labels)

    def score(self, found: ArrayLike) -> Score:
        found = _as_labels(found, "found")
        if found.shape != self.shape:
            raise UserError(f"truth has shape {self.shape} but found has {found.shape}.")
        table, found_labels = overlap_table(self._runs, self._sizes, runs_of(found))
        counts, true_marks, found_marks = classify(table, _PERCENTS)
        return Score(
            Counts(np.concatenate([counts.ravel(), (self.regions, len(found_labels))])),
            RegionOutcomes(self._labels, true_marks),
            RegionOutcomes(found_labels, found_marks),
        )


def score(truth: ArrayLike, found: ArrayLike, *, ignore: Iterable[int] | int = ()) -> Score:
    """Classify every region of two label images, at ten overlap thresholds.

    Label 0 is no region; any other label is one region, even in pieces. Pixels whose true label
    is in ``ignore`` are removed from both sides first.

    >>> result = score([[1, 1, 1, 1, 2, 2]], [[7, 7, 8, 8, 9, 9]])
    >>> result.auc, result.truth_outcomes()
    (0.5, {1: 'over', 2: 'correct'})
    """
    return Truth(truth, ignore=ignore).score(found)


def _as_labels(values: ArrayLike, role: str) -> Labels:
    labels = np.asarray(values)
    if labels.squeeze().ndim > 2:
        raise UserError(
            f"{role} has shape {labels.shape}, and a label image has only rows and columns. "
            "For a colour mask, segtune.formats.as_labels gives one label per colour."
        )
    if labels.dtype.kind in "iub":
        return labels
    if labels.dtype.kind == "f" and np.isfinite(labels).all() and not (labels % 1).any():
        return labels.astype(np.int64)
    raise UserError(f"{role} must hold whole numbers, one per region; these {labels.dtype} do not.")
