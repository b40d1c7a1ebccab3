"""Growing planar regions from seeds, a whole segment at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    PLANE_FIELDS,
    Moments,
    PlaneTable,
    add_moments,
    fit_plane_along_sight,
    moments_at,
    store_plane,
)
from segtune.segmenters.regions import Indices
from segtune.segmenters.ub.graph import Graph
from segtune.segmenters.ub.seeds import Seeds, Triple, seed_moments
from segtune.segmenters.ub.split import misfit

_SLACK_AREA = 10_000
_REFIT_GROWTH = 1.1
_RETRY_GROWTH = 1.01  # Retrying after any growth at all could take quadratic time.
_USUAL_NEIGHBOURS = 6
_TAKEN = np.iinfo(np.uint32).max


class Limits(NamedTuple):
    grow_tolerance: float
    seed_length: int
    seed_overlap: float
    seed_gap: float
    grow_slack: float


class Regions(NamedTuple):
    """Numbered from 1. Entry 0 of the tables stands for no region."""

    owners: Indices
    """Each segment's region."""
    planes: PlaneTable
    areas: NDArray[np.int64]


@kernel
def grow_regions(graph: Graph, limits: Limits) -> Regions:
    """Grow a region from each seed that is still free when its turn comes."""
    triples, count = graph.seeds.triples, len(graph.segments.starts)
    owners = np.zeros(count, np.uint32)
    seen = np.zeros(count, np.uint32)  # the last region to queue each segment, or _TAKEN
    queue = np.empty(count + 1, np.uint32)
    planes = np.empty((count // 3 + 1, PLANE_FIELDS))
    areas = np.empty(count // 3 + 1, np.int64)
    planes[0], areas[0] = np.nan, 0
    region = 0
    for i in _good_seeds(graph.seeds, limits):
        seed = triples[i, 0], triples[i, 1], triples[i, 2]
        if owners[seed[0]] | owners[seed[1]] | owners[seed[2]] == 0:
            region += 1
            moments = _grow(graph, seed, limits, region, owners, seen, queue)
            store_plane(planes, region, fit_plane_along_sight(moments))
            areas[region] = moments.n
    return Regions(owners, planes[: region + 1].copy(), areas[: region + 1].copy())


@kernel
def _good_seeds(seeds: Seeds, limits: Limits) -> Indices:
    good, count = np.empty(len(seeds.triples), np.uint32), 0
    for i in range(len(good)):
        good[np.uint64(count)] = i
        count += (
            (seeds.lengths[i] >= limits.seed_length)
            & (seeds.overlaps[i] >= np.float32(limits.seed_overlap))
            & (seeds.gaps[i] <= limits.seed_gap)
            & (seeds.misfits[i] <= limits.grow_tolerance)
        )
    return good[:count]


@kernel
def _grow(
    graph: Graph,
    seed: Triple,
    limits: Limits,
    region: int,
    owners: Indices,
    seen: Indices,
    queue: Indices,
) -> Moments:
    """Add touching segments, breadth first, while their ends lie near the region's plane.

    The plane is refitted whenever the region has grown by a tenth. Refused segments are tried
    again for as long as a round adds a hundredth.
    """
    ends, table = graph.segments.ends, graph.segments.moments
    neighbours, offsets = graph.neighbours, graph.offsets
    moments, tail = seed_moments(table, seed), 0
    for i in seed:
        owners[i], seen[i] = region, _TAKEN
    for i in seed:
        tail = _queue_neighbours(neighbours, offsets, i, region, seen, queue, tail)
    retry_at = 0.0
    while tail and moments.n >= retry_at:
        retry_at, refit_at = moments.n * _RETRY_GROWTH, 0.0
        head = refused = 0
        while head < tail:
            if moments.n >= refit_at:
                plane, refit_at = fit_plane_along_sight(moments), moments.n * _REFIT_GROWTH
                tolerance = limits.grow_tolerance + limits.grow_slack * moments.n / _SLACK_AREA
            i, head = queue[np.uint64(head)], head + 1
            if misfit(plane, ends, i) <= tolerance:
                owners[i], seen[i] = region, _TAKEN
                moments = add_moments(moments, moments_at(table, i))
                tail = _queue_neighbours(neighbours, offsets, i, region, seen, queue, tail)
            else:
                queue[np.uint64(refused)], refused = i, refused + 1
        tail = refused
    return moments


@kernel
def _queue_neighbours(
    neighbours: Indices,
    offsets: Indices,
    i: int,
    region: int,
    seen: Indices,
    queue: Indices,
    tail: int,
) -> int:
    """Mispredicted branches would take most of the time here, so there are almost none.

    Neighbours go a fixed number at a time, the last one repeated. Each is written, and kept if new.
    """
    first, stop = np.int64(offsets[i]), np.int64(offsets[i + 1])
    while first < stop:
        for k in range(_USUAL_NEIGHBOURS):
            other = neighbours[np.uint64(min(first + k, stop - 1))]
            queue[np.uint64(tail)] = other
            tail += seen[other] < region
            seen[other] = max(seen[other], region)
        first += _USUAL_NEIGHBOURS
    return tail
