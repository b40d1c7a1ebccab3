"""Regions compete for the pixels along their borders, and spread over free ones that fit."""

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.segmenters.geometry import Point
from segtune.segmenters.planes.noise import Noise, deviation
from segtune.segmenters.planes.scan import Scan, owner_at, sample_at
from segtune.segmenters.planes.surface import (
    FREE,
    Indices,
    Regions,
    SurfaceTable,
    fit_surfaces,
    hand_over,
    surface_at,
)

# All in standard deviations.
_TOLERANCE = 4.0
_OUTLIER = 10.0  # A residual beyond this says nothing more of where a pixel belongs.
_PULL = 0.3  # What each of the eight neighbours in a region takes off a pixel's cost there.
_HOLE_SLACK = 3.0  # What each one past the three of a straight border adds to the tolerance.

_MOST_VISITS = 8  # a pixel, on average; real images need a fraction of one


@kernel
def settle(scan: Scan, noise: Noise, regions: Regions, close_holes: bool) -> None:
    """Move pixels to the neighbouring region that suits them best, until none wants to move."""
    samples, width, _ = scan
    owners, moments = regions
    surfaces = fit_surfaces(moments)
    slack = _HOLE_SLACK if close_holes else 0.0
    size = len(owners)
    pending, is_pending = np.empty(size, np.int32), np.zeros(size, np.bool_)  # A ring.
    visited, listed = 0, _list_borders(owners, width, pending, is_pending)
    while visited < min(listed, _MOST_VISITS * size):
        pixel = pending[visited % size]
        is_pending[pixel] = False
        visited += 1
        point, owner = sample_at(samples, pixel), owner_at(owners, pixel)
        best = _best_owner(noise, surfaces, owners, width, pixel, point, slack)
        if best == owner:
            continue
        owners[pixel] = best
        hand_over(moments, point, owner, best)
        for step in _ring(width):
            other = owner_at(owners, pixel + step)
            if other >= FREE and other != best and not is_pending[pixel + step]:
                pending[listed % size], is_pending[pixel + step] = pixel + step, True
                listed += 1


@kernel
def _list_borders(
    owners: Indices, width: int, pending: Indices, is_pending: NDArray[np.bool_]
) -> int:
    """List the measured pixels beside a region that is not their own."""
    for i in range(len(owners) - 2 * width):  # Without branches, so that it is vectorised.
        pixel = i + width
        owner, foreign = owner_at(owners, pixel), False
        for step in (-1, 1, -width, width):
            other = owner_at(owners, pixel + step)
            foreign |= (other > FREE) & (other != owner)
        is_pending[np.uint64(pixel)] = foreign & (owner >= FREE)
    count = 0
    for pixel in range(len(owners)):
        if is_pending[pixel]:
            pending[count] = pixel
            count += 1
    return count


@inline_kernel
def _best_owner(
    noise: Noise,
    surfaces: SurfaceTable,
    owners: Indices,
    width: int,
    pixel: int,
    point: Point,
    slack: float,
) -> int:
    owner = owner_at(owners, pixel)
    best, least_cost, tried = owner, np.inf, FREE
    for step in (0, -1, 1, -width, width):
        region = owner_at(owners, pixel + step)
        if region <= FREE or region == tried or (region == owner and step != 0):
            continue
        tried = region
        error = deviation(noise, surface_at(surfaces, region), point)
        neighbours = 0
        for other in _ring(width):
            neighbours += owner_at(owners, pixel + other) == region
        cost = min(error, _OUTLIER) - _PULL * neighbours
        fits = region == owner or error < _TOLERANCE + slack * max(neighbours - 3, 0)
        if fits and cost < least_cost:
            best, least_cost = region, cost
    return best


@kernel
def _ring(width: int) -> tuple[int, int, int, int, int, int, int, int]:
    return -1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1
