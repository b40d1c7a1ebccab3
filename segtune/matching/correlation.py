"""Zero-mean normalised cross-correlation of images with any number of channels."""

from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.matching.contract import Image

# Below this share of the window's variation, a score would be the transform's rounding error.
_FLAT = 1e-8


def correlate(window: Image, patch: Image) -> Image:
    """The correlation coefficient at every place where the patch fits; 0 where either is flat.

    Both are ``(channels, rows, columns)``. Each channel loses its own mean, as in OpenCV's
    ``TM_CCOEFF_NORMED``. The channels' spectra are summed, so one inverse transform serves all.
    """
    (_, rows, columns), (_, height, width) = window.shape, patch.shape
    # The transform wraps around, but never at a place where the patch fits: no margin is needed.
    size = cv2.getOptimalDFTSize(rows), cv2.getOptimalDFTSize(columns)
    centred_window, centred_patch, spectrum = np.zeros((3, *size), np.float32)
    window_spectrum, patch_spectrum = np.empty((2, *size), np.float32)
    variation = np.zeros((rows - height + 1, columns - width + 1))
    patch_variation = 0.0
    for window_channel, patch_channel in zip(window, patch, strict=True):
        _subtract(window_channel, cv2.mean(window_channel)[0], centred_window)
        _subtract(patch_channel, cv2.mean(patch_channel)[0], centred_patch)
        cv2.dft(centred_window, window_spectrum)
        cv2.dft(centred_patch, patch_spectrum, nonzeroRows=height)
        _add_cross_spectrum(window_spectrum, patch_spectrum, spectrum)
        _add_variation(centred_window, height, width, variation)
        patch_variation += cv2.norm(centred_patch[:height], cv2.NORM_L2SQR)

    products = cv2.idft(spectrum, spectrum, cv2.DFT_REAL_OUTPUT, nonzeroRows=len(variation))
    patch_variation *= spectrum.size**2  # The inverse transform was not scaled.
    return _normalise(cast(Image, products), variation, patch_variation, _FLAT * variation.max())


@kernel
def _add_cross_spectrum(first: Image, second: Image, total: Image) -> None:
    """Add ``first`` times the conjugate of ``second``, in one pass and with no new array.

    OpenCV packs complex numbers in pairs along each row. The first column, and the last if it is
    left over, hold theirs in pairs downwards, between real ends.
    """
    rows, columns = total.shape
    for row in range(rows):
        _add_pairs(first[row], second[row], total[row])
    for column in range(0, columns, columns - 1 if columns % 2 == 0 else columns):
        _add_pairs(first[:, column], second[:, column], total[:, column])
        for row in range(0, rows, rows - 1 if rows % 2 == 0 else rows):
            total[row, column] += first[row, column] * second[row, column]


@kernel
def _add_pairs(first: Image, second: Image, total: Image) -> None:
    for pair in range((len(total) - 1) // 2):
        real, imaginary = np.uint64(2 * pair + 1), np.uint64(2 * pair + 2)
        a, b, c, d = first[real], first[imaginary], second[real], second[imaginary]
        total[real] += a * c + b * d
        total[imaginary] += b * c - a * d


@kernel
def _subtract(image: Image, mean: float, padded: Image) -> None:
    for row in range(image.shape[0]):
        for column in range(image.shape[1]):
            padded[row, column] = image[row, column] - np.float32(mean)


@kernel
def _add_variation(image: Image, height: int, width: int, variation: NDArray[np.float64]) -> None:
    """Add the sum of squares about the mean of the box at each place, from running sums."""
    rows, columns = variation.shape
    sums, squares = np.zeros(columns + width - 1), np.zeros(columns + width - 1)
    for row in range(height - 1):
        _add_row(image[row], 1.0, sums, squares)
    for row in range(rows):
        _add_row(image[row + height - 1], 1.0, sums, squares)
        _slide_box(sums, squares, 1 / (height * width), variation[row])
        _add_row(image[row], -1.0, sums, squares)


@kernel
def _add_row(
    values: Image, sign: float, sums: NDArray[np.float64], squares: NDArray[np.float64]
) -> None:
    for column in range(len(sums)):
        signed = sign * values[column]
        sums[column] += signed
        squares[column] += signed * values[column]


@kernel
def _slide_box(
    sums: NDArray[np.float64],
    squares: NDArray[np.float64],
    per_pixel: float,
    variation: NDArray[np.float64],
) -> None:
    """Add the variation of each box along a row, from the sums of its columns."""
    last = len(sums) - len(variation)
    total, total_squares = sums[:last].sum(), squares[:last].sum()
    entering, entering_squares = sums[last:], squares[last:]
    leaving = leaving_square = 0.0
    for column in range(len(variation)):
        total += entering[column] - leaving
        total_squares += entering_squares[column] - leaving_square
        variation[column] += total_squares - total * total * per_pixel
        leaving, leaving_square = sums[column], squares[column]


@kernel
def _normalise(
    products: Image, variation: NDArray[np.float64], patch_variation: float, flat: float
) -> Image:
    surface = np.zeros(variation.shape, np.float32)
    if patch_variation > 0:
        scale = np.float32(1 / np.sqrt(patch_variation))
        for row in range(variation.shape[0]):
            for column in range(variation.shape[1]):
                score = products[row, column] * scale / np.sqrt(np.float32(variation[row, column]))
                surface[row, column] = score if variation[row, column] > flat else np.float32(0)
    return surface
