"""New regions among the free pixels: from the flattest square on, a cell at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.segmenters.geometry import (
    MOMENT_FIELDS,
    Moments,
    MomentTable,
    add_moments,
    no_moments,
    store_moments,
)
from segtune.segmenters.planes.noise import Noise, misfit
from segtune.segmenters.planes.scan import MARGIN, Scan, free_moments, owner_at
from segtune.segmenters.planes.surface import FREE, UNMEASURED, Indices, Regions, fit_surface

_SEED_TOLERANCE = 2.0  # standard deviations
_REFIT_GROWTH = 1.1


class Growth(NamedTuple):
    seed: int
    """The side of a seed, in pixels."""
    spacing: int
    """Between the seeds that are tried."""
    cell: int
    """The side of the squares that join."""
    fill: float
    """The least share of a seed or a cell that is measured and free."""
    tolerance: float
    """The largest misfit of a cell, in standard deviations."""
    least: int
    """Pixels that a region must reach."""


# Whole cells cannot leak along the line where the region's plane cuts another surface.
BROAD = Growth(seed=8, spacing=8, cell=4, fill=0.35, tolerance=2.0, least=128)
NARROW = Growth(seed=4, spacing=1, cell=1, fill=0.9, tolerance=3.0, least=25)


def grow(scan: Scan, noise: Noise, regions: Regions, growth: Growth) -> Regions:
    """Add regions. The result has the same ``owners``, and a longer table of moments."""
    corners, misfits = _find_seeds(scan, noise, regions.owners, growth)
    seeds = corners[np.argsort(misfits, kind="stable")]
    added = _grow_seeds(scan, noise, regions.owners, growth, seeds, len(regions.moments))
    return Regions(regions.owners, np.concatenate([regions.moments, added]))


@kernel
def _find_seeds(
    scan: Scan, noise: Noise, owners: Indices, growth: Growth
) -> tuple[Indices, NDArray[np.float32]]:
    samples, width, _ = scan
    most = len(owners) // growth.spacing**2
    corners, misfits = np.empty(most, np.int32), np.empty(most, np.float32)
    count = 0
    for row in range(MARGIN, len(owners) // width - MARGIN, growth.spacing):
        for column in range(MARGIN, width - MARGIN, growth.spacing):
            corner = row * width + column
            if not _may_be_free(owners, width, corner, growth.seed, growth.fill):
                continue
            seed = free_moments(samples, owners, width, corner, growth.seed, 1)
            if seed.n >= growth.fill * growth.seed**2:
                corners[count], misfits[count] = corner, misfit(noise, fit_surface(seed), seed)
                count += misfits[count] < _SEED_TOLERANCE
    return corners[:count], misfits[:count]


@kernel
def _grow_seeds(
    scan: Scan, noise: Noise, owners: Indices, growth: Growth, seeds: Indices, first_region: int
) -> MomentTable:
    samples, width, _ = scan
    added = np.empty((min(len(seeds), len(owners) // growth.least), MOMENT_FIELDS))
    cells = np.empty(len(owners) // growth.cell**2 + 1, np.int32)
    count = 0
    for corner in seeds:
        if not _may_be_free(owners, width, corner, growth.seed, growth.fill):
            continue
        seed = free_moments(samples, owners, width, corner, growth.seed, 1)
        if seed.n < growth.fill * growth.seed**2:
            continue
        region = first_region + count
        cells[0] = corner + (growth.seed // 2 - growth.cell) * (width + 1)
        moments, taken = _spread(scan, noise, owners, growth, seed, region, cells)
        if moments.n >= growth.least:
            store_moments(added, count, moments)
            count += 1
        else:
            for i in range(1, taken):
                _paint(owners, width, cells[i], growth.cell, region, FREE)
    return added[:count]


@kernel
def _spread(
    scan: Scan,
    noise: Noise,
    owners: Indices,
    growth: Growth,
    seed: Moments,
    region: int,
    cells: Indices,
) -> tuple[Moments, int]:
    """Take cells breadth first, starting round ``cells[0]``, and list them after it."""
    samples, width, _ = scan
    side = growth.cell
    surface, refit_at = fit_surface(seed), seed.n * _REFIT_GROWTH
    moments = no_moments()
    visited, taken = 0, 1
    while visited < taken:
        for step in (-side, side, -side * width, side * width):
            corner = cells[visited] + step
            if not _may_be_free(owners, width, corner, side, growth.fill):
                continue
            cell = free_moments(samples, owners, width, corner, side, 1)
            if cell.n >= growth.fill * side**2 and misfit(noise, surface, cell) < growth.tolerance:
                _paint(owners, width, corner, side, FREE, region)
                cells[taken] = corner
                taken += 1
                moments = add_moments(moments, cell)
                if moments.n >= refit_at:
                    surface, refit_at = fit_surface(moments), moments.n * _REFIT_GROWTH
        visited += 1
    return moments, taken


@inline_kernel
def _may_be_free(owners: Indices, width: int, corner: int, side: int, fill: float) -> bool:
    """A quick look at two corners, which rules out most squares. Sparse ones may lack both."""
    first, last = owner_at(owners, corner), owner_at(owners, corner + (side - 1) * (width + 1))
    return (first == FREE or (first == UNMEASURED and fill < 0.5)) and last <= FREE


@inline_kernel
def _paint(owners: Indices, width: int, corner: int, side: int, old: int, new: int) -> None:
    for row in range(side):
        for column in range(side):
            pixel = np.uint64(corner + row * width + column)
            if owners[pixel] == old:
                owners[pixel] = new
