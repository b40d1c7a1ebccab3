"""Blobs such as nuclei: a local threshold finds them, and a watershed parts those that touch.

Lengths are multiples of the blobs' radius and levels are shares of their brightness, both measured
on each image, so one setting serves several magnifications, exposures and stains.

No filter here costs more per pixel as its window widens, which OpenCV's morphology and Gaussian do.
"""

from typing import Any, Literal, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from skimage.filters import threshold_otsu
from skimage.segmentation import watershed

from segtune.compiled import kernel
from segtune.sample import Labels
from segtune.segmenters.contract import stages
from segtune.segmenters.regions import drop_small_regions

Image: TypeAlias = NDArray[Any]
Mask: TypeAlias = NDArray[np.bool_]

_LEAST_RADIUS = 2.0
_COARSE_SIGMA = 3.0  # pixels; a Gaussian this wide loses little by the shrinking


class Blobs(NamedTuple):
    brightness: Image
    """Higher in the blobs, whichever way the image has them."""
    radius: float


class Contrast(NamedTuple):
    height: Image
    """Brightness above the background."""
    summit: Image
    """The height of the nearest blob."""
    otsu: float
    radius: float


class Shapes(NamedTuple):
    mask: Mask
    depth: Image
    """The smoothed distance to the background, which peaks in the middle of each blob."""
    radius: float


def measure_blobs(
    gray: Image, smoothing: float, polarity: Literal["dark", "auto", "bright"]
) -> Blobs:
    smooth = _gaussian(_finite(gray), smoothing)
    # Blobs are the minority, so they pull the mean away from the median.
    if polarity == "dark" or (polarity == "auto" and smooth.mean() < np.median(smooth)):
        smooth = -smooth
    radius = _typical_radius(smooth)
    # Unsharp masking deepens the dim gaps between close blobs.
    return Blobs(smooth + (smooth - _gaussian(smooth, radius / 3)) / 2, radius)


def remove_background(blobs: Blobs, background: float) -> Contrast:
    height = _above_background(blobs.brightness, background * blobs.radius)
    summit = cv2.blur(_local_maximum(height, blobs.radius), _window(blobs.radius / 2))
    return Contrast(height, summit, _otsu(height), blobs.radius)


def outline(contrast: Contrast, edge_level: float, faintest: float) -> Shapes:
    height, summit, otsu, radius = contrast
    mask = (height > edge_level * summit) & (height > faintest * otsu)
    mask = _without_spurs(_without_holes(mask, radius**2), radius / 4)
    return Shapes(mask, _gaussian(_distance_to_background(mask), radius / 7), radius)


def part_touching(shapes: Shapes, spacing: float) -> Labels:
    mask, depth, radius = shapes
    centres = mask & (depth == _local_maximum(depth, spacing * radius))
    _, markers = cv2.connectedComponents(centres.view(np.uint8))
    labels: Labels = watershed(-depth, markers, mask=mask)
    return labels


segment = stages(
    measure_blobs, remove_background, outline, part_touching, drop_small_regions, pure=True
)


def _typical_radius(brightness: Image) -> float:
    """The median of the blobs' inner radii, weighted so that specks count for little."""
    height = _above_background(brightness, max(brightness.shape) / 4)
    distance = _distance_to_background(height > _otsu(height))
    radii = distance[(distance > 0) & (distance == _local_maximum(distance, 2))]
    if not radii.size:
        return _LEAST_RADIUS
    return max(float(np.quantile(radii, 0.5, weights=radii, method="inverted_cdf")), _LEAST_RADIUS)


def _above_background(brightness: Image, reach: float) -> Image:
    """Brightness less its smoothed opening, which holds nothing narrower than twice ``reach``."""
    opened = _local_maximum(-_local_maximum(-brightness, reach), reach)
    return np.asarray(brightness - cv2.blur(opened, _window(reach / 2)))


def _otsu(height: Image) -> float:
    return float(threshold_otsu(height.ravel()))


def _without_holes(mask: Mask, max_area: float) -> Mask:
    # Larger ones are the background that a ring of blobs encloses.
    _, gaps, statistics, _ = cv2.connectedComponentsWithStats(
        (~mask).view(np.uint8), connectivity=4
    )
    return mask | np.take(statistics[:, cv2.CC_STAT_AREA] < max_area, np.asarray(gaps))


def _without_spurs(mask: Mask, reach: float) -> Mask:
    """What a disc of this radius covers as it moves about inside the mask."""
    reach = max(reach, 1)
    too_narrow = _distance_to_background(mask) <= reach
    return mask & (_distance_to_background(too_narrow) <= reach)


def _distance_to_background(mask: Mask) -> Image:
    distance = cv2.distanceTransform(mask.view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    return np.asarray(np.minimum(distance, max(mask.shape)))  # endless if all is blob


def _finite(gray: Image) -> Image:
    """Pixels with no value pass for background."""
    valid = np.isfinite(gray)
    if valid.all():
        return gray
    return np.where(valid, gray, np.median(gray[valid]) if valid.any() else 0)


def _gaussian(image: Image, sigma: float) -> Image:
    """A wide one is taken on a shrunken copy."""
    if sigma <= 0:
        return image
    height, width = image.shape
    step = max(int(sigma / _COARSE_SIGMA), 1)
    size = max(width // step, 1), max(height // step, 1)
    shrunken = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
    return cv2.resize(cv2.GaussianBlur(shrunken, (0, 0), sigma / step), (width, height))


def _local_maximum(image: Image, reach: float) -> Image:
    side, _ = _window(reach)
    return _column_maximum(cv2.transpose(_column_maximum(cv2.transpose(image), side)), side)


@kernel
def _column_maximum(image: Image, side: int) -> Image:
    """By van Herk's method: in blocks of ``side`` rows, a window ends one and begins the next."""
    height, reach = len(image), side // 2
    maximum, running = np.full_like(image, -np.inf), np.empty_like(image[0])
    for direction in (1, -1):
        for step in range(height + 2 * reach):
            row = step - reach if direction > 0 else height + reach - 1 - step
            if step == 0 or row % side == (0 if direction > 0 else side - 1):
                running[:] = -np.inf
            if 0 <= row < height:
                _raise_to(running, image[row])
            if step >= 2 * reach:
                _raise_to(maximum[row - direction * reach], running)
    return maximum


@kernel
def _raise_to(values: Image, floor: Image) -> None:
    for i in range(len(values)):
        values[i] = max(values[i], floor[i])


def _window(reach: float) -> tuple[int, int]:
    side = 2 * max(round(reach), 1) + 1
    return side, side
