"""Growing planar regions from seeds, a whole segment at a time."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.segmenters.geometry import (
    PLANE_FIELDS,
    Moments,
    Plane,
    PlaneTable,
    Points,
    add_moments,
    centroid,
    dot,
    fit_plane_along_sight,
    moments_at,
    no_moments,
    plane_distance,
    point_at,
    store_plane,
)
from segtune.segmenters.ub.graph import Graph
from segtune.segmenters.ub.split import Indices, Segments

_SLACK_AREA = 10_000
_REFIT_GROWTH = 1.1
_TAKEN = np.iinfo(np.uint32).max


class Limits(NamedTuple):
    tolerance: float
    slack: float
    seed_length: int
    seed_overlap: float
    seed_gap: float


@kernel
def grow_regions(graph: Graph, limits: Limits) -> tuple[Indices, PlaneTable, NDArray[np.int64]]:
    """Each segment's region (0 for none), and each region's plane and area."""
    segments, triples, width = graph.segments, graph.triples, graph.points.shape[1]
    count = len(segments.starts)
    owners = np.zeros(count, np.uint32)
    seen = np.zeros(count, np.uint32)
    queue = np.empty(count + 1, np.uint32)
    refused = np.empty(count + 1, np.uint32)
    planes = np.empty((count // 3 + 1, PLANE_FIELDS))
    areas = np.empty(count // 3 + 1, np.int64)
    planes[0], areas[0] = np.nan, 0
    region = 0
    for i in range(len(triples)):
        seed = triples[i, 0], triples[i, 1], triples[i, 2]
        if owners[seed[0]] | owners[seed[1]] | owners[seed[2]]:
            continue
        if _is_seed(segments, seed, width, limits):
            region += 1
            moments = _grow(graph, seed, region, limits, owners, seen, queue, refused)
            store_plane(planes, region, fit_plane_along_sight(moments))
            areas[region] = moments.n
    return owners, planes[: region + 1].copy(), areas[: region + 1].copy()


@inline_kernel
def _is_seed(segments: Segments, seed, width: int, limits: Limits) -> bool:
    starts, stops = segments.starts, segments.stops
    for i in seed:
        if stops[i] - starts[i] < limits.seed_length or segments.gaps[i] > limits.seed_gap:
            return False
    for a, b in ((seed[0], seed[1]), (seed[1], seed[2])):
        shared = min(stops[a] + width, stops[b] + 0) - max(starts[a] + width, starts[b] + 0)
        if shared < limits.seed_overlap * max(stops[a] - starts[a], stops[b] - starts[b]):
            return False
    moments = _moments_of(segments.moments, seed)
    plane, mean = fit_plane_along_sight(moments), centroid(moments)
    tolerance = limits.tolerance * plane.offset / math.sqrt(dot(mean, mean))
    for i in seed:
        if not _fits(plane, segments.ends, i, tolerance):
            return False
    return True


@kernel
def _moments_of(table, seed) -> Moments:
    moments = no_moments()
    for i in seed:
        moments = add_moments(moments, moments_at(table, i))
    return moments


@kernel
def _fits(plane: Plane, ends: Points, i: int, tolerance: float) -> bool:
    first, last = point_at(ends, i, 0), point_at(ends, i, 1)
    return max(plane_distance(plane, first), plane_distance(plane, last)) <= tolerance


@kernel
def _grow(graph, seed, region, limits, owners, seen, queue, refused) -> Moments:
    ends, table = graph.segments.ends, graph.segments.moments
    neighbours, offsets = graph.neighbours, graph.offsets
    moments = _moments_of(table, seed)
    tail = 0
    for i in seed:
        owners[i], seen[i] = region, _TAKEN
    for i in seed:
        tail = _queue_neighbours(neighbours, offsets, i, region, seen, queue, tail)
    while True:
        before = moments.n
        head = waiting = 0
        refit_at = 0.0
        while head < tail:
            if moments.n >= refit_at:
                plane = fit_plane_along_sight(moments)
                tolerance = limits.tolerance + limits.slack * moments.n / _SLACK_AREA
                refit_at = moments.n * _REFIT_GROWTH
            i = queue[np.uint64(head)]
            head += 1
            if _fits(plane, ends, i, tolerance):
                owners[i], seen[i] = region, _TAKEN
                moments = add_moments(moments, moments_at(table, i))
                tail = _queue_neighbours(neighbours, offsets, i, region, seen, queue, tail)
            else:
                queue[np.uint64(waiting)] = i
                waiting += 1
        tail = waiting
        if moments.n <= before * 1.01:
            return moments


@kernel
def _queue_neighbours(neighbours, offsets, i, region, seen, queue, tail) -> int:
    for k in range(offsets[i], offsets[i + 1]):
        other = neighbours[k]
        queue[np.uint64(tail)] = other
        tail += seen[other] < region
        seen[other] = max(seen[other], region)
    return tail
