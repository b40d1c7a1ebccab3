"""The sensor's noise, measured in the image itself. It is the unit of every tolerance."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Moments, Point
from segtune.segmenters.planes.scan import MARGIN, Scan, free_moments
from segtune.segmenters.planes.surface import (
    FREE,
    Indices,
    Surface,
    fit_surface,
    mean_square,
    residual,
)

_WINDOWS = 300  # Few and so large, for the errors of stereo sensors come in broad waves.
_WINDOW_SAMPLES = 8  # a side
_FLAT_SHARE = 0.2  # At least this share of the windows is taken to hold one plane.
_TO_TYPICAL = 1.12  # From the error at that share to the median, where all the windows are flat.
_MOST_WAVINESS = 10.0  # The most that such waves multiply the error of a small window by.
_JITTER = 0.33  # pixels: the error across the ray, which shows as depth on steep planes
_LEAST_NOISE = 1e-5  # of the depth; well above the rounding of float32
_MOST_NOISE = 0.03  # Beyond this the points are a scatter, and no rough plane.
_LEVEL_STRIDE = 61  # A prime, so as not to keep to a few columns.
# Depths on few levels, far apart, are the scene's own steps and not the sensor's.
_FEW_LEVELS = 16
_FAR_APART = 0.002  # of the depth


class Noise(NamedTuple):
    """Standard deviations. That of the inverse depth is a polynomial in it."""

    constant: float
    """For triangulation, whose error grows with the square of the depth."""
    linear: float
    quadratic: float
    """For an error that is the same at every depth."""
    across: float
    down: float

    def times(self, scale: float) -> "Noise":
        return Noise(*(float(scale * term) for term in self))


@kernel
def variance(noise: Noise, surface: Surface, z: float) -> float:
    """The mean squared residual that noise alone gives on this surface."""
    along_ray = noise.constant + z * (noise.linear + z * noise.quadratic)
    return along_ray**2 + (noise.across * surface.across) ** 2 + (noise.down * surface.down) ** 2


@kernel
def misfit(noise: Noise, surface: Surface, moments: Moments) -> float:
    """The root mean square residual of a set of points, in standard deviations."""
    return math.sqrt(
        mean_square(surface, moments) / variance(noise, surface, moments.z / moments.n)
    )


@kernel
def deviation(noise: Noise, surface: Surface, point: Point) -> float:
    """The size of a point's residual, in standard deviations."""
    return abs(residual(surface, point)) / math.sqrt(variance(noise, surface, point.z))


def measure_noise(scan: Scan, owners: Indices) -> Noise:
    """From the residuals of planes fitted to windows all over the image."""
    side = math.sqrt(np.count_nonzero(owners == FREE) / _WINDOWS)
    stride, floor = max(1, round(side / _WINDOW_SAMPLES)), _rounding_error(scan)
    spacing = stride * _WINDOW_SAMPLES
    broad, fine = (_window_errors(scan, owners, spacing, each) for each in (stride, 1))
    terms, typical = _power_law(broad, floor)
    fine_terms, fine_typical = _power_law(fine, floor)
    if typical > _MOST_WAVINESS * fine_typical:  # The broad windows lie across the scene's edges.
        terms = fine_terms
    return Noise(*terms, _JITTER * scan.pitch[0], _JITTER * scan.pitch[1])


def _power_law(
    windows: NDArray[np.float64], floor: float
) -> tuple[tuple[float, float, float], float]:
    """The one term that best follows the flat windows' errors, and their share of the depth."""
    if not len(windows):
        return (0.0, floor, 0.0), floor
    z, errors = windows.T
    scaled = np.clip(errors, floor * z, _MOST_NOISE * z) / z ** np.arange(3)[:, None]
    scales = np.sort(scaled)[:, int(_FLAT_SHARE * len(z))]
    excess = np.log(scaled / scales[:, None])
    quantile_losses = (excess * (_FLAT_SHARE - (excess < 0))).sum(axis=1)
    is_best = np.arange(3) == quantile_losses.argmin()
    constant, linear, quadratic = _TO_TYPICAL * scales * is_best
    return (constant, linear, quadratic), scales[1]


def _rounding_error(scan: Scan) -> float:
    """As a share of the depth. A wall that faces the sensor can hide it in one depth level."""
    levels = np.unique(scan.samples[::_LEVEL_STRIDE, 2])[1:]  # The margin's zero comes first.
    step = float(np.median(np.diff(levels) / levels[1:])) if len(levels) > 1 else 0.0
    if len(levels) < _FEW_LEVELS and step > _FAR_APART:
        return _LEAST_NOISE
    return max(_LEAST_NOISE, step / math.sqrt(12))


@kernel
def _window_errors(scan: Scan, owners: Indices, spacing: int, stride: int) -> NDArray[np.float64]:
    """The mean inverse depth and the standard error of each window that is well measured."""
    samples, width, _ = scan
    height = len(owners) // width
    windows = np.empty(((height // spacing) * (width // spacing), 2))
    count = 0
    for row in range(MARGIN, height - spacing, spacing):
        for column in range(MARGIN, width - spacing, spacing):
            corner = row * width + column
            window = free_moments(samples, owners, width, corner, _WINDOW_SAMPLES, stride)
            if window.n >= _WINDOW_SAMPLES**2 / 3:
                square = mean_square(fit_surface(window), window) * window.n / (window.n - 3)
                windows[count, 0], windows[count, 1] = window.z / window.n, math.sqrt(square)
                count += 1
    return windows[:count]
