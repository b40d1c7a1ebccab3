"""Points, running moments and planes: the kernels that the range segmenters share.

``Point``, ``Moments`` and ``Plane`` are plain tuples, which Numba keeps in registers. An array of
moments is a ``(count, MOMENT_FIELDS)`` table, read and written a row at a time; so with planes.

>>> moments = no_moments()
>>> for corner in [(0.0, 0.0, 5.0), (1.0, 0.0, 5.0), (0.0, 1.0, 5.0)]:
...     moments = add_point(moments, Point(*corner))
>>> round(plane_distance(fit_plane_along_sight(moments), Point(7.0, 7.0, 2.0)), 6)
3.0
"""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel

Points: TypeAlias = NDArray[np.float32]
"""``(H, W, 3)``, in millimetres; all three are NaN where nothing was measured."""
MomentTable: TypeAlias = NDArray[np.float64]
PlaneTable: TypeAlias = NDArray[np.floating[Any]]
Index: TypeAlias = int | np.uint64
"""Unsigned in inner loops, which spares Numba a test for negative indices."""


class Point(NamedTuple):
    x: float
    y: float
    z: float


class Moments(NamedTuple):
    """Sums over a set of points: all that a plane fit needs."""

    n: float
    x: float
    y: float
    z: float
    xx: float
    xy: float
    xz: float
    yy: float
    yz: float
    zz: float


MOMENT_FIELDS = len(Moments._fields)


class Plane(NamedTuple):
    """The points ``p`` with ``normal . p + offset = 0``. The unit normal faces the origin."""

    normal: Point
    offset: float
    mse: float
    """The mean squared distance of the points that it was fitted to."""


PLANE_FIELDS = 5


@kernel
def point_at(points: Points, row: Index, column: Index) -> Point:
    return Point(
        np.float64(points[row, column, 0]),
        np.float64(points[row, column, 1]),
        np.float64(points[row, column, 2]),
    )


@kernel
def is_measured(points: Points, row: int, column: int) -> bool:
    return not math.isnan(points[row, column, 2])


@kernel
def store_point(points: Points, row: int, column: int, point: Point) -> None:
    points[row, column, 0], points[row, column, 1], points[row, column, 2] = point


@kernel
def plus(a: Point, b: Point) -> Point:
    return Point(a.x + b.x, a.y + b.y, a.z + b.z)


@kernel
def minus(a: Point, b: Point) -> Point:
    return Point(a.x - b.x, a.y - b.y, a.z - b.z)


@kernel
def scaled(a: Point, factor: float) -> Point:
    return Point(a.x * factor, a.y * factor, a.z * factor)


@kernel
def dot(a: Point, b: Point) -> float:
    return a.x * b.x + a.y * b.y + a.z * b.z


@kernel
def cross(a: Point, b: Point) -> Point:
    return Point(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@kernel
def times(matrix: tuple[Point, Point, Point], a: Point) -> Point:
    return Point(dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a))


@kernel
def squared_distance(a: Point, b: Point) -> float:
    step = minus(a, b)
    return dot(step, step)


@kernel
def plane_distance(plane: Plane, point: Point) -> float:
    return abs(dot(plane.normal, point) + plane.offset)


@kernel
def no_moments() -> Moments:
    return Moments(0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0)


@kernel
def add_moments(a: Moments, b: Moments) -> Moments:
    return Moments(
        a.n + b.n, a.x + b.x, a.y + b.y, a.z + b.z,
        a.xx + b.xx, a.xy + b.xy, a.xz + b.xz, a.yy + b.yy, a.yz + b.yz, a.zz + b.zz,
    )  # fmt: skip


@kernel
def subtract_moments(a: Moments, b: Moments) -> Moments:
    return Moments(
        a.n - b.n, a.x - b.x, a.y - b.y, a.z - b.z,
        a.xx - b.xx, a.xy - b.xy, a.xz - b.xz, a.yy - b.yy, a.yz - b.yz, a.zz - b.zz,
    )  # fmt: skip


@kernel
def add_point(moments: Moments, point: Point) -> Moments:
    x, y, z = point
    return add_moments(moments, Moments(1.0, x, y, z, x * x, x * y, x * z, y * y, y * z, z * z))


@kernel
def moments_at(table: MomentTable, i: int) -> Moments:
    return Moments(
        table[i, 0], table[i, 1], table[i, 2], table[i, 3], table[i, 4],
        table[i, 5], table[i, 6], table[i, 7], table[i, 8], table[i, 9],
    )  # fmt: skip


