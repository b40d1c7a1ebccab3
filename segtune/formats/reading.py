"""Taking a file's pixels, or an array, as an image or as labels."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from segtune.errors import UserError
from segtune.formats.clouds import CLOUD_SUFFIXES, read_cloud
from segtune.formats.decoders import DECODERS
from segtune.formats.matlab import decode_mat
from segtune.formats.stored import (
    FIRST_SEGCOMP_REGION,
    MAX_COLOUR_CHANNELS,
    SEGCOMP_LABEL_SUFFIXES,
    Stored,
    blaming,
    check_size,
    opened,
    stack_error,
)
from segtune.sample import Camera, Labels

_SUFFIXES = frozenset({*DECODERS, ".mat", *CLOUD_SUFFIXES})
IMAGE_SUFFIXES = _SUFFIXES.difference(SEGCOMP_LABEL_SUFFIXES)
LABEL_SUFFIXES = _SUFFIXES - {".range"}
"""JPEG is among them so that such a mask is refused, not overlooked."""

_MAX_TRAILING_CHANNELS = 16
_LEAST_FEATHERING_SHADES = 16


def read_image(path: Path, *, channel: int | None = None) -> NDArray[Any]:
    """An image as stored, less any alpha: ``(H, W)`` or ``(H, W, channels)``.

    A palette image gives its colours, and a cloud its points. ``channel`` picks one, from 0.
    """
    path = Path(path)
    if path.suffix.lower() in CLOUD_SUFFIXES:
        stored = Stored(read_cloud(path).points, channel_axis=2)
    else:
        stored = _decode(path)
    if path.suffix.lower() == ".range":  # Its colour map is only for display.
        stored = stored._replace(palette=None)
    with blaming(path):
        return _image(stored, channel)


def read_labels(
    path: Path, *, annotation: int | str | None = None, camera: Camera | None = None
) -> Labels:
    """A label image: one id per pixel, 0 for no region.

    A palette image gives its indices, and a colour mask ``R + 256 G + 65536 B``. ``annotation``
    chooses among the matrices of a MAT file; ``camera`` lays out an unorganised cloud.
    """
    path = Path(path)
    if path.suffix.lower() not in CLOUD_SUFFIXES:
        stored = _decode(path, annotation)
    elif (field := read_cloud(path, camera=camera).labels) is not None:
        stored = Stored(field)
    else:
        raise UserError(f"{path}: it has no label field. Give label images in dataset.labels.")
    with blaming(path):
        labels = _labels(stored)
    if path.suffix.lower() in SEGCOMP_LABEL_SUFFIXES:
        labels[labels < FIRST_SEGCOMP_REGION] = 0
    return labels


def as_image(array: ArrayLike, *, channel: int | None = None) -> NDArray[Any]:
    """What ``read_image`` would give if ``array`` were in an NPY file."""
    return _image(Stored(np.asarray(array)), channel)


def as_labels(array: ArrayLike) -> Labels:
    """What ``read_labels`` would give if ``array`` were in an NPY file."""
    return _labels(Stored(np.asarray(array)))


def without_copies(pixels: NDArray[Any]) -> NDArray[Any]:
    """The one channel of an image whose channels are all equal; any other image as it is."""
    if pixels.ndim == 3 and all(
        np.array_equal(pixels[..., 0], pixels[..., other], equal_nan=True)
        for other in range(1, pixels.shape[2])
    ):
        return np.ascontiguousarray(pixels[..., 0])
    return pixels


def _decode(path: Path, annotation: int | str | None = None) -> Stored:
    suffix = path.suffix.lower()
    with opened(path) as file:
        if suffix == ".mat":
            return decode_mat(file, annotation)
        if suffix not in DECODERS:
            raise UserError(f"its format is unknown. Use one of {' '.join(sorted(_SUFFIXES))}")
        return DECODERS[suffix](file)


def _image(stored: Stored, channel: int | None) -> NDArray[Any]:
    pixels = _laid_out(stored, has_channels=channel is not None)
    if stored.palette is not None and pixels.ndim == 2:
        pixels = without_copies(stored.palette.take(pixels, axis=0))
    if pixels.dtype == np.bool_:
        pixels = np.where(pixels, np.uint8(255), np.uint8(0))
    pixels = np.atleast_3d(pixels)
    if channel is not None:
        # Alpha can be picked: writers tag the last of any four channels as alpha.
        if not 0 <= channel < pixels.shape[2]:
            raise UserError(
                f"it has no channel {channel}. "
                f"Choose dataset.channel from 0 to {pixels.shape[2] - 1}."
            )
        pixels = pixels[..., channel : channel + 1]
    elif _has_alpha(stored):
        pixels = pixels[..., :-1]
    return np.ascontiguousarray(pixels[..., 0] if pixels.shape[2] == 1 else pixels)


def _labels(stored: Stored) -> Labels:
    if stored.lossy:
        raise UserError(
            "it is a JPEG, whose compression changes label values. "
            "Export the labels again, as PNG or TIFF."
        )
    pixels = _laid_out(stored)
    if _has_alpha(stored):
        pixels = _opaque_part(pixels[..., :-1], pixels[..., -1:])
    labels = _whole_numbers(without_copies(pixels))
    if labels.ndim == 2:
        return np.ascontiguousarray(labels)
    # Three planes of labels are slices or annotations far more often than colours.
    was_last = stored.channel_axis != 0 and stored.pixels.shape[-1] <= MAX_COLOUR_CHANNELS
    if not was_last or labels.shape[2] != 3 or labels.min() < 0 or labels.max() >= 2**16:
        raise stack_error(stored.pixels.shape)
    deep = labels.dtype == np.uint16 or labels.max() >= 2**8
    red, green, blue = np.moveaxis(labels, 2, 0).astype(np.int64 if deep else np.int32, order="C")
    bits = 16 if deep else 8
    packed: Labels = red | green << bits | blue << 2 * bits
    return packed


def _laid_out(stored: Stored, *, has_channels: bool = False) -> NDArray[Any]:
    """The pixels in native byte order, with any channels last."""
    pixels = stored.pixels
    if pixels.dtype.kind not in "biuf":
        raise UserError(f"it holds {pixels.dtype.name} values. An image holds real numbers.")
    if pixels.ndim < 2 or not pixels.size:
        raise UserError(f"it has shape {pixels.shape}. An image has rows and columns.")
    check_size(pixels.shape)
    pixels = pixels.astype(pixels.dtype.newbyteorder("="), copy=False)
    if stored.channel_axis is not None:
        return np.moveaxis(pixels, stored.channel_axis, 2) if pixels.ndim == 3 else pixels
    while pixels.ndim > 2 and 1 in pixels.shape:
        pixels = pixels.squeeze(pixels.shape.index(1))
    if pixels.ndim == 2:
        return pixels
    if pixels.ndim == 3:
        # A bare array does not say what its axes are. A short one, at either end, is channels.
        first, last = pixels.shape[0], pixels.shape[2]
        if last <= MAX_COLOUR_CHANNELS:
            return pixels
        if last < first and (last <= _MAX_TRAILING_CHANNELS or has_channels):
            return pixels
        if first <= MAX_COLOUR_CHANNELS or has_channels:
            return np.moveaxis(pixels, 0, -1)
    raise stack_error(stored.pixels.shape)


def _has_alpha(stored: Stored) -> bool:
    """Unless the file calls it alpha, a fourth channel is data if it is not opaque throughout."""
    pixels = stored.pixels
    if (
        stored.has_alpha
        or stored.channel_axis == 0
        or pixels.shape[2:] != (4,)
        or 1 in pixels.shape
    ):
        return stored.has_alpha
    return bool((pixels[..., 3] == (1 if pixels.dtype.kind == "f" else 255)).all())


def _opaque_part(colours: NDArray[Any], alpha: NDArray[Any]) -> NDArray[Any]:
    """A mask with no region where it is transparent, whatever colour lies hidden there."""
    if alpha.min() == alpha.max():  # Opaque, or never set by the program that wrote it.
        is_blank = not alpha.any() and (colours == colours[0, 0]).all()
        return alpha if is_blank else colours
    is_feathered = len(np.unique(alpha)) >= _LEAST_FEATHERING_SHADES
    visible = np.where(alpha > (alpha.max() / 2 if is_feathered else 0), colours, 0)
    return visible if visible.any() else alpha  # Drawn in black, it is all in the alpha.


def _whole_numbers(values: NDArray[Any]) -> Labels:
    if values.dtype == np.bool_:
        return np.where(values, np.uint8(1), np.uint8(0))
    if values.dtype.kind != "f":
        return values
    with np.errstate(invalid="ignore"):
        whole = values.astype(np.int64)
    if (wrong := values[whole != values]).size:
        raise UserError(
            f"it holds fractional or non-finite values, such as {wrong[0]:g}. Labels are whole "
            "numbers, one per region; resize them with nearest-neighbour interpolation only."
        )
    return whole
