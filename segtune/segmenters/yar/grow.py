"""Growing planar regions from their most interior pixels.

A region floods a span of a row at a time, which reads memory in order.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    Moments,
    Plane,
    Point,
    Points,
    add_point,
    dot,
    fit_plane_along_sight,
    no_moments,
    plane_distance,
    point_at,
    squared_distance,
)
from segtune.segmenters.regions import Indices
from segtune.segmenters.yar.windows import Surface

States: TypeAlias = NDArray[np.uint8]

_FREE, _RELEASED, _TAKEN = 0, 1, 2
_REFIT_GROWTH = 1.1


class Limits(NamedTuple):
    cosine: float
    plane_distance: float
    point_distance: float
    min_area: int


class Spans(NamedTuple):
    """Stretches of rows in the flattened image, and the region of each."""

    starts: Indices
    stops: Indices
    owners: Indices


class Pixels(NamedTuple):
    points: Points
    normals: Points
    states: States


@kernel
def grow_regions(surface: Surface, limits: Limits) -> Spans:
    """The pixels of a region that stays too small may join another, but seed none."""
    height, width, _ = surface.points.shape
    states = np.zeros(height * width, np.uint8)
    pixels = Pixels(surface.points, surface.normals, states.reshape(height, width))
    starts, stops = np.empty(len(states), np.uint32), np.empty(len(states), np.uint32)
    owners = np.empty(len(states), np.uint32)
    kept, region = 0, 1
    for seed in surface.seeds:
        if states[seed] != _FREE:
            continue
        count, area = _flood(pixels, seed, limits, surface.window, starts[kept:], stops[kept:])
        if area >= limits.min_area:
            owners[kept : kept + count] = region
            kept, region = kept + count, region + 1
        else:
            for i in range(kept, kept + count):
                states[starts[i] : stops[i]] = _RELEASED
    return Spans(starts[:kept], stops[:kept], owners[:kept])


@kernel
def _flood(
    pixels: Pixels, seed: int, limits: Limits, window: int, starts: Indices, stops: Indices
) -> tuple[int, int]:
    """Grow one region, writing its spans. Returns their number and its area.

    It keeps to the seed's plane until it has half a window's height and area, and is then refitted
    whenever it has grown by a tenth.
    """
    points, (height, width) = pixels.points, pixels.states.shape
    row, column = divmod(np.int64(seed), width)
    normal = point_at(pixels.normals, row, column)
    plane = Plane(normal, -dot(normal, point_at(points, row, column)), 0.0)
    start, stop, moments = _take_span(pixels, row, column, plane, limits, no_moments())
    starts[0], stops[0] = row * width + start, row * width + stop
    top, bottom, refit_at = row, row, window * window / 2
    head, tail = 0, 1
    while head < tail:
        if moments.n >= refit_at and bottom - top >= window // 2:
            plane, refit_at = fit_plane_along_sight(moments), moments.n * _REFIT_GROWTH
        parent, first = divmod(np.int64(starts[head]), width)
        last, head = stops[head] - parent * width, head + 1
        for row in (parent - 1, parent + 1):
            if not 0 <= row < height:
                continue
            for column in range(first, last):
                if pixels.states[np.uint64(row), np.uint64(column)] != _TAKEN and _joins(
                    pixels, row, column, point_at(points, parent, column), plane, limits
                ):
                    start, stop, moments = _take_span(pixels, row, column, plane, limits, moments)
                    starts[tail], stops[tail] = row * width + start, row * width + stop
                    top, bottom, tail = min(top, row), max(bottom, row), tail + 1
    return tail, int(moments.n)


@kernel
def _take_span(
    pixels: Pixels, row: int, column: int, plane: Plane, limits: Limits, moments: Moments
) -> tuple[int, int, Moments]:
    """Take this pixel, and all that join through it to its left and its right."""
    start = _furthest(pixels, row, column, -1, plane, limits)
    stop = _furthest(pixels, row, column, 1, plane, limits) + 1
    for taken in range(np.uint64(start), np.uint64(stop)):
        pixels.states[row, taken] = _TAKEN
        moments = add_point(moments, point_at(pixels.points, row, taken))
    return start, stop, moments


@kernel
def _furthest(
    pixels: Pixels, row: int, column: int, step: int, plane: Plane, limits: Limits
) -> int:
    while 0 <= column + step < pixels.states.shape[1]:
        neighbour = point_at(pixels.points, row, np.uint64(column))
        if not _joins(pixels, row, column + step, neighbour, plane, limits):
            break
        column += step
    return column


@kernel
def _joins(
    pixels: Pixels, row: int, column: int, neighbour: Point, plane: Plane, limits: Limits
) -> bool:
    r, c = np.uint64(row), np.uint64(column)
    point = point_at(pixels.points, r, c)
    return bool(
        (pixels.states[r, c] != _TAKEN)
        & (dot(point_at(pixels.normals, r, c), plane.normal) >= limits.cosine)
        & (plane_distance(plane, point) <= limits.plane_distance)
        & (squared_distance(point, neighbour) <= limits.point_distance**2)
    )
