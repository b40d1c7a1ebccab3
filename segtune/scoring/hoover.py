"""The region classification of Hoover et al. (1996), on an overlap table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.scoring.overlap import Integers, Overlaps

CORRECT, OVER, UNDER, MISSED, NOISE = range(5)  # the order of counts.OUTCOMES


class Side(NamedTuple):
    """The regions of the truth or of the result, at one threshold."""

    region_of_entry: Integers
    sizes: Integers
    marks: NDArray[np.int8]
    scores: NDArray[np.float64]
    """Of the mapping that gave the mark; 0 while unmarked."""


@kernel
def classify(
    table: Overlaps, percents: Integers
) -> tuple[Integers, NDArray[np.int8], NDArray[np.int8]]:
    """The counts ``(outcomes, thresholds)``, and each true and found region's outcome."""
    counts = np.zeros((5, len(percents)), np.int64)
    true_marks = np.full((len(percents), len(table.truth_sizes)), MISSED, np.int8)
    found_marks = np.full((len(percents), len(table.found_sizes)), NOISE, np.int8)
    for row, percent in enumerate(percents):
        truth = Side(table.truth, table.truth_sizes, true_marks[row], np.zeros(true_marks.shape[1]))
        found = Side(
            table.found, table.found_sizes, found_marks[row], np.zeros(found_marks.shape[1])
        )
        _mark_correct(truth, found, table.pixels, percent)
        _mark_one_to_many(truth, found, table.pixels, percent, OVER)
        _mark_one_to_many(found, truth, table.pixels, percent, UNDER)
        for mark in truth.marks:
            counts[mark, row] += mark != UNDER
        for mark in found.marks:
            counts[mark, row] += mark in (UNDER, NOISE)
    return counts, true_marks, found_marks


@inline_kernel
def _covers(pixels: int, size: int, percent: int) -> bool:
    # In integers: 0.55 * 100 is above 55 in floating point.
    return 100 * pixels >= percent * size


@inline_kernel
def _mapping_score(pixels: int, one_size: int, other_size: int) -> float:
    # The mean of the two measures as one division, so that equal scores compare equal.
    return pixels * (one_size + other_size) / (2 * one_size * other_size)


@kernel
def _mark_correct(truth: Side, found: Side, pixels: Integers, percent: int) -> None:
    for entry, shared in enumerate(pixels):
        g, m = truth.region_of_entry[entry], found.region_of_entry[entry]
        if _covers(shared, max(truth.sizes[g], found.sizes[m]), percent):
            truth.marks[g] = found.marks[m] = CORRECT
            score = _mapping_score(shared, truth.sizes[g], found.sizes[m])
            truth.scores[g] = found.scores[m] = score


@kernel
def _mark_one_to_many(wholes: Side, parts: Side, pixels: Integers, percent: int, mark: int) -> None:
    """Mark each whole that two or more parts fill, with those parts, unless it scored as well."""
    number = np.zeros(len(wholes.sizes), np.int64)
    covered = np.zeros(len(wholes.sizes), np.int64)
    parts_size = np.zeros(len(wholes.sizes), np.int64)
    for entry, shared in enumerate(pixels):
        whole, part = wholes.region_of_entry[entry], parts.region_of_entry[entry]
        if _covers(shared, parts.sizes[part], percent):
            number[whole] += 1
            covered[whole] += shared
            parts_size[whole] += parts.sizes[part]
    for whole, size in enumerate(wholes.sizes):
        # Each part lies within the whole to the threshold, so together they do too.
        if number[whole] >= 2 and _covers(covered[whole], size, percent):
            score = _mapping_score(covered[whole], size, parts_size[whole])
            if score > wholes.scores[whole]:
                wholes.marks[whole], wholes.scores[whole] = mark, score
    for entry, shared in enumerate(pixels):
        whole, part = wholes.region_of_entry[entry], parts.region_of_entry[entry]
        if wholes.marks[whole] == mark and _covers(shared, parts.sizes[part], percent):
            parts.marks[part], parts.scores[part] = mark, wholes.scores[whole]
