"""Regions that explain too little are freed, for their neighbours to take.

A region gains what its pixels' residuals would rise by on the planes round it, and pays for its
border. A thin true face gains much. A patch of reflections, or the strip along a rounded edge,
lies near its neighbours' planes and has a long, ragged border.
"""

import math

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Moments, Point, centroid, moments_at
from segtune.segmenters.planes.layout import Edges, Members, find_seams, reassign, sample_members
from segtune.segmenters.planes.noise import Noise, deviation
from segtune.segmenters.planes.scan import Samples, Scan, sample_at
from segtune.segmenters.planes.surface import (
    FREE,
    Indices,
    Regions,
    SurfaceTable,
    cosine,
    fit_surface,
    fit_surfaces,
    normal_of,
    surface_at,
)

_UNEXPLAINED = 8.0  # standard deviations: the cost of a pixel that no plane fits
_AT_HOME = 4.0  # The most that it costs in its own region, which may be bent.
# A shared border weighs 1. A true face ends at another or at a shadow, seldom at stray points.
_RIM_WEIGHTS = (1.7, 0.5)  # beside free and unmeasured pixels
_LONGEST_RIM = 24.0  # region sides; so scattered holes cannot cost a large region its place
_GRAZING = math.cos(math.radians(87))  # Beyond this lie the false points along a jump in depth.


def drop_needless(
    scan: Scan, noise: Noise, regions: Regions, edges: Edges, border_cost: float, min_area: int
) -> None:
    """Free the regions that are too small, seen edge-on, or not worth their border."""
    seams, areas = find_seams(regions, edges), regions.areas
    sides = seams.pairs.ravel()
    shared = np.bincount(sides, np.diff(seams.starts).repeat(2), minlength=len(areas))
    rims = np.minimum(seams.rims, _LONGEST_RIM * np.sqrt(areas)[:, None]) * _RIM_WEIGHTS
    costs = border_cost * (shared + rims.sum(axis=1))

    by_side = np.argsort(sides, kind="stable")
    starts = np.searchsorted(sides[by_side], np.arange(len(areas) + 1)).astype(np.int32)
    neighbours = seams.pairs[:, ::-1].ravel()[by_side]

    heirs = np.where(areas >= max(min_area, 1), np.arange(len(areas)), FREE).astype(np.int32)
    order, members = np.argsort(areas, kind="stable"), sample_members(regions, edges)
    _judge(scan.samples, noise, regions, members, starts, neighbours, costs, order, heirs)
    reassign(regions, edges, heirs)


@kernel
def _judge(
    samples: Samples,
    noise: Noise,
    regions: Regions,
    members: Members,
    starts: Indices,
    neighbours: Indices,
    costs: NDArray[np.float64],
    order: NDArray[np.intp],
    heirs: Indices,
) -> None:
    """The smallest first, so that two regions never both go for the other's sake."""
    surfaces = fit_surfaces(regions.moments)
    for region in order:
        if heirs[region] == FREE:
            continue
        moments = moments_at(regions.moments, region)
        pixels = members.pixels[members.starts[region] : members.starts[region + 1]]
        rivals = neighbours[starts[region] : starts[region + 1]]
        gain = moments.n * _mean_gain(samples, noise, surfaces, region, pixels, rivals, heirs)
        if gain < costs[region] or _is_edge_on(moments):
            heirs[region] = FREE


@kernel
def _mean_gain(
    samples: Samples,
    noise: Noise,
    surfaces: SurfaceTable,
    region: int,
    pixels: Indices,
    rivals: Indices,
    heirs: Indices,
) -> float:
    total = 0.0
    for pixel in pixels:
        point, elsewhere = sample_at(samples, pixel), _UNEXPLAINED
        for rival in rivals:
            if heirs[rival] != FREE:
                elsewhere = min(elsewhere, deviation(noise, surface_at(surfaces, rival), point))
        total += elsewhere - min(deviation(noise, surface_at(surfaces, region), point), _AT_HOME)
    return total / len(pixels)


@kernel
def _is_edge_on(moments: Moments) -> bool:
    x, y, _ = centroid(moments)
    return cosine(normal_of(fit_surface(moments)), Point(x, y, 1.0)) < _GRAZING
