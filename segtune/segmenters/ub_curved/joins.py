"""Finding a smooth join, which no edge marks.

Where two quadrics touch along a curve, that curve lies in a plane: so the search is for a plane.
"""

import math
from itertools import product

import numpy as np

from segtune.compiled import kernel
from segtune.segmenters.geometry import Plane, Point, cross, dot, minus, scaled
from segtune.segmenters.ub_curved.cloud import Pixels, point_of
from segtune.segmenters.ub_curved.surfaces import (
    CYCLIDE,
    QUADRIC,
    LocalFrame,
    Matrix,
    add_products,
    frame_of,
    solve,
    to_local,
)

# Towards the faces, edges and corners of a cube.
_DIRECTIONS = np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if way > (0, 0, 0)])
_TILTS = (0.3, 0.15, 0.08)  # radians, nearly
_SLICES = 12
_FEWEST_POINTS = 24


@kernel
def best_join(sample: Pixels) -> Plane:
    """The plane whose two sides are fitted best by a quadric each."""
    frame = frame_of(sample)
    best = Plane(Point(0.0, 0.0, 1.0), 0.0, math.inf)
    for way in _DIRECTIONS:
        best = _better(best, sample, frame, Point(way[0], way[1], way[2]))
    for tilt in _TILTS:
        for axis in _at_right_angles(best.normal):
            normal = best.normal
            for step in (-tilt, tilt):
                best = _better(best, sample, frame, minus(normal, scaled(axis, step)))
    return best


@kernel
def _better(best: Plane, sample: Pixels, frame: LocalFrame, direction: Point) -> Plane:
    """The best plane so far, after trying those between slices across this direction."""
    normal = _unit(direction)
    slices, low, thickness = _slice(sample, frame, normal)
    below, above = np.zeros((QUADRIC, QUADRIC)), np.zeros((QUADRIC, QUADRIC))
    for index in range(_SLICES):
        _add(above, slices[index], 1.0)
    weights, to_mse = np.empty(QUADRIC), 1 / (len(sample) * frame.scale * frame.scale)
    for index in range(_SLICES - 1):
        _add(below, slices[index], 1.0)
        _add(above, slices[index], -1.0)
        if min(below[0, 0], above[0, 0]) < _FEWEST_POINTS:
            continue
        mse = to_mse * below[0, 0] * solve(below, QUADRIC, weights)
        if mse >= best.mse:  # More slices would only add to it.
            break
        mse += to_mse * above[0, 0] * solve(above, QUADRIC, weights)
        if mse < best.mse:
            best = Plane(normal, -(low + (index + 1) * thickness), mse)
    return best


@kernel
def _slice(sample: Pixels, frame: LocalFrame, normal: Point) -> tuple[Matrix, float, float]:
    """The products of each slice's terms, where the first slice starts, and their thickness."""
    low, high = math.inf, -math.inf
    for i in range(len(sample)):
        height = dot(normal, point_of(sample, i))
        low, high = min(low, height), max(high, height)
    thickness = (high - low + 1e-6) / _SLICES
    slices = np.zeros((_SLICES, CYCLIDE, CYCLIDE))
    for i in range(len(sample)):
        point = point_of(sample, i)
        index = min(int((dot(normal, point) - low) / thickness), _SLICES - 1)
        add_products(slices[index], to_local(frame, point))
    return slices, low, thickness


@kernel
def _at_right_angles(normal: Point) -> tuple[Point, Point]:
    other = Point(1.0, 0.0, 0.0) if abs(normal.x) < 0.7 else Point(0.0, 1.0, 0.0)
    first = _unit(cross(normal, other))
    return first, cross(normal, first)


@kernel
def _add(total: Matrix, part: Matrix, sign: float) -> None:
    for i in range(QUADRIC):
        for j in range(QUADRIC):
            total[i, j] += sign * part[i, j]


@kernel
def _unit(vector: Point) -> Point:
    return scaled(vector, 1 / math.sqrt(dot(vector, vector)))
