"""Noticing that new images are in other units than those that a setting was tuned on."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from segtune.sample import Frame, InputKind

POINTS = "points"

Sizes: TypeAlias = Mapping[str, Sequence[float]]
"""The least and the greatest ``Unit.size`` of a dataset, by how its images are stored."""

_SAMPLED_SIDE = 128
_SUSPECT_RATIO = 20  # Mistaken units differ by 255 or 1000.


class Unit(NamedTuple):
    stored_as: str
    size: float
    """The mean magnitude of what the segmenter gets."""


def unit_of(frame: Frame, kind: InputKind) -> Unit:
    step = max(1, min(frame.shape) // _SAMPLED_SIDE)
    if kind in ("depth", "points") and frame.depth is not None:
        values = frame.depth[::step, ::step]
    else:
        values = Frame(frame.image[::step, ::step]).as_input(kind)
    finite = np.abs(values[np.isfinite(values)], dtype=np.float64)
    stored_as = frame.image.dtype.name if frame.points is None else POINTS
    return Unit(stored_as, float(finite.mean()) if finite.size else 0.0)


def sizes_of(units: Iterable[Unit]) -> Sizes:
    sizes: dict[str, list[float]] = {}
    for stored_as, size in units:
        low, high = sizes.get(stored_as, (size, size))
        sizes[stored_as] = [min(low, size), max(high, size)]
    return sizes


def unit_problem(frame: Frame, kind: InputKind, tuned_on: Sizes) -> str | None:
    """A dark or distant scene is no mistake, so only an image stored another way is suspect."""
    stored_as, size = unit_of(frame, kind)
    if not tuned_on or not size or stored_as in tuned_on:
        return None
    low, high = min(map(min, tuned_on.values())), max(map(max, tuned_on.values()))
    if low / _SUSPECT_RATIO <= size <= high * _SUSPECT_RATIO:
        return None
    mend = (
        "Set dataset.depth_scale, the millimetres per stored unit."
        if kind in ("depth", "points")
        else "Save it as those were or, if the scale does not matter, add dataset.kind=image"
    )
    return (
        f"it holds {stored_as}, which the segmenter would get as values of about {size:.3g}. The "
        f"run's images held {' or '.join(tuned_on)}, and gave {low:.3g} to {high:.3g}. {mend}"
    )
