"""Settling the borders of regions, pixel by pixel.

Work follows the length of the borders, not the area of the image.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.sample import Labels
from segtune.segmenters.geometry import (
    Index,
    PlaneTable,
    Points,
    plane_at,
    plane_distance,
    point_at,
)
from segtune.segmenters.regions import Indices, four_neighbours
from segtune.segmenters.ub.graph import Graph
from segtune.segmenters.ub.split import shared_pixels

Claims: TypeAlias = Indices
"""``(claims, 2)``: a pixel of the flattened image, and a neighbouring region that wants it."""

# Pixels that a border may move. Unbounded, a plane would creep along every surface that it cuts.
_REACH = 8


@kernel
def border_claims(graph: Graph, owners: Indices) -> Claims:
    """Wherever segments of different regions touch, each side claims the other's pixels."""
    starts, stops, width = graph.segments.starts, graph.segments.stops, graph.points.shape[1]
    links = graph.links
    borders, count, length = np.empty(len(links), np.uint32), 0, 0
    for link in range(len(links)):
        borders[np.uint64(count)] = link
        count += owners[links[link, 0]] != owners[links[link, 1]]
    for link in borders[:count]:
        start, stop = shared_pixels(starts, stops, links[link, 0], links[link, 1], width)
        length += max(stop - start, 1)

    claims, made = np.empty((2 * length + 1, 2), np.uint32), 0
    for link in borders[:count]:
        a, b = links[link, 0], links[link, 1]
        (start, stop), step = shared_pixels(starts, stops, a, b, width), width
        if start >= stop:  # side by side
            start, stop, step = starts[b], starts[b] + 1, 1
        for pixel in range(start, stop):
            made = _claim(claims, made, pixel, owners[a], owners[a] != 0)
            made = _claim(claims, made, pixel - step, owners[b], owners[b] != 0)
    return claims[:made]


@kernel
def settle_claims(
    claims: Claims,
    points: Points,
    planes: PlaneTable,
    tolerance: float,
    labels: Labels,
    areas: NDArray[np.int64],
) -> None:
    """Give each claimed pixel to the plane that it fits best, updating ``labels`` and ``areas``.

    A pixel of no region must fit within ``tolerance``. The winner goes on to claim its neighbours.
    """
    width, size = points.shape[1], len(labels)
    flat = points.reshape(size, 1, 3)
    for _ in range(_REACH):
        following, made = np.empty((4 * len(claims) + 1, 2), np.uint32), 0
        for k in range(len(claims)):
            pixel, region = claims[k, 0], claims[k, 1]
            point, holder = point_at(flat, pixel, 0), labels[pixel]
            bar = plane_distance(plane_at(planes, holder), point) if holder else tolerance
            if plane_distance(plane_at(planes, region), point) < bar:
                labels[pixel] = region
                areas[region] += 1
                areas[holder] -= 1
                for other in four_neighbours(pixel, width, size):
                    made = _claim(following, made, other, region, labels[other] != region)
        claims = following[:made]


@kernel
def _claim(claims: Claims, made: int, pixel: Index, region: int, wanted: bool) -> int:
    # Written always and kept if wanted: no branch to mispredict.
    claims[np.uint64(made), 0], claims[np.uint64(made), 1] = pixel, region
    return made + wanted
