"""The UB range segmenter of Jiang and Bunke (1994): a reimplementation from an outline."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.geometry import PlaneTable, Points, as_points, median_filtered
from segtune.segmenters.regions import number_large_regions
from segtune.segmenters.ub.borders import first_claims, paint, settle
from segtune.segmenters.ub.graph import Graph, graph_of
from segtune.segmenters.ub.grow import Limits, grow_regions
from segtune.segmenters.ub.split import Indices, straight_segments


class Grown(NamedTuple):
    graph: Graph
    owners: Indices
    planes: PlaneTable
    areas: NDArray[np.int64]
    tolerance: float


def smooth(points: NDArray[Any]) -> Points:
    return median_filtered(as_points(points))


def split(points: Points, split_tolerance: float) -> Graph:
    return graph_of(points, straight_segments(points, float(split_tolerance)))


def grow(graph, grow_tolerance, seed_length, seed_overlap, seed_gap, grow_slack) -> Grown:
    limits = Limits(
        float(grow_tolerance),
        float(grow_slack),
        int(seed_length),
        float(seed_overlap),
        float(seed_gap),
    )
    return Grown(graph, *grow_regions(graph, limits), limits.tolerance)


REACH, STEAL = 8, 8


def finish(grown: Grown, min_area: int) -> Labels:
    graph = grown.graph
    numbers = number_large_regions(grown.areas, min_area)
    planes = np.concatenate([grown.planes[:1], grown.planes[numbers > 0]])
    labels = paint(graph, grown.owners, numbers)
    global N
    N = settle(
        graph.points,
        labels,
        planes,
        first_claims(graph, grown.owners, numbers),
        grown.tolerance,
        REACH,
        STEAL,
    )
    return labels.reshape(graph.points.shape[:2])


segment = stages(smooth, split, grow, finish, pure=True)
