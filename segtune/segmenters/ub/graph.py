"""Which segments touch, and which could seed a region: all that later settings can share."""

from typing import NamedTuple

import numpy as np

from segtune.compiled import kernel
from segtune.segmenters.geometry import Points
from segtune.segmenters.regions import Indices
from segtune.segmenters.ub.seeds import Seeds, candidate_seeds
from segtune.segmenters.ub.split import Segments


class Graph(NamedTuple):
    points: Points
    segments: Segments
    links: Indices
    """``(links, 2)``: segments that touch, the earlier one first."""
    neighbours: Indices
    """Segment ``i`` touches ``neighbours[offsets[i] : offsets[i + 1]]``."""
    offsets: Indices
    seeds: Seeds


def graph_of(points: Points, segments: Segments) -> Graph:
    width = points.shape[1]
    links = _links(segments.starts, segments.stops, width)
    neighbours, offsets = _neighbour_lists(links, len(segments.starts))
    return Graph(points, segments, links, neighbours, offsets, candidate_seeds(segments, width))


@kernel
def _links(starts: Indices, stops: Indices, width: int) -> Indices:
    links = np.empty((3 * len(starts), 2), np.uint32)
    count = first_below = 0
    for i in range(len(starts)):
        if i + 1 < len(starts) and stops[i] == starts[i + 1] and stops[i] % width:
            links[count, 0], links[count, 1] = i, i + 1
            count += 1
        while first_below < len(starts) and stops[first_below] <= starts[i] + width:
            first_below += 1
        below = first_below
        while below < len(starts) and starts[below] < stops[i] + width:
            links[count, 0], links[count, 1] = i, below
            count, below = count + 1, below + 1
    return links[:count].copy()


@kernel
def _neighbour_lists(links: Indices, segments: int) -> tuple[Indices, Indices]:
    offsets = np.zeros(segments + 1, np.uint32)
    for link in range(len(links)):
        offsets[links[link, 0]] += 1
        offsets[links[link, 1]] += 1
    for i in range(segments):
        offsets[i + 1] += offsets[i]
    neighbours = np.empty(2 * len(links), np.uint32)
    for link in range(len(links) - 1, -1, -1):  # Each list fills from its end to its offset.
        for side in range(2):
            offsets[links[link, side]] -= 1
            neighbours[offsets[links[link, side]]] = links[link, 1 - side]
    return neighbours, offsets