@kernel
def store_moments(table: MomentTable, i: int, moments: Moments) -> None:
    for field in range(MOMENT_FIELDS):
        table[i, field] = moments[field]


@kernel
def plane_at(table: PlaneTable, i: Index) -> Plane:
    return Plane(Point(table[i, 0], table[i, 1], table[i, 2]), table[i, 3], table[i, 4])


@kernel
def store_plane(table: PlaneTable, i: int, plane: Plane) -> None:
    table[i, 0], table[i, 1], table[i, 2] = plane.normal
    table[i, 3], table[i, 4] = plane.offset, plane.mse


@kernel
def centroid(moments: Moments) -> Point:
    share = 1.0 / moments.n
    return Point(moments.x * share, moments.y * share, moments.z * share)


@kernel
def fit_plane_along_sight(moments: Moments) -> Plane:
    """The least-squares plane when errors lie along the line of sight, as a range camera's do.

    On a strip no wider than the noise, total least squares turns edge-on to the camera; this does
    not. On wide patches the two agree. It is all NaN if the points fix no plane.
    """
    a, b, c = covariance(moments)
    mean = centroid(moments)
    away = times((cross(b, c), cross(c, a), cross(a, b)), mean)
    normal = scaled(away, -1.0 / math.sqrt(dot(away, away)))
    mse = dot(normal, times((a, b, c), normal))
    return Plane(normal, -dot(normal, mean), abs(mse))


@kernel
def covariance(moments: Moments) -> tuple[Point, Point, Point]:
    """The rows of the covariance matrix."""
    mean, share = centroid(moments), 1.0 / moments.n
    xx = moments.xx * share - mean.x * mean.x
    xy = moments.xy * share - mean.x * mean.y
    xz = moments.xz * share - mean.x * mean.z
    yy = moments.yy * share - mean.y * mean.y
    yz = moments.yz * share - mean.y * mean.z
    zz = moments.zz * share - mean.z * mean.z
    return Point(xx, xy, xz), Point(xy, yy, yz), Point(xz, yz, zz)


def smooth(points: NDArray[Any]) -> Points:
    """A first stage for range segmenters: any array of points, median-filtered."""
    return median_filtered(as_points(points))


def as_points(points: NDArray[Any]) -> Points:
    """A private copy in the one layout that kernels are compiled for.

    A point with any coordinate missing or infinite becomes NaN in all three.
    """
    copy = np.array(points, dtype=np.float32, order="C")
    if copy.ndim != 3 or copy.shape[2] != 3:
        raise ValueError(f"points must have the shape (height, width, 3), not {copy.shape}")
    _blank_incomplete(copy.reshape(-1, 3))
    return copy


@kernel
def _blank_incomplete(points: NDArray[np.float32]) -> None:
    for i in range(len(points)):
        if not math.isfinite(points[i, 0] + points[i, 1] + points[i, 2]):
            points[i, 0] = points[i, 1] = points[i, 2] = np.nan


@kernel
def median_filtered(points: Points) -> Points:
    """The 3x3 median of each coordinate, which needs no camera and leaves a plane where it is.

    Unmeasured pixels, their neighbours and the image's rim keep their values.
    """
    height, width, _ = points.shape
    filtered = points.copy()
    rows, filtered_rows = points.reshape(height, 3 * width), filtered.reshape(height, 3 * width)
    for row in range(1, height - 1):
        _median_row(rows[row - 1], rows[row], rows[row + 1], filtered_rows[row])
    return filtered


@kernel
def _median_row(above: Points, here: Points, below: Points, out: Points) -> None:
    for i in range(len(here) - 6):  # Coordinates are interleaved: the next pixel is 3 further on.
        a = _in_order(above[i], here[i], below[i])
        b = _in_order(above[i + 3], here[i + 3], below[i + 3])
        c = _in_order(above[i + 6], here[i + 6], below[i + 6])
        middle = _in_order(a[1], b[1], c[1])[1]
        median = _in_order(max(a[0], b[0], c[0]), middle, min(a[2], b[2], c[2]))[1]
        total = above[i] + above[i + 3] + above[i + 6] + here[i] + here[i + 3] + here[i + 6]
        total += below[i] + below[i + 3] + below[i + 6]
        out[i + 3] = here[i + 3] if math.isnan(total) else median


@kernel
def _in_order(a: float, b: float, c: float) -> tuple[float, float, float]:
    low, high = min(a, b), max(a, b)
    return min(low, c), max(low, min(high, c)), max(high, c)
