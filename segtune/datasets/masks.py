"""Signs that a label image is not one region per value on a background of 0."""

from collections.abc import Sequence

import numpy as np

from segtune.sample import Labels

_MIN_SMOOTHING_SHADES = 16
_MOST_CLASSES = 8
_LEAST_PIECES = 4
_LEAST_PIECE_PIXELS = 16
_SAMPLED_SIDE = 256


def is_smoothed_mask(labels: Labels) -> bool:
    """Mostly black and one full colour, with many other shades that cover no area of their own."""
    full = int(labels.max())
    if labels.dtype not in (np.uint8, np.int32) or not 0 < full < 2**24:
        return False
    if 255 not in full.to_bytes(3):
        return False
    inner = labels[:-1, :-1]
    grey = (inner != 0) & (inner != full)
    shades = inner[grey]
    flat = grey & (inner == labels[1:, :-1]) & (inner == labels[:-1, 1:])
    return bool(
        np.count_nonzero(flat) < shades.size / 4 < np.count_nonzero(inner == full)
        and len(np.unique(shades)) >= _MIN_SMOOTHING_SHADES
    )


def background_notes(
    masks: Sequence[Labels], ignore: Sequence[int], section: str
) -> tuple[str, ...]:
    """In all of these, a value other than 0 fills the rim, and another lies in many pieces."""
    values = {_surrounding_value(mask, ignore) for mask in masks}
    if len(values) != 1 or None in values:
        return ()
    (value,) = values
    return (
        f"The true label {value} looks like background. If so, set {section}background={value}",
    )


def class_notes(masks: Sequence[Labels], ignore: Sequence[int], section: str) -> tuple[str, ...]:
    """In all of these, one of a few values lies in many pieces."""
    if not masks or not all(
        any(_is_scattered(mask, value) for value in _few_values(mask, ignore) if value)
        for mask in masks
    ):
        return ()
    return (
        "The true labels look like classes: one value covers many separate pieces, which count as "
        f"one region. To make each piece a region, set {section}split=true",
    )


def _surrounding_value(mask: Labels, ignore: Sequence[int]) -> int | None:
    rim = np.concatenate([mask[0], mask[-1], mask[:, 0], mask[:, -1]])
    value = int(np.sort(rim)[rim.size // 2])
    if not value or value in ignore or np.mean(rim == value) <= 0.5:
        return None
    others = [other for other in _few_values(mask, ignore) if other != value]
    return value if any(_is_scattered(mask, other) for other in others) else None


def _few_values(mask: Labels, ignore: Sequence[int]) -> list[int]:
    """Those that are not ignored; none, if there are too many for classes."""
    step = max(1, min(mask.shape) // _SAMPLED_SIDE)
    values = np.unique(mask[::step, ::step])
    kept = [value for value in values.tolist() if value not in ignore]
    return kept if len(kept) <= _MOST_CLASSES else []


def _is_scattered(mask: Labels, value: int) -> bool:
    from scipy import ndimage

    sizes = np.bincount(ndimage.label(mask == value)[0].ravel())[1:]
    many = np.count_nonzero(sizes >= _LEAST_PIECE_PIXELS) >= _LEAST_PIECES
    return bool(many and 2 * sizes.max() < sizes.sum())
