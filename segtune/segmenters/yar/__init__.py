"""Planar regions by pixel-wise growing, after the USF segmenter of Hoover et al. (1996).

A reimplementation from an outline, not the original. A plane is fitted round every pixel, and
regions grow from the pixels where it fits best.
"""

import math

from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.geometry import Points, smooth
from segtune.segmenters.regions import painted
from segtune.segmenters.yar.grow import Limits, grow_regions
from segtune.segmenters.yar.windows import Surface, local_planes

__all__ = ["segment"]


def fit_windows(points: Points, window: int) -> Surface:
    return local_planes(points, max(int(window), 3))


def group_pixels(
    surface: Surface, angle: float, plane_distance: float, point_distance: float, min_area: int
) -> Labels:
    cosine = math.cos(math.radians(angle))
    limits = Limits(cosine, float(plane_distance), float(point_distance), int(min_area))
    return painted(*grow_regions(surface, limits), surface.points.shape[:2])


segment = stages(smooth, fit_windows, group_pixels, pure=True)
