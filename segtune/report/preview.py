"""Any input as a picture that people can read."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from segtune.sample import Frame

Floats: TypeAlias = NDArray[np.floating[Any]]

# A warm light from the left and a cool one from above: faces that one lights alike, the other
# tells apart. Rows are x, y and towards the viewer; columns are red, green and blue.
_LIGHTS = np.array([[-0.42, -0.30, -0.14], [-0.16, -0.26, -0.40], [0.3, 0.3, 0.3]], np.float32)
_AMBIENT = 0.42
_WINDOW = 5


def preview(frame: Frame, size: tuple[int, int]) -> Image.Image:
    """The frame at ``(width, height)``. Depth is shaded, and black where nothing was measured."""
    step = max(1, max(frame.shape) // max(size))
    if frame.depth is not None:
        brightness = _shade(frame.depth[::step, ::step])
    else:
        step = max(1, step // 2)  # leave the resampling some pixels to average
        brightness = _stretch(frame.image[::step, ::step])
    pixels = np.rint(255 * np.nan_to_num(brightness).clip(0, 1)).astype(np.uint8)
    return Image.fromarray(pixels).resize(size, Image.Resampling.BILINEAR).convert("RGB")


def _stretch(image: NDArray[Any]) -> Floats:
    """Grey or colour with its contrast stretched. Other channels are averaged."""
    values = image.astype(np.float32)
    if values.shape[2:] not in ((), (3,)):
        values = values.mean(axis=2)
    finite = values[np.isfinite(values)]
    if not finite.size:
        return values
    low, high = np.percentile(finite, [0.1, 99.9])
    if low == high:
        low, high = finite.min(), finite.max()
    return np.asarray((values - low) / ((high - low) or 1), dtype=np.float32)


def _shade(depth: Floats) -> Floats:
    across, down = _slope(depth.T).T, _slope(depth)
    # With the typical slope at 45 degrees, the relief needs no camera and no unit.
    steepness = np.hypot(across, down)
    sloping = steepness[steepness > 0]
    typical = np.median(sloping) if sloping.size else np.float32(1)
    normals = np.dstack([across, down, np.full_like(down, typical)])
    normals /= np.hypot(steepness, typical)[..., None]
    return np.where(np.isfinite(depth)[..., None], _AMBIENT + normals @ _LIGHTS, 0)


def _slope(depth: Floats) -> Floats:
    """The change from row to row, averaged over a window to hide the sensor's steps."""
    steps = np.diff(depth, axis=0, append=depth[-1:])
    measured = np.isfinite(steps)
    count = _window_sums(measured.astype(np.float32))
    return np.asarray(_window_sums(np.where(measured, steps, 0)) / np.maximum(count, 1))


def _window_sums(values: Floats) -> Floats:
    height, width = values.shape
    padded = np.pad(values, _WINDOW // 2)
    rows = np.sum([padded[start : start + height] for start in range(_WINDOW)], axis=0)
    return np.asarray(np.sum([rows[:, start : start + width] for start in range(_WINDOW)], axis=0))
