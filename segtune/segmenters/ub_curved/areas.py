"""Sets of pixels as runs along rows, so that work on them follows their outline, not their size."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Plane, dot
from segtune.segmenters.regions import root_of
from segtune.segmenters.ub_curved.cloud import Pixels, point_of

Area: TypeAlias = NDArray[np.int64]
"""``(runs, 2)``: the start and stop of each run in the flattened image, in order."""

_GOLDEN_RATIO = 0.6180339887498949


@kernel
def area_of(mask: NDArray[np.bool_], width: int) -> Area:
    runs, count = np.empty((len(mask), 2), np.int64), 0
    for row_start in range(0, len(mask), max(width, 1)):
        row, column = mask[row_start : row_start + width], 0
        while column < width:
            start = column
            while column < width and row[np.uint64(column)]:
                column += 1
            count = _add_run(runs, count, row_start + start, row_start + column)
            column += 1
    return runs[:count].copy()


def connected_parts(area: Area, width: int, min_size: int) -> list[Area]:
    """Its 4-connected parts of ``min_size`` pixels or more."""
    runs, ends = _group(area, _roots(area, width), min_size)
    return [runs[start:stop] for start, stop in pairwise(ends)]


@kernel
def eroded(area: Area, width: int) -> Area:
    """Without the pixels that have one of their four neighbours outside."""
    inner, count = np.empty_like(area), 0
    for i in range(len(area)):
        count = _add_run(inner, count, area[i, 0] + 1, area[i, 1] - 1)
    return _overlap(_overlap(inner[:count], area, width), area, -width)


@kernel
def side_of(area: Area, pixels: Pixels, plane: Plane, in_front: bool) -> Area:
    """The pixels whose points lie on one side of the plane."""
    runs, count = np.empty((_size_of(area), 2), np.int64), 0
    for i in range(len(area)):
        start = area[i, 0]
        for pixel in range(area[i, 0], area[i, 1]):
            if _is_in_front(plane, pixels, pixel) != in_front:
                count, start = _add_run(runs, count, start, pixel), pixel + 1
        count = _add_run(runs, count, start, area[i, 1])
    return runs[:count].copy()


@kernel
def in_front_of(plane: Plane, sample: Pixels) -> NDArray[np.bool_]:
    in_front = np.empty(len(sample), np.bool_)
    for i in range(len(sample)):
        in_front[i] = _is_in_front(plane, sample, i)
    return in_front


@kernel
def _is_in_front(plane: Plane, pixels: Pixels, i: int) -> bool:
    return dot(plane.normal, point_of(pixels, i)) + plane.offset > 0


@kernel
def sample_of(area: Area, pixels: Pixels, most: int) -> Pixels:
    """At most so many pixels, spread evenly but with no period that could match a row's."""
    size = _size_of(area)
    sample = np.empty((min(size, most), 4), np.float32)
    run = passed = 0
    for i in range(len(sample)):
        rank = int((i + i * _GOLDEN_RATIO % 1) * size / len(sample))
        while rank >= passed + area[run, 1] - area[run, 0]:
            run, passed = run + 1, passed + area[run, 1] - area[run, 0]
        for field in range(4):
            sample[i, field] = pixels[area[run, 0] + rank - passed, field]
    return sample


@kernel
def _size_of(area: Area) -> int:
    size = 0
    for i in range(len(area)):
        size += area[i, 1] - area[i, 0]
    return size


@kernel
def _add_run(runs: Area, count: int, start: int, stop: int) -> int:
    if start >= stop:
        return count
    runs[count, 0], runs[count, 1] = start, stop
    return count + 1


@kernel
def _overlap(a: Area, b: Area, shift: int) -> Area:
    """The pixels of ``a`` that ``b`` covers once shifted."""
    runs, count = np.empty((len(a) + len(b), 2), np.int64), 0
    i = j = 0
    while i < len(a) and j < len(b):
        stop = min(a[i, 1], b[j, 1] + shift)
        count = _add_run(runs, count, max(a[i, 0], b[j, 0] + shift), stop)
        i, j = (i + 1, j) if stop == a[i, 1] else (i, j + 1)
    return runs[:count]


@kernel
def _roots(area: Area, width: int) -> NDArray[np.int64]:
    """For each run, the first run of its connected part."""
    parents = np.arange(len(area))
    upper = lower = 0
    while lower < len(area):
        stop = min(area[lower, 1], area[upper, 1] + width)
        if max(area[lower, 0], area[upper, 0] + width) < stop:
            a, b = root_of(parents, upper), root_of(parents, lower)
            parents[max(a, b)] = min(a, b)
        upper, lower = (upper, lower + 1) if stop == area[lower, 1] else (upper + 1, lower)
    for i in range(len(area)):
        parents[i] = parents[parents[i]]
    return parents


@kernel
def _group(area: Area, roots: NDArray[np.int64], min_size: int) -> tuple[Area, list[int]]:
    """The runs of the large parts, part by part, and the bounds between those."""
    sizes, counts = np.zeros(len(area), np.int64), np.zeros(len(area), np.int64)
    for i in range(len(area)):
        sizes[roots[i]] += area[i, 1] - area[i, 0]
        counts[roots[i]] += 1
    runs, places, ends = np.empty_like(area), np.empty_like(roots), [0]
    for i in range(len(area)):
        if sizes[roots[i]] >= min_size:
            if roots[i] == i:
                places[i] = ends[-1]
                ends.append(ends[-1] + counts[i])
            places[roots[i]] = _add_run(runs, places[roots[i]], area[i, 0], area[i, 1])
    return runs, ends
