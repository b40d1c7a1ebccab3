"""Which segments touch, and which could seed a region: all that later settings can share."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Points
from segtune.segmenters.ub.split import Indices, Segments


class Graph(NamedTuple):
    points: Points
    segments: Segments
    links: Indices
    """``(links, 2)``: segments that touch, the earlier one first."""
    neighbours: Indices
    """Segment ``i`` touches ``neighbours[offsets[i] : offsets[i + 1]]``."""
    offsets: Indices
    triples: Indices
    """``(triples, 3)``: segments on consecutive rows that share a column, longest first."""


def graph_of(points: Points, segments: Segments) -> Graph:
    starts, stops, width = segments.starts, segments.stops, points.shape[1]
    links = _links(starts, stops, width)
    triples, lengths = _triples(starts, stops, width)
    longest_first = triples.take(np.argsort(-lengths, kind="stable"), axis=0)
    return Graph(points, segments, links, *_neighbour_lists(links, len(starts)), longest_first)


@kernel
def shared_pixels(starts: Indices, stops: Indices, a: int, b: int, width: int) -> tuple[int, int]:
    """The start and stop of the pixels of segment ``b`` that lie just below segment ``a``."""
    return max(starts[a] + width, starts[b]), min(stops[a] + width, stops[b])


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


@kernel
def _triples(starts: Indices, stops: Indices, width: int) -> tuple[Indices, NDArray[np.int32]]:
    """Sweep three rows at once, always stepping past the segment that stops first."""
    triples = np.empty((3 * len(starts), 3), np.uint32)
    lengths = np.empty(3 * len(starts), np.int32)
    count = a = b = c = 0
    while max(a, b, c) < len(starts):
        # All three are moved down to the lowest one's row.
        start = max(starts[a] + 2 * width, starts[b] + width, starts[c])
        stop = min(stops[a] + 2 * width, stops[b] + width, stops[c])
        sizes = stops[a] - starts[a], stops[b] - starts[b], stops[c] - starts[c]
        if start < stop and min(sizes) > 1:
            triples[count, 0], triples[count, 1], triples[count, 2] = a, b, c
            lengths[count] = sizes[0] + sizes[1] + sizes[2]
            count += 1
        a += stops[a] + 2 * width == stop
        b += stops[b] + width == stop
        c += stops[c] == stop
    return triples[:count], lengths[:count]
