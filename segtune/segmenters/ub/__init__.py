"""Planar regions by scan-line grouping, after Jiang and Bunke (1994).

A reimplementation from an outline, not the original. Rows are cut into straight segments, and
regions grow from three that fit one plane, a whole segment at a time. Most of the time goes into
the first two stages, which settings share.
"""

from typing import NamedTuple

import numpy as np

from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.geometry import Points, smooth
from segtune.segmenters.regions import number_large_regions, painted, relabelled
from segtune.segmenters.ub.borders import border_claims, settle_claims
from segtune.segmenters.ub.graph import Graph, graph_of
from segtune.segmenters.ub.grow import Limits, Regions, grow_regions
from segtune.segmenters.ub.split import straight_segments

__all__ = ["segment"]


class Grown(NamedTuple):
    graph: Graph
    regions: Regions
    tolerance: float


def split_rows(points: Points, split_tolerance: float) -> Graph:
    return graph_of(points, straight_segments(points, float(split_tolerance)))


def group_segments(
    graph: Graph,
    grow_tolerance: float,
    seed_length: int,
    seed_overlap: float,
    seed_gap: float,
    grow_slack: float,
) -> Grown:
    tolerance = float(grow_tolerance)  # Each mix of int and float would be compiled anew.
    limits = Limits(
        tolerance, int(seed_length), float(seed_overlap), float(seed_gap), float(grow_slack)
    )
    return Grown(graph, grow_regions(graph, limits), tolerance)


def label_pixels(grown: Grown, min_area: int) -> Labels:
    """Small regions go first, so that their pixels can join a neighbour as the borders settle."""
    graph, regions, tolerance = grown
    numbers = number_large_regions(regions.areas, min_area)
    kept = np.append(0, numbers.nonzero())
    planes, areas = regions.planes[kept], regions.areas[kept]
    owners = relabelled(regions.owners, numbers.astype(np.uint32))

    labels = painted(graph.segments.starts, graph.segments.stops, owners, graph.points.shape[:2])
    claims = border_claims(graph, owners)
    settle_claims(claims, graph.points, planes, tolerance, labels.ravel(), areas)
    if (areas[1:] < min_area).any():
        return relabelled(labels, number_large_regions(areas, min_area))
    return labels


segment = stages(smooth, split_rows, group_segments, label_pixels, pure=True)
