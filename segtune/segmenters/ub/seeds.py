"""Every three segments that might seed a region, measured once for all settings."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    Moments,
    MomentTable,
    Points,
    add_moments,
    centroid,
    dot,
    fit_plane_along_sight,
    moments_at,
)
from segtune.segmenters.regions import Indices
from segtune.segmenters.ub.split import Segments, misfit, shared_pixels

Triple: TypeAlias = tuple[int, int, int]


class Seeds(NamedTuple):
    """Segments on three consecutive rows that share a column. Each measure is their worst."""

    triples: Indices
    lengths: Indices
    overlaps: NDArray[np.float32]
    gaps: NDArray[np.float32]
    misfits: NDArray[np.float32]
    """NaN if the three fix no plane."""


def candidate_seeds(segments: Segments, width: int) -> Seeds:
    """The longest in total come first, and equals in reading order."""
    triples, totals = _triples(segments.starts, segments.stops, width)
    order = np.argsort(totals.max(initial=0) - totals, kind="stable")
    return Seeds._make(column.take(order, axis=0) for column in _measure(segments, triples, width))


@kernel
def seed_moments(table: MomentTable, seed: Triple) -> Moments:
    upper = add_moments(moments_at(table, seed[0]), moments_at(table, seed[1]))
    return add_moments(upper, moments_at(table, seed[2]))


@kernel
def _triples(starts: Indices, stops: Indices, width: int) -> tuple[Indices, Indices]:
    """Sweep three rows at once, always stepping past the segment that stops first."""
    triples = np.empty((3 * len(starts), 3), np.uint32)
    totals = np.empty(3 * len(starts), np.uint32)
    count = a = b = c = 0
    while max(a, b, c) < len(starts):
        # All three are moved down to the lowest one's row.
        start = max(starts[a] + 2 * width, starts[b] + width, starts[c])
        stop = min(stops[a] + 2 * width, stops[b] + width, stops[c])
        lengths = stops[a] - starts[a], stops[b] - starts[b], stops[c] - starts[c]
        if start < stop and min(lengths) > 1:
            triples[count, 0], triples[count, 1], triples[count, 2] = a, b, c
            totals[count] = lengths[0] + lengths[1] + lengths[2]
            count += 1
        a += stops[a] + 2 * width == stop
        b += stops[b] + width == stop
        c += stops[c] == stop
    return triples[:count], totals[:count]


@kernel
def _measure(segments: Segments, triples: Indices, width: int) -> Seeds:
    starts, stops, ends, table, segment_gaps = segments
    count = len(triples)
    lengths, overlaps = np.empty(count, np.uint32), np.empty(count, np.float32)
    gaps, misfits = np.empty(count, np.float32), np.empty(count, np.float32)
    for i in range(count):
        a, b, c = triples[i, 0], triples[i, 1], triples[i, 2]
        lengths[i] = min(stops[a] - starts[a], stops[b] - starts[b], stops[c] - starts[c])
        overlaps[i] = min(
            _overlap(starts, stops, a, b, width), _overlap(starts, stops, b, c, width)
        )
        gaps[i] = max(segment_gaps[a], segment_gaps[b], segment_gaps[c])
        misfits[i] = _misfit_along_sight(ends, table, (a, b, c))
    return Seeds(triples, lengths, overlaps, gaps, misfits)


@kernel
def _overlap(starts: Indices, stops: Indices, a: int, b: int, width: int) -> float:
    start, stop = shared_pixels(starts, stops, a, b, width)
    return float((stop - start) / max(stops[a] - starts[a], stops[b] - starts[b]))


@kernel
def _misfit_along_sight(ends: Points, table: MomentTable, seed: Triple) -> float:
    """Measured at right angles, rows on both sides of a jump would fit an edge-on plane."""
    moments = seed_moments(table, seed)
    plane, mean = fit_plane_along_sight(moments), centroid(moments)
    a, b, c = seed
    worst = max(misfit(plane, ends, a), misfit(plane, ends, b), misfit(plane, ends, c))
    return worst * math.sqrt(dot(mean, mean)) / plane.offset
