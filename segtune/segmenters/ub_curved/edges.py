"""Jump and crease strengths, from quadratic pieces of rows, columns and diagonals."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Point, dot, squared_distance
from segtune.segmenters.ub_curved.cloud import NOISE, Cloud, Z

_Table: TypeAlias = NDArray[np.float64]

_SHORTEST_CURVE = 8  # pixels; in fewer, a bend is mostly noise
# A zigzag sheds one piece per cut, in quadratic time. Pieces this many cuts deep are halved.
_DEEPEST_CUT = 24


class Edges(NamedTuple):
    """Each pixel's strongest edge in any direction, over the flattened image."""

    jumps: NDArray[np.float32]
    """The gap between the curves that meet there, in units of noise; infinite if unmeasured."""
    cosines: NDArray[np.float32]
    """Of the angle between them."""


def edge_strengths(cloud: Cloud, tolerance: float) -> Edges:
    """Cut lines wherever that saves more squared error than ``tolerance`` squared."""
    jumps = np.where(np.isnan(cloud.pixels[:, Z]), np.float32(np.inf), np.float32(0))
    edges = Edges(jumps, np.ones_like(jumps))
    weights = _weights(max(cloud.height, cloud.width))
    for down, across in ((0, 1), (1, 0), (1, 1), (1, -1)):
        _scan_lines(cloud, down, across, weights, tolerance, edges)
    return edges


def _weights(longest: int) -> _Table:
    """By a piece's length, one over the squared norm of each of its orthogonal polynomials."""
    n = np.arange(longest + 1.0)
    norms = np.stack([n, n * (n * n - 1) / 12, n * (n * n - 1) * (n * n - 4) / 180], axis=1)
    return np.divide(1, norms, out=np.zeros_like(norms), where=norms > 0)


@kernel
def _scan_lines(
    cloud: Cloud, down: int, across: int, weights: _Table, tolerance: float, edges: Edges
) -> None:
    sums = np.zeros((3, len(weights), 3))
    noise = np.empty(len(weights))
    for first_row in range(cloud.height):
        for first_column in range(cloud.width):
            if _is_measured(cloud, first_row - down, first_column - across):
                continue
            length = 0
            while _is_measured(cloud, first_row + length * down, first_column + length * across):
                length += 1
            if length < 2:
                continue
            first, stride = first_row * cloud.width + first_column, down * cloud.width + across
            _sum_along(cloud.pixels, first, stride, length, sums, noise)
            ends = _split(sums[Z], weights, noise, length, tolerance)
            ends = _mend(sums[Z], weights, noise, ends, tolerance)
            for i in range(1, len(ends) - 1):
                gap, cosine = _meeting(sums, weights, ends[i - 1], ends[i], ends[i + 1])
                for pixel in (first + (ends[i] - 1) * stride, first + ends[i] * stride):
                    edges.jumps[pixel] = max(edges.jumps[pixel], gap / noise[ends[i]])
                    edges.cosines[pixel] = min(edges.cosines[pixel], cosine)


@kernel
def _is_measured(cloud: Cloud, row: int, column: int) -> bool:
    inside = 0 <= row < cloud.height and 0 <= column < cloud.width
    return inside and not math.isnan(cloud.pixels[row * cloud.width + column, Z])


@kernel
def _sum_along(
    pixels: NDArray[np.float32], first: int, stride: int, length: int, sums: _Table, noise: _Table
) -> None:
    """Running sums of each coordinate times 1, t and t squared, which fit any piece at once."""
    for t in range(length):
        noise[t] = pixels[first + t * stride, NOISE]
        for axis in range(3):
            value = np.float64(pixels[first + t * stride, axis])
            sums[axis, t + 1, 0] = sums[axis, t, 0] + value
            sums[axis, t + 1, 1] = sums[axis, t, 1] + value * t
            sums[axis, t + 1, 2] = sums[axis, t, 2] + value * t * t


