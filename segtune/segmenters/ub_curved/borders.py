"""Giving leftover pixels to a neighbour whose surface they fit, and joining smooth neighbours."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import dot
from segtune.segmenters.regions import four_neighbours, root_of
from segtune.segmenters.ub_curved.areas import Area
from segtune.segmenters.ub_curved.cloud import Cloud, Pixels, point_of
from segtune.segmenters.ub_curved.patches import Judge, Patch
from segtune.segmenters.ub_curved.surfaces import EQUATION_FIELDS, Matrix, evaluate, squared_misfit

Owners: TypeAlias = NDArray[np.int32]
"""A label for each pixel of the flattened image. Patch ``i`` has the label ``i + 1``."""
_Integers: TypeAlias = NDArray[np.int64]

_REACH = 24  # pixels


class Surfaces(NamedTuple):
    """By label."""

    equations: Matrix
    limits: NDArray[np.float64]
    """The largest squared misfit of a pixel that lies on the surface."""


def surfaces_of(patches: list[Patch], tolerance: float) -> Surfaces:
    """A patch that is rougher than the noise gets as much more tolerance."""
    equations = np.array([np.zeros(EQUATION_FIELDS), *(patch.equation for patch in patches)])
    roughness = np.array([0.0, *(max(patch.error, 1.0) for patch in patches)])
    return Surfaces(equations, np.square(tolerance * roughness))


@kernel
def paint(owners: Owners, area: Area, label: int) -> None:
    for i in range(len(area)):
        owners[area[i, 0] : area[i, 1]] = label


@kernel
def spread(cloud: Cloud, owners: Owners, surfaces: Surfaces) -> None:
    """Grow the regions a ring at a time. A free pixel ends with the nearest surface to reach it."""
    held_at = np.zeros(len(owners), np.float32)  # 0 for the pixels that a region began with
    front = _rims(owners, cloud.width)
    for _ in range(_REACH):
        following, count = np.empty(4 * len(front), np.int64), 0
        for pixel in front:
            label = owners[pixel]
            equation, limit = surfaces.equations[label], surfaces.limits[label]
            for other in four_neighbours(pixel, cloud.width, len(owners)):
                bar = min(held_at[other], limit) if owners[other] else limit
                if owners[other] == label or bar == 0:
                    continue
                misfit = squared_misfit(equation, cloud.pixels, other)
                if misfit < bar:
                    owners[other], held_at[other] = label, misfit
                    following[count], count = other, count + 1
        front = following[:count]


def join_neighbours(
    cloud: Cloud,
    owners: Owners,
    surfaces: Surfaces,
    patches: list[Patch],
    judge: Judge,
    least_cosine: float,
) -> NDArray[np.int32]:
    """Each label's new one, once those that false edges or cuts have parted are one again."""
    pairs, smooth = _contacts(cloud, owners, surfaces, least_cosine)
    pairs, pair_indices, lengths = np.unique(pairs, return_inverse=True, return_counts=True)
    mostly_smooth = np.bincount(pair_indices, smooth) > lengths / 2
    longest_first = np.argsort(-lengths[mostly_smooth], kind="stable")
    parents, by_label = np.arange(len(patches) + 1), dict(enumerate(patches, start=1))
    for pair in pairs[mostly_smooth][longest_first].tolist():
        a, b = (root_of(parents, label) for label in divmod(pair, len(parents)))
        if a != b and (whole := judge.joined(by_label[a], by_label[b])):
            parents[b], by_label[a] = a, whole
    roots = [root_of(parents, label) for label in range(len(parents))]
    return np.unique(roots, return_inverse=True)[1].astype(np.int32)


@kernel
def _rims(owners: Owners, width: int) -> _Integers:
    """Owned pixels beside free ones."""
    rims, count = np.empty(2 * len(owners), np.int64), 0
    for step in (1, width):
        before, after = owners[:-step], owners[step:]
        for pixel in range(len(before)):
            if (before[pixel] == 0) != (after[pixel] == 0):
                rims[count], count = pixel + step * (before[pixel] == 0), count + 1
    return rims[:count]


@kernel
def _contacts(
    cloud: Cloud, owners: Owners, surfaces: Surfaces, least_cosine: float
) -> tuple[_Integers, NDArray[np.bool_]]:
    """Wherever two regions touch: their labels as one number, and whether it is smooth there."""
    pairs, smooth = np.empty(2 * len(owners), np.int64), np.empty(2 * len(owners), np.bool_)
    count = 0
    for step in (1, cloud.width):
        before, after = owners[:-step], owners[step:]
        for pixel in range(len(before)):
            a, b = before[pixel], after[pixel]
            if a == b or a == 0 or b == 0 or (step == 1 and (pixel + 1) % cloud.width == 0):
                continue
            pairs[count] = min(a, b) * len(surfaces.limits) + max(a, b)
            smooth[count] = _is_smooth(
                cloud.pixels, pixel, a, pixel + step, b, surfaces, least_cosine
            )
            count += 1
    return pairs[:count], smooth[:count]


@kernel
def _is_smooth(
    pixels: Pixels, in_a: int, a: int, in_b: int, b: int, surfaces: Surfaces, least_cosine: float
) -> bool:
    """Whether surfaces ``a`` and ``b`` meet at two adjacent pixels with no jump and no crease."""
    equations, limits = surfaces
    on_b = squared_misfit(equations[b], pixels, in_a) < limits[b]
    on_a = squared_misfit(equations[a], pixels, in_b) < limits[a]
    _, m = evaluate(equations[a], point_of(pixels, in_a))
    _, n = evaluate(equations[b], point_of(pixels, in_b))
    return bool(on_a or on_b) and abs(dot(m, n)) > least_cosine * math.sqrt(dot(m, m) * dot(n, n))
