"""The smoothed points, each with the noise to expect of it."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Index, Point, as_points, median_filtered

Pixels: TypeAlias = NDArray[np.float32]
"""``(count, 4)``: x, y, z and the noise, in millimetres."""
Z, NOISE = 2, 3

_LEAST_NOISE = 0.1  # mm
_STRIDE = 4  # pixels; a range camera's errors are alike over fewer


class Cloud(NamedTuple):
    pixels: Pixels
    """In reading order; the noise is the depth's standard deviation, here called one *noise*."""
    height: int
    width: int


def cloud_of(points: NDArray[Any]) -> Cloud:
    points = as_points(points)
    pixels = np.dstack([median_filtered(points), _noise(points[..., Z])])
    return Cloud(pixels.reshape(-1, 4), *points.shape[:2])


def _noise(depth: NDArray[np.float32]) -> NDArray[np.float32]:
    """The depth's standard deviation, taken to grow with its square as in all triangulation."""
    grid = depth[::_STRIDE, ::_STRIDE]
    bends = np.abs(grid[:-2, :-2] - 2 * grid[1:-1, 1:-1] + grid[2:, 2:])
    known = np.isfinite(bends)
    if not known.any():
        return np.full_like(depth, _LEAST_NOISE)
    typical = max(float(np.median(np.abs(grid[1:-1, 1:-1][known]))), 1.0)
    growth = np.square(np.clip(np.abs(depth) / typical, 0.7, 4))
    bends = np.sort((bends / growth[::_STRIDE, ::_STRIDE][1:-1, 1:-1])[known])
    # The largest quarter holds the edges. Of Gaussian noise, the rest average 1.26 deviations.
    level = float(bends[: len(bends) - len(bends) // 4].mean(dtype=np.float64)) / 1.26
    return np.asarray(max(level, _LEAST_NOISE) * growth, np.float32)


@kernel
def point_of(pixels: Pixels, i: Index) -> Point:
    return Point(np.float64(pixels[i, 0]), np.float64(pixels[i, 1]), np.float64(pixels[i, 2]))