@kernel
def _split(
    sums: _Table, weights: _Table, noise: _Table, length: int, tolerance: float
) -> list[int]:
    """The ends of the pieces, from 0 to ``length``."""
    ends, pending = [0], [(length, 0)]
    while pending:
        stop, depth = pending.pop()
        cut = _best_cut(sums, weights, noise, ends[-1], stop, tolerance)
        if cut == stop:
            ends.append(stop)
        else:
            pending.append((stop, depth + 1))
            pending.append((cut if depth < _DEEPEST_CUT else (ends[-1] + stop) // 2, depth + 1))
    return ends


@kernel
def _mend(
    sums: _Table, weights: _Table, noise: _Table, ends: list[int], tolerance: float
) -> list[int]:
    """Move or drop each cut now that its neighbours are known: early ones fall between edges."""
    mended = [0]
    for i in range(2, len(ends)):
        # Looking back only so far keeps the time linear when many cuts in a row are dropped.
        start = max(mended[-1], ends[max(i - 8, 0)])
        cut = _best_cut(sums, weights, noise, start, ends[i], tolerance)
        if cut < ends[i]:
            mended.append(cut)
    mended.append(ends[-1])
    return mended


@kernel
def _best_cut(
    sums: _Table, weights: _Table, noise: _Table, start: int, stop: int, tolerance: float
) -> int:
    """Where two parabolas fit the depths best, or ``stop`` if one does nearly as well."""
    best, most = stop, 0.0
    whole = _explained(sums, weights, start, stop)
    for cut in range(start + 1, stop):
        gain = _explained(sums, weights, start, cut) + _explained(sums, weights, cut, stop) - whole
        if gain > most:
            best, most = cut, gain
    return best if best < stop and math.sqrt(most) > tolerance * noise[best] else stop


@kernel
def _projections(sums: _Table, start: int, stop: int) -> tuple[float, float, float]:
    """Of a piece onto the orthogonal polynomials 1, u and u^2 - mean(u^2); u is t centred."""
    n, middle = stop - start, (start + stop - 1) / 2
    a, b = np.uint64(start), np.uint64(stop)  # spares the test for negative indices
    s0, s1, s2 = sums[b, 0] - sums[a, 0], sums[b, 1] - sums[a, 1], sums[b, 2] - sums[a, 2]
    linear = s1 - middle * s0
    return s0, linear, s2 - middle * (s1 + linear) - (n * n - 1) * (1 / 12) * s0


@kernel
def _explained(sums: _Table, weights: _Table, start: int, stop: int) -> float:
    """The sum of squares that a piece's parabola accounts for."""
    p0, p1, p2 = _projections(sums, start, stop)
    n = np.uint64(stop - start)
    return float(p0 * p0 * weights[n, 0] + p1 * p1 * weights[n, 1] + p2 * p2 * weights[n, 2])


@kernel
def _meeting(sums: _Table, weights: _Table, start: int, cut: int, stop: int) -> tuple[float, float]:
    """The gap between two neighbouring curves, and the cosine of the angle between them."""
    end, arriving = _curve_at(sums, weights, start, cut, cut - 0.5)
    beginning, leaving = _curve_at(sums, weights, cut, stop, cut - 0.5)
    lengths = math.sqrt(dot(arriving, arriving) * dot(leaving, leaving))
    cosine = dot(arriving, leaving) / lengths if lengths > 0 else 1.0
    return math.sqrt(squared_distance(end, beginning)), cosine


@kernel
def _curve_at(
    sums: _Table, weights: _Table, start: int, stop: int, t: float
) -> tuple[Point, Point]:
    """The point and the tangent of a piece's curve in space."""
    x, dx = _parabola_at(sums[0], weights, start, stop, t)
    y, dy = _parabola_at(sums[1], weights, start, stop, t)
    z, dz = _parabola_at(sums[2], weights, start, stop, t)
    return Point(x, y, z), Point(dx, dy, dz)


@kernel
def _parabola_at(
    sums: _Table, weights: _Table, start: int, stop: int, t: float
) -> tuple[float, float]:
    p0, p1, p2 = _projections(sums, start, stop)
    n, u = stop - start, t - (start + stop - 1) / 2
    mean, slope = p0 * weights[n, 0], p1 * weights[n, 1]
    bend = p2 * weights[n, 2] if n >= _SHORTEST_CURVE else 0.0
    return mean + slope * u + bend * (u * u - (n * n - 1) / 12), slope + 2 * bend * u
