"""UB for curved surfaces (Jiang 2000): a reimplementation from an outline, not the original.

Rows, columns and diagonals are split into quadratic pieces, whose ends give jump and crease edges.
Each area between edges is fitted with a plane, else a quadric; where the fit fails, its edges are
thickened until it falls apart. Leftover pixels then go to a neighbour whose surface they fit.

Beyond the outline, tori are fitted too, an area that stays whole is cut at a smooth join if two
surfaces suit it much better, and neighbours that meet smoothly on one surface are joined.
Distances are in *noises*: multiples of the depth noise, which is measured in each image.
"""

import math
from typing import NamedTuple

import numpy as np

from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.regions import relabelled
from segtune.segmenters.ub_curved.areas import Area, area_of
from segtune.segmenters.ub_curved.borders import join_neighbours, paint, spread, surfaces_of
from segtune.segmenters.ub_curved.cloud import Cloud, cloud_of
from segtune.segmenters.ub_curved.divide import Divider
from segtune.segmenters.ub_curved.edges import Edges, edge_strengths
from segtune.segmenters.ub_curved.patches import Judge, Patch


class Cores(NamedTuple):
    """The regions before their borders are settled."""

    cloud: Cloud
    areas: list[Area]
    patches: list[Patch]
    judge: Judge
    least_cosine: float


def find_edges(cloud: Cloud, split_tolerance: float) -> tuple[Cloud, Edges]:
    return cloud, edge_strengths(cloud, float(split_tolerance))


def find_cores(
    edged: tuple[Cloud, Edges],
    fit_tolerance: float,
    join_gain: float,
    crease_angle: float,
    min_area: int,
    jump_height: float,
) -> Cores:
    cloud, edges = edged
    least_cosine, judge = math.cos(math.radians(crease_angle)), Judge(fit_tolerance, join_gain)
    between_edges = area_of(
        (edges.jumps < jump_height) & (edges.cosines > least_cosine), cloud.width
    )
    found = list(Divider(cloud, judge, int(min_area)).divide(between_edges))
    areas, patches = [area for area, _ in found], [patch for _, patch in found]
    return Cores(cloud, areas, patches, judge, least_cosine)


def settle_borders(cores: Cores, grow_tolerance: float) -> Labels:
    cloud, areas, patches, judge, least_cosine = cores
    owners = np.zeros(len(cloud.pixels), np.int32)
    for label, area in enumerate(areas, start=1):
        paint(owners, area, label)
    surfaces = surfaces_of(patches, grow_tolerance)
    spread(cloud, owners, surfaces)
    labels = join_neighbours(cloud, owners, surfaces, patches, judge, least_cosine)
    return relabelled(owners, labels).reshape(cloud.height, cloud.width)


segment = stages(cloud_of, find_edges, find_cores, settle_borders, pure=True)
