"""Regions compete for the pixels along their borders, and spread over free ones that fit."""

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.segmenters.geometry import Point
from segtune.segmenters.planes.layout import Edges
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
_HOLE_SLACK = 1.5  # What each one past the three of a straight border adds to the tolerance.

_MOST_VISITS = 8  # a pixel, on average; it keeps the time linear on any image


@kernel
def settle(scan: Scan, noise: Noise, regions: Regions, edges: Edges, close_holes: bool) -> None:
    """Move pixels to the neighbouring region that suits them best, until none wants to move."""
    samples, width, _ = scan
    owners, moments = regions
    surfaces = fit_surfaces(moments)
    slack = _HOLE_SLACK if close_holes else 0.0
    pending, is_pending = np.empty(len(owners), np.int32), np.zeros(len(owners), np.bool_)
    count = _list_borders(owners, edges, pending, is_pending)
    following, budget = np.empty_like(pending), _MOST_VISITS * len(owners)
    while 0 < count <= budget:
        budget -= count
        visits, count = count, 0
        for i in range(visits):
            pixel = pending[i]
            is_pending[np.uint32(pixel)] = False
            point, owner = sample_at(samples, pixel), owner_at(owners, pixel)
            best = _best_owner(noise, surfaces, owners, width, pixel, point, slack)
            if best == owner:
                continue
            owners[np.uint32(pixel)] = best
            hand_over(moments, point, owner, best)
            for step in _ring(width):
                count = _offer(owners, np.uint64(pixel + step), best, following, is_pending, count)
        pending, following = following, pending


@kernel
def _list_borders(
    owners: Indices, edges: Edges, pending: Indices, is_pending: NDArray[np.bool_]
) -> int:
    count = 0
    for pixels, step in ((edges.right, 1), (edges.below, edges.width)):
        for pixel in pixels:
            here, there = np.uint64(pixel), np.uint64(pixel + step)
            count = _offer(owners, here, owners[there], pending, is_pending, count)
            count = _offer(owners, there, owners[here], pending, is_pending, count)
    return count


@kernel
def _offer(
    owners: Indices,
    pixel: np.uint64,
    region: int,
    pending: Indices,
    is_pending: NDArray[np.bool_],
    count: int,
) -> int:
    """List the pixel if the region beside it could take it. No branch here would be predictable."""
    owner = owners[pixel]
    wanted = (region > FREE) & (owner >= FREE) & (owner != region) & ~is_pending[pixel]
    pending[np.uint64(count)] = pixel
    is_pending[pixel] |= wanted
    return count + int(wanted)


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
    """The best neighbour that fits, unless the owner is as good. Often none fits."""
    owner = owner_at(owners, pixel)
    best, least_cost, tried = owner, np.inf, owner
    for step in (-1, 1, -width, width):
        rival = owner_at(owners, pixel + step)
        if rival <= FREE or rival in (owner, tried):
            continue
        tried = rival
        error = deviation(noise, surface_at(surfaces, rival), point)
        neighbours = _count_round(owners, width, pixel, rival)
        fits = error < _TOLERANCE + slack * max(neighbours - 3, 0)
        if fits and _cost(error, neighbours) < least_cost:
            best, least_cost = rival, _cost(error, neighbours)
    if best == owner or owner == FREE:
        return best
    error = deviation(noise, surface_at(surfaces, owner), point)
    return best if least_cost < _cost(error, _count_round(owners, width, pixel, owner)) else owner


@kernel
def _cost(error: float, neighbours: int) -> float:
    return min(error, _OUTLIER) - _PULL * neighbours


@inline_kernel
def _count_round(owners: Indices, width: int, pixel: int, region: int) -> int:
    count = 0
    for step in _ring(width):
        count += owner_at(owners, pixel + step) == region
    return count


@kernel
def _ring(width: int) -> tuple[int, int, int, int, int, int, int, int]:
    return -1, 1, -width, width, -width - 1, -width + 1, width - 1, width + 1
