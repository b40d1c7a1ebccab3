"""Graph-based segmentation (Felzenszwalb and Huttenlocher 2004), by scikit-image."""

import warnings
from typing import Any

import numpy as np
from numpy.typing import NDArray
from skimage.segmentation import felzenszwalb

from segtune.sample import Labels
from segtune.segmenters.contract import stages


def stretch(image: NDArray[Any]) -> NDArray[np.float64]:
    """Channels last and values from 0 to 1, so that ``scale`` means the same at any bit depth."""
    channels = np.atleast_3d(image).astype(np.float64)
    valid = np.isfinite(channels)
    values = channels[valid]
    if not values.size or not np.ptp(values):
        return np.zeros_like(channels)
    return np.where(valid, (channels - values.min()) / np.ptp(values), 0.0)


def merge_pixels(
    channels: NDArray[np.float64], scale: float, sigma: float, min_area: int
) -> Labels:
    with warnings.catch_warnings():
        # It suspects that more than three channels are a volume.
        warnings.filterwarnings("ignore", "Got image with third dimension")
        labels: Labels = felzenszwalb(channels, scale=scale, sigma=sigma, min_size=min_area)
    return labels + 1  # its 0 is a region


segment = stages(stretch, merge_pixels, pure=True)
