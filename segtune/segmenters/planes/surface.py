"""Planes and regions in the sensor's own coordinates.

A point ``(X, Y, Z)`` is kept as ``(x, y, z) = (X / Z, Y / Z, 1 / Z)``. A plane is still linear in
these, and an error along the ray changes ``z`` alone. So ordinary least squares is the right fit,
however steep the plane.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    MOMENT_FIELDS,
    Moments,
    MomentTable,
    Point,
    add_point,
    centroid,
    covariance,
    dot,
    moments_at,
    no_moments,
    store_moments,
    subtract_moments,
    times,
)

Indices: TypeAlias = NDArray[np.int32]
SurfaceTable: TypeAlias = NDArray[np.float64]

FREE = 0
UNMEASURED = -1


class Surface(NamedTuple):
    """The plane ``z = across * x + down * y + height``.

    In space that is ``across * X + down * Y + height * Z = 1``, so the three are its normal too.
    """

    across: float
    down: float
    height: float


class Regions(NamedTuple):
    """A segmentation in the making. Steps change it in place, and keep its two parts in step."""

    owners: Indices
    """For each pixel of the scan: its region, from 1 up, or ``FREE`` or ``UNMEASURED``."""
    moments: MomentTable
    """Of each region's pixels. Row 0 is empty, and so are those of regions that have gone."""

    @property
    def areas(self) -> NDArray[np.int64]:
        return self.moments[:, 0].astype(np.int64)

    def copy(self) -> "Regions":
        return Regions(self.owners.copy(), self.moments.copy())


def no_regions(owners: Indices) -> Regions:
    return Regions(owners, np.zeros((1, MOMENT_FIELDS)))


@kernel
def hand_over(moments: MomentTable, point: Point, giver: int, taker: int) -> None:
    """Account for a pixel that changes its owner."""
    store_moments(moments, taker, add_point(moments_at(moments, taker), point))
    if giver != FREE:
        rest = subtract_moments(moments_at(moments, giver), add_point(no_moments(), point))
        store_moments(moments, giver, rest)


@kernel
def fit_surface(moments: Moments) -> Surface:
    (xx, xy, xz), (_, yy, yz), _ = covariance(moments)
    ridge = 1e-9 * (xx + yy) + 1e-15  # Points on a line get the least steep plane.
    xx, yy = xx + ridge, yy + ridge
    scale = 1.0 / (xx * yy - xy * xy)
    across, down = (xz * yy - yz * xy) * scale, (yz * xx - xz * xy) * scale
    mean = centroid(moments)
    return Surface(across, down, mean.z - across * mean.x - down * mean.y)


@kernel
def fit_surfaces(moments: MomentTable) -> SurfaceTable:
    surfaces = np.empty((len(moments), 3))
    for region in range(len(moments)):
        surface = fit_surface(moments_at(moments, region))
        surfaces[region, 0], surfaces[region, 1], surfaces[region, 2] = surface
    return surfaces


@kernel
def surface_at(surfaces: SurfaceTable, region: int) -> Surface:
    return Surface(surfaces[region, 0], surfaces[region, 1], surfaces[region, 2])


@kernel
def value_at(surface: Surface, point: Point) -> float:
    return surface.across * point.x + surface.down * point.y + surface.height


@kernel
def residual(surface: Surface, point: Point) -> float:
    return point.z - value_at(surface, point)


@kernel
def mean_square(surface: Surface, moments: Moments) -> float:
    """The mean squared residual of a set of points."""
    weights = Point(surface.across, surface.down, -1.0)
    about_mean = dot(weights, times(covariance(moments), weights))
    return max(about_mean, 0.0) + residual(surface, centroid(moments)) ** 2


@kernel
def normal_of(surface: Surface) -> Point:
    return Point(surface.across, surface.down, surface.height)


@kernel
def cosine(a: Point, b: Point) -> float:
    return dot(a, b) / math.sqrt(dot(a, a) * dot(b, b))
