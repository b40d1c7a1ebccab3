"""Cutting each row into straight segments."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    MOMENT_FIELDS,
    Moments,
    MomentTable,
    Plane,
    Point,
    Points,
    add_point,
    centroid,
    covariance,
    cross,
    dot,
    is_measured,
    minus,
    no_moments,
    plane_distance,
    plus,
    point_at,
    scaled,
    squared_distance,
    store_moments,
    store_point,
    times,
)
from segtune.segmenters.regions import Indices

# A zigzag sheds one pixel per cut, in quadratic time. Pieces this many cuts deep are halved.
_DEEPEST_CUT = 64


class Segments(NamedTuple):
    """Straight pieces of rows in reading order. Together they hold every measured pixel."""

    starts: Indices
    """Into the flattened image."""
    stops: Indices
    ends: Points
    """``(segments, 2, 3)``: the first and last point, moved onto the best-fitting line."""
    moments: MomentTable
    gaps: NDArray[np.float32]
    """The largest step between neighbouring points."""


@kernel
def shared_pixels(starts: Indices, stops: Indices, a: int, b: int, width: int) -> tuple[int, int]:
    """The start and stop of the pixels of segment ``b`` that lie just below segment ``a``."""
    return max(starts[a] + width, starts[b]), min(stops[a] + width, stops[b])


@kernel
def misfit(plane: Plane, ends: Points, i: int) -> float:
    """The larger distance of segment ``i``'s two ends from the plane."""
    first, last = point_at(ends, i, 0), point_at(ends, i, 1)
    return max(plane_distance(plane, first), plane_distance(plane, last))


def straight_segments(points: Points, tolerance: float) -> Segments:
    """Cut rows at their worst point until none is further than ``tolerance`` from its chord."""
    return _describe(points, *_cut_rows(points, tolerance))


@kernel
def _cut_rows(points: Points, tolerance: float) -> tuple[Indices, Indices]:
    height, width, _ = points.shape
    starts, stops = np.empty(height * width, np.uint32), np.empty(height * width, np.uint32)
    pending = np.empty(width, np.int64)  # where the pieces still to be tested stop, nearest last
    depths = np.empty(width, np.int64)
    count = 0
    for row in range(height):
        start = top = 0
        while start < width:
            if not is_measured(points, row, start):
                start += 1
                continue
            if top == 0:
                pending[0], depths[0], top = _end_of_run(points, row, start), 0, 1
            stop, depth = pending[top - 1], depths[top - 1]
            cut = _cut_at_worst_point(points, row, start, stop, tolerance)
            if cut < stop:
                pending[top] = cut if depth < _DEEPEST_CUT else (start + stop) // 2
                depths[top - 1] = depths[top] = depth + 1
                top += 1
            else:
                starts[count], stops[count] = row * width + start, row * width + stop
                start, top, count = stop, top - 1, count + 1
    return starts[:count].copy(), stops[:count].copy()


@kernel
def _end_of_run(points: Points, row: int, column: int) -> int:
    while column < points.shape[1] and is_measured(points, row, column):
        column += 1
    return column


@kernel
def _cut_at_worst_point(points: Points, row: int, start: int, stop: int, tolerance: float) -> int:
    """The column that begins the second piece, or ``stop`` if the whole is straight."""
    first = point_at(points, row, start)
    chord = minus(point_at(points, row, stop - 1), first)
    worst, largest = stop, tolerance * tolerance * dot(chord, chord)
    for column in range(start + 1, stop - 1):
        area = cross(minus(point_at(points, row, column), first), chord)
        if dot(area, area) > largest:
            worst, largest = column, dot(area, area)
    if worst == stop:
        return stop
    # The worst point stays with its nearer neighbour, so that a jump is cut cleanly.
    return worst + (_squared_step(points, row, worst) < _squared_step(points, row, worst + 1))


@kernel
def _squared_step(points: Points, row: int, column: int) -> float:
    return squared_distance(point_at(points, row, column - 1), point_at(points, row, column))


@kernel
def _describe(points: Points, starts: Indices, stops: Indices) -> Segments:
    count, width = len(starts), points.shape[1]
    ends = np.empty((count, 2, 3), np.float32)
    table = np.empty((count, MOMENT_FIELDS))
    gaps = np.empty(count, np.float32)
    for i in range(count):
        row, start = divmod(starts[i], width)
        stop = stops[i] - row * width
        moments, gap = add_point(no_moments(), point_at(points, row, start)), 0.0
        for column in range(start + 1, stop):
            moments = add_point(moments, point_at(points, row, column))
            gap = max(gap, _squared_step(points, row, column))
        store_moments(table, i, moments)
        gaps[i] = math.sqrt(gap)
        first, last = point_at(points, row, start), point_at(points, row, stop - 1)
        first, last = _onto_fitted_line(moments, first, last)
        store_point(ends, i, 0, first)
        store_point(ends, i, 1, last)
    return Segments(starts, stops, ends, table, gaps)


@kernel
def _onto_fitted_line(moments: Moments, first: Point, last: Point) -> tuple[Point, Point]:
    """Rows are cut at their worst points, so a segment's measured ends are its least reliable."""
    # The chord is nearly the main axis already, and one power iteration finds it.
    axis, mean = times(covariance(moments), minus(last, first)), centroid(moments)
    if dot(axis, axis) == 0:
        return first, last
    return (
        plus(mean, scaled(axis, dot(minus(first, mean), axis) / dot(axis, axis))),
        plus(mean, scaled(axis, dot(minus(last, mean), axis) / dot(axis, axis))),
    )
