"""Growing planar regions from seeds, a whole segment at a time."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import (
    PLANE_FIELDS,
    Moments,
    MomentTable,
    Plane,
    PlaneTable,
    Points,
    add_moments,
    centroid,
    dot,
    fit_plane_along_sight,
    moments_at,
    plane_distance,
    point_at,
    store_plane,
)
from segtune.segmenters.ub.graph import Graph, shared_pixels
from segtune.segmenters.ub.split import Indices, Segments

Triple: TypeAlias = tuple[int, int, int]

_SLACK_AREA = 10_000
_REFIT_GROWTH = 1.1
_RETRY_GROWTH = 1.01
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
    triples, width, count = graph.triples, graph.points.shape[1], len(graph.segments.starts)
    owners = np.zeros(count, np.uint32)
    seen = np.zeros(count, np.uint32)  # the last region to queue each segment, or _TAKEN
    queue = np.empty(count + 1, np.uint32)
    planes = np.empty((count // 3 + 1, PLANE_FIELDS))
    areas = np.empty(count // 3 + 1, np.int64)
    planes[0], areas[0] = np.nan, 0
    region = 0
    for i in range(len(triples)):
        seed = triples[i, 0], triples[i, 1], triples[i, 2]
        if owners[seed[0]] | owners[seed[1]] | owners[seed[2]]:
            continue
        if _is_seed(graph.segments, seed, width, limits):
            region += 1
            moments = _grow(graph, seed, limits, region, owners, seen, queue)
            store_plane(planes, region, fit_plane_along_sight(moments))
            areas[region] = moments.n
    return Regions(owners, planes[: region + 1].copy(), areas[: region + 1].copy())


@kernel
def _is_seed(segments: Segments, seed: Triple, width: int, limits: Limits) -> bool:
    starts, stops = segments.starts, segments.stops
    for i in seed:
        if stops[i] - starts[i] < limits.seed_length or segments.gaps[i] > limits.seed_gap:
            return False
    for a, b in ((seed[0], seed[1]), (seed[1], seed[2])):
        start, stop = shared_pixels(starts, stops, a, b, width)
        if stop - start < limits.seed_overlap * max(stops[a] - starts[a], stops[b] - starts[b]):
            return False
    moments = _moments_of(segments.moments, seed)
    plane, mean = fit_plane_along_sight(moments), centroid(moments)
    # Measured along the line of sight, or rows on both sides of a jump would fit an edge-on plane.
    tolerance = limits.grow_tolerance * plane.offset / math.sqrt(dot(mean, mean))
    a, b, c = seed
    ends = segments.ends
    return (
        max(_misfit(plane, ends, a), _misfit(plane, ends, b), _misfit(plane, ends, c)) <= tolerance
    )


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
    again as long as it keeps growing.
    """
    ends, table = graph.segments.ends, graph.segments.moments
    neighbours, offsets = graph.neighbours, graph.offsets
    moments, tail = _moments_of(table, seed), 0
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
            if _misfit(plane, ends, i) <= tolerance:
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
    for k in range(offsets[i], offsets[i + 1]):
        other = neighbours[k]
        queue[np.uint64(tail)] = other  # Written always and kept if new: no branch to mispredict.
        tail += seen[other] < region
        seen[other] = max(seen[other], region)
    return tail


@kernel
def _moments_of(table: MomentTable, seed: Triple) -> Moments:
    a, b, c = seed
    return add_moments(
        add_moments(moments_at(table, a), moments_at(table, b)), moments_at(table, c)
    )


@kernel
def _misfit(plane: Plane, ends: Points, i: int) -> float:
    first, last = point_at(ends, i, 0), point_at(ends, i, 1)
    return max(plane_distance(plane, first), plane_distance(plane, last))
