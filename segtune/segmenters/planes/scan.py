"""The image in the layout that every step reads."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.segmenters.geometry import Moments, Point, Points, add_point, no_moments
from segtune.segmenters.planes.surface import FREE, UNMEASURED, Indices
from segtune.segmenters.planes.viewpoint import camera_view

Samples: TypeAlias = NDArray[np.float32]

MARGIN = 8
"""Unmeasured pixels on every side, so that no step needs to test for the image's edge."""


class Scan(NamedTuple):
    samples: Samples
    """``(pixels, 3)``: ``X / Z``, ``Y / Z`` and ``1 / Z``, row after row, with the margin."""
    width: int
    """With the margin: the step from a pixel to the one below."""
    pitch: tuple[float, float]
    """The size of a pixel in the first two coordinates."""

    def cropped(self, owners: Indices) -> Indices:
        return owners.reshape(-1, self.width)[MARGIN:-MARGIN, MARGIN:-MARGIN]


def scan_of(points: Points) -> tuple[Scan, Indices]:
    """The scan, and for each of its pixels ``FREE`` or ``UNMEASURED``."""
    if points.ndim != 3 or points.shape[2] != 3:
        raise ValueError(f"points must have the shape (height, width, 3), not {points.shape}")
    view = camera_view(points)
    cloud = np.ascontiguousarray(view.points, dtype=np.float32).view()
    cloud.flags.writeable = False  # One array type, so one compilation.
    height, width = (side + 2 * MARGIN for side in points.shape[:2])
    samples = np.zeros((height * width, 3), dtype=np.float32)
    owners = np.full(height * width, UNMEASURED, dtype=np.int32)
    _project(cloud, samples, owners, width)
    return Scan(samples, width, view.pitch), owners


@kernel
def _project(points: Points, samples: Samples, owners: Indices, width: int) -> None:
    for row in range(points.shape[0]):
        for column in range(points.shape[1]):
            inverse = np.float32(1) / points[row, column, 2]
            x, y = points[row, column, 0] * inverse, points[row, column, 1] * inverse
            if inverse > 0 and math.isfinite(x + y):
                pixel = np.uint64((row + MARGIN) * width + column + MARGIN)
                samples[pixel, 0], samples[pixel, 1], samples[pixel, 2] = x, y, inverse
                owners[pixel] = FREE


@kernel
def sample_at(samples: Samples, pixel: int) -> Point:
    i = np.uint64(pixel)  # Unsigned, to spare the test for a negative index.
    return Point(np.float64(samples[i, 0]), np.float64(samples[i, 1]), np.float64(samples[i, 2]))


@kernel
def owner_at(owners: Indices, pixel: int) -> int:
    owner: int = owners[np.uint64(pixel)]
    return owner


@inline_kernel
def free_moments(
    samples: Samples, owners: Indices, width: int, corner: int, side: int, stride: int
) -> Moments:
    """Of the free pixels in a square of ``side`` by ``side``, taken ``stride`` apart."""
    moments = no_moments()
    for row in range(side):
        for column in range(side):
            pixel = corner + (row * width + column) * stride
            if owner_at(owners, pixel) == FREE:
                moments = add_point(moments, sample_at(samples, pixel))
    return moments
