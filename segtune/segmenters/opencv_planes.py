"""Planes by OpenCV's ``findPlanes``, which grows them from the flattest blocks of the image."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from segtune.sample import Labels
from segtune.segmenters.contract import stages

_METRES_PER_MILLIMETRE = 0.001


class Cloud(NamedTuple):
    offsets: NDArray[np.float32]
    """Metres from the centroid, NaN where nothing was measured."""
    centroid_depth: float


def centre(points: NDArray[np.float32]) -> Cloud:
    """OpenCV sums squares in single precision, which far from the origin drowns a plane's noise."""
    measured = np.isfinite(points).all(axis=2) & (points[..., 2] != 0)
    centroid = points[measured].mean(axis=0, dtype=np.float64) if measured.any() else np.zeros(3)
    offsets = ((points - centroid) * _METRES_PER_MILLIMETRE).astype(np.float32, order="C")
    offsets[~measured] = np.nan  # it would take zeros for a surface
    return Cloud(offsets, float(centroid[2]) * _METRES_PER_MILLIMETRE)


def find_planes(
    cloud: Cloud, tolerance: float, block_size: int, min_area: int, depth_noise: float
) -> Labels:
    # The sensor's error, a * depth^2, as a polynomial in the offset from the centroid.
    a, depth = depth_noise * _METRES_PER_MILLIMETRE, cloud.centroid_depth
    planes, _ = cv2.findPlanes(
        cloud.offsets,
        np.empty(0, dtype=np.float32),  # no normals
        block_size=block_size,
        min_size=min_area,
        threshold=tolerance * _METRES_PER_MILLIMETRE,
        sensor_error_a=a,
        sensor_error_b=2 * a * depth,
        sensor_error_c=a * depth**2,
    )
    return np.asarray(planes, dtype=np.uint8) + np.uint8(1)  # its 255, no plane, wraps round to 0


segment = stages(centre, find_planes, pure=True)
