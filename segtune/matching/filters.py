"""What the matchers and the descriptors see of an image: smoothed values, gradients and edges."""

import math
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.matching.contract import Image

_SECOND_HARMONIC = 2 / 3 / math.sqrt(2)  # A cosine's mean square is a half.
_NOISE = 1e-6  # Gradients below this are float32's rounding of a flat area.
_WEAK = 0.01  # Of the mean strength. Weaker pixels fade out, or their noise would be scaled up.
_LARGEST = 2**15 - 1  # OpenCV's Canny takes 16-bit gradients.


def smooth(image: Image, sigma: float, out: Image | None = None) -> Image:
    size = 2 * math.ceil(2.5 * sigma) + 1
    return cast(Image, cv2.GaussianBlur(image, (size, size), sigma, out))


def gradient(image: Image, sigma: float) -> tuple[Image, Image]:
    """Sobel's derivatives across and down, after smoothing, as shares of the brightest value.

    A radar scene's few bright points can leave all the rest at a millionth of its range.
    """
    smoothed, scale = smooth(image, sigma), 1 / (float(image.max()) + 1e-30)
    across, down = (cv2.Sobel(smoothed, -1, *order, scale=scale) for order in [(1, 0), (0, 1)])
    return cast(Image, across), cast(Image, down)


def edges(image: Image, sigma: float, quantile: float) -> NDArray[np.bool_]:
    """Canny's edges. The high threshold is a quantile of the gradient, the low one half of it."""
    across, down = gradient(image, sigma)
    strength = cv2.magnitude(across, down).ravel()
    rank = round(quantile * (strength.size - 1))
    scale = _LARGEST / max(float(strength.max()), _NOISE)
    high = scale * max(float(np.partition(strength, rank)[rank]), _NOISE)
    dx, dy = (across * scale).astype(np.int16), (down * scale).astype(np.int16)
    return cv2.Canny(dx, dy, high / 2, high, L2gradient=True) > 0


def oriented_gradients(image: Image, sigma: float, pooling: float) -> Image:
    """``(3, rows, columns)``: how each pixel's gradient is shared among unsigned directions.

    Sign and strength are dropped, for they differ between sensors while the outlines stay.

    The usual form has about nine channels, ``|g| |cos(angle - direction)|``. As a Fourier series
    in the direction, that is ``|g| (1 + 2/3 cos 2(angle - direction))`` but for 5% of its variance.
    The three terms are an orthogonal basis, so they correlate as the nine channels would.
    """
    across, down = gradient(image, sigma)
    channels = np.empty((3, *image.shape), np.float32)
    _harmonics(across.ravel(), down.ravel(), *channels.reshape(3, -1))
    squares = np.zeros_like(across)
    for channel in channels:
        cv2.accumulateSquare(smooth(channel, pooling, out=channel), squares)
    strength = np.sqrt(squares, out=squares)
    channels *= 1 / (strength + (_WEAK * cv2.mean(strength)[0] + _NOISE))
    return channels


@kernel
def _harmonics(across: Image, down: Image, lengths: Image, cosines: Image, sines: Image) -> None:
    """Each gradient's length, and that times the cosine and the sine of twice its angle."""
    for pixel in range(len(lengths)):
        x, y = across[pixel], down[pixel]
        length = np.sqrt(x * x + y * y)
        weight = np.float32(_SECOND_HARMONIC) / (length + np.float32(_NOISE))
        lengths[pixel] = length
        cosines[pixel] = weight * (x * x - y * y)
        sines[pixel] = weight * (x * y + x * y)
