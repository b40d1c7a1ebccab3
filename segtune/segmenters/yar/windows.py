"""Each pixel's normal, from the best-fitting of several windows that hold it."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    MOMENT_FIELDS,
    PLANE_FIELDS,
    MomentTable,
    PlaneTable,
    Points,
    add_point,
    fit_plane_along_sight,
    is_measured,
    moments_at,
    no_moments,
    plane_at,
    plane_distance,
    point_at,
    store_moments,
    store_plane,
    store_point,
)
from segtune.segmenters.regions import Indices

Floats: TypeAlias = NDArray[np.float32]

# Small windows fit inside narrow faces, but their normals are noisy: they must fit twice as well.
_SMALL_WINDOW_HANDICAP = 2.0


class Surface(NamedTuple):
    points: Points
    normals: Points
    """NaN where no window had a plane."""
    seeds: Indices
    """The pixels that have a normal, flattened, most interior first."""
    window: int


def local_planes(points: Points, window: int) -> Surface:
    """Try nine windows of this side at every pixel, and nine of half the side."""
    normals = np.full(points.shape, np.nan, np.float32)
    residuals = np.full(points.shape[:2], np.inf, np.float32)
    for side, handicap in ((window, 1.0), (window // 2 + 1, _SMALL_WINDOW_HANDICAP)):
        _keep_best(points, _window_planes(points, side), side, handicap, normals, residuals)
    return Surface(points, normals, _least_first(residuals.ravel()), window)


def _least_first(residuals: Floats) -> Indices:
    """A fast stable argsort of the finite ones: positive floats sort as their bits do."""
    pixels = np.flatnonzero(residuals < np.inf)
    keys = residuals[pixels].view(np.int32).astype(np.int64) << 32 | pixels
    return np.sort(keys).astype(np.uint32)


@kernel
def _window_planes(points: Points, side: int) -> Floats:
    """``(H, W, PLANE_FIELDS)``: the plane round each pixel, NaN if under half was measured.

    Sums are made afresh, since running sums would carry one huge value's rounding error far away.
    """
    height, width, _ = points.shape
    before, after = side // 2, (side - 1) // 2
    planes = np.empty((height, width, PLANE_FIELDS), np.float32)
    pixels = np.zeros((before + width + after, MOMENT_FIELDS))
    strips = np.zeros((side, width * MOMENT_FIELDS))  # the last rows, each summed sideways
    windows = np.empty((width, MOMENT_FIELDS))
    for entering in range(height + after):
        for column in range(width):
            moments = no_moments()
            if entering < height and is_measured(points, entering, column):
                moments = add_point(moments, point_at(points, entering, column))
            store_moments(pixels, before + column, moments)
        _sum_shifted(pixels.ravel(), MOMENT_FIELDS, side, strips[entering % side])
        if entering >= after:
            _sum_shifted(strips.ravel(), windows.size, side, windows.ravel())
            _fit_windows(windows, side * side / 2, planes[entering - after])
    return planes


@kernel
def _sum_shifted(
    values: NDArray[np.float64], shift: int, count: int, out: NDArray[np.float64]
) -> None:
    out[:] = 0
    for k in range(count):
        shifted = values[k * shift :]
        for i in range(len(out)):
            out[i] += shifted[i]


@kernel
def _fit_windows(windows: MomentTable, least: float, planes: PlaneTable) -> None:
    for i in range(len(windows)):
        moments = moments_at(windows, i)
        if moments.n >= least:
            store_plane(planes, i, fit_plane_along_sight(moments))
        else:
            planes[i] = math.nan


@kernel
def _keep_best(
    points: Points, planes: Floats, side: int, handicap: float, normals: Points, residuals: Floats
) -> None:
    """Of the windows with the pixel at their centre, mid-side or corner, keep any that is better.

    A residual is the window's mean squared error plus the pixel's own.
    """
    height, width, _ = points.shape
    table = planes.reshape(height * width, PLANE_FIELDS)
    reach = (side - 1) // 2
    for row in range(height):
        for column in range(width):
            if not is_measured(points, row, column):
                continue
            point, best, least = point_at(points, row, column), 0, math.inf
            for r in (max(row - reach, 0), row, min(row + reach, height - 1)):
                for c in (max(column - reach, 0), column, min(column + reach, width - 1)):
                    plane = plane_at(table, np.uint64(r * width + c))
                    residual = plane.mse + plane_distance(plane, point) ** 2
                    if residual < least:
                        best, least = r * width + c, residual
            if handicap * least < residuals[row, column]:
                residuals[row, column] = handicap * least
                store_point(normals, row, column, plane_at(table, best).normal)
