"""Planar regions of a range image, with tolerances that follow the image's own noise.

>>> from segtune.sample import Camera
>>> depth = np.full((40, 60), 1000, dtype=np.float32)
>>> depth[:, 30:] = 900
>>> labels = segment(Camera(500, 500, 30, 20).back_project(depth))
>>> np.bincount(labels.ravel()).tolist()
[0, 1200, 1200]
"""

from typing import NamedTuple

import numpy as np

from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.geometry import Points
from segtune.segmenters.planes.borders import straighten_borders
from segtune.segmenters.planes.curves import drop_curved
from segtune.segmenters.planes.grow import BROAD, NARROW, grow
from segtune.segmenters.planes.layout import find_edges
from segtune.segmenters.planes.merge import merge_coplanar
from segtune.segmenters.planes.noise import Noise, measure_noise
from segtune.segmenters.planes.prune import drop_needless
from segtune.segmenters.planes.scan import Scan, scan_of
from segtune.segmenters.planes.settle import settle
from segtune.segmenters.planes.surface import Regions, no_regions
from segtune.segmenters.regions import number_large_regions, relabelled

__all__ = ["segment"]


class Draft(NamedTuple):
    scan: Scan
    noise: Noise
    regions: Regions


def measure(points: Points) -> Draft:
    scan, owners = scan_of(points)
    return Draft(scan, measure_noise(scan, owners), no_regions(owners))


def propose(measured: Draft, noise_scale: float = 1.0) -> Draft:
    """Broad faces first, then narrow ones among the pixels left. Some will prove needless."""
    scan, noise, regions = measured.scan, measured.noise.times(noise_scale), measured.regions.copy()
    regions = grow(scan, noise, regions, BROAD)
    settle(scan, noise, regions, find_edges(regions, scan.width), close_holes=False)
    return Draft(scan, noise, grow(scan, noise, regions, NARROW))


def select(
    proposed: Draft, border_cost: float = 6.0, merge_angle: float = 12.0, min_area: int = 40
) -> Labels:
    """Keep the regions that earn their place, and finish their borders."""
    scan, noise, regions = proposed.scan, proposed.noise, proposed.regions.copy()
    edges = find_edges(regions, scan.width)
    merge_coplanar(scan, noise, regions, edges, merge_angle)
    drop_needless(scan, noise, regions, edges, border_cost, min_area)
    settle(scan, noise, regions, edges, close_holes=False)
    # Again, on planes fitted to the pixels that the first pass moved.
    settle(scan, noise, regions, find_edges(regions, scan.width), close_holes=True)
    straighten_borders(scan, noise, regions, find_edges(regions, scan.width))
    edges = find_edges(regions, scan.width)
    merge_coplanar(scan, noise, regions, edges, merge_angle)  # Some meet only now.
    drop_curved(scan, regions, edges)
    numbers = number_large_regions(regions.areas, min_area)
    return relabelled(np.maximum(scan.cropped(regions.owners), 0), numbers)


segment = stages(measure, propose, select, pure=True)
