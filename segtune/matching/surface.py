"""What a match surface says: where its peak is, and how far that peak can be trusted."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

_SHOULDER = 5  # Pixels. A local maximum nearer than this to the peak is a ripple on it.


class Features(NamedTuple):
    """All but the height count from the surface's mean and have no unit, so any score suits."""

    height: float
    second_peak: float
    """Its rise over that of the first."""
    sharpness: float
    """The share of the peak's rise that its 5x5 neighbourhood lacks."""
    z_score: float


class Peak(NamedTuple):
    position: tuple[float, float]
    """Row and column, or NaN."""
    features: Features | None
    """None when the matcher gave only a position."""


# The first of many equal scores would be right only by luck, so a flat surface finds nothing.
_NO_PEAK = Peak((math.nan, math.nan), Features(0.0, 1.0, 0.0, 0.0))


def find_peak(answer: NDArray[np.float32] | None) -> Peak:
    """Read a matcher's answer. On a surface, a score that is not finite counts as the worst."""
    if answer is None or not (is_finite := np.isfinite(answer)).any():
        return _NO_PEAK
    if answer.ndim == 1:
        row, column = answer.tolist()
        return Peak((row, column), None) if is_finite.all() else _NO_PEAK
    return _peak_of(np.where(is_finite, answer, answer[is_finite].min()))


def _peak_of(surface: NDArray[np.float32]) -> Peak:
    lowest, height, _, (column, row) = cv2.minMaxLoc(surface)
    values = surface.astype(np.float64)
    mean = values.mean()
    rise = height - mean
    if lowest == height or rise <= 0:
        return _NO_PEAK
    is_rival = surface == cv2.dilate(surface, np.ones((3, 3), np.uint8))
    is_rival[_around(row, column, _SHOULDER)] = False
    features = Features(
        height=height,
        second_peak=(values[is_rival].max(initial=mean) - mean) / rise,
        sharpness=(height - values[_around(row, column, 2)].mean()) / rise,
        z_score=rise / values.std(),
    )
    return Peak((row, column), features)


def _around(row: int, column: int, reach: int) -> tuple[slice, slice]:
    rows, columns = (slice(max(0, centre - reach), centre + reach + 1) for centre in (row, column))
    return rows, columns
