"""The built-in matchers. Their parameters' defaults and ranges are in conf/matcher/."""

import numpy as np

from segtune.matching.contract import Image
from segtune.matching.correlation import correlate
from segtune.matching.filters import edges, oriented_gradients, smooth


def ncc(window: Image, patch: Image, sigma: float) -> Image:
    """Correlate the grey values."""
    return correlate(*(smooth(image, sigma)[None] for image in (window, patch)))


def canny(window: Image, patch: Image, sigma: float, quantile: float) -> Image:
    """Correlate the edge maps."""
    maps = (edges(image, sigma, quantile).astype(np.float32) for image in (window, patch))
    return correlate(*(edge_map[None] for edge_map in maps))


def gradients(window: Image, patch: Image, sigma: float, pooling: float) -> Image:
    """Correlate channels of oriented gradients, which optical and radar images have in common."""
    return correlate(*(oriented_gradients(image, sigma, pooling) for image in (window, patch)))
