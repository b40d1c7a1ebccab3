"""The sparse table of overlaps between true and found regions.

Work and memory follow the number of runs of equal pixels, never the label values.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel, kernel
from segtune.sample import Labels

Integers = NDArray[np.int64]

_BLOCK = 16
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Runs(NamedTuple):
    """Stretches of equal pixels in a flattened image."""

    ends: Integers
    values: Integers


class Overlaps(NamedTuple):
    """Entry ``k`` says that two regions, by index, share ``pixels[k]`` pixels."""

    truth: Integers
    found: Integers
    pixels: Integers
    truth_sizes: Integers
    found_sizes: Integers


def runs_of(labels: Labels) -> Runs:
    # Runs need only equality, so signed and unsigned labels share one compiled kernel.
    flat = np.ascontiguousarray(labels).reshape(-1)
    bits = flat.view(f"i{flat.itemsize}")
    bits.flags.writeable = False
    ends = _run_ends(bits)
    return Runs(ends, flat[ends - 1].astype(np.int64))


@kernel
def _run_ends(pixels: Labels) -> Integers:
    ends = np.empty(len(pixels) + 1, np.int64)
    count = 0
    whole = max(len(pixels) - 1, 0) // _BLOCK * _BLOCK
    for start in range(0, whole, _BLOCK):
        if _changes_within_block(pixels, start):
            count = _append_ends(pixels, start, start + _BLOCK, ends, count)
    count = _append_ends(pixels, whole, len(pixels) - 1, ends, count)
    ends[count] = len(pixels)
    return ends[: count + (len(pixels) > 0)].copy()


@inline_kernel
def _changes_within_block(pixels: Labels, start: int) -> bool:
    # No early exit, and unsigned indices, so that it compiles to a few vector instructions.
    changed = False
    for offset in range(_BLOCK):
        changed |= pixels[np.uint64(start + offset + 1)] != pixels[np.uint64(start)]
    return changed


@inline_kernel
def _append_ends(pixels: Labels, start: int, stop: int, ends: Integers, count: int) -> int:
    for index in range(start, stop):
        ends[np.uint64(count)] = index + 1
        count += pixels[np.uint64(index)] != pixels[np.uint64(index + 1)]
    return count


@kernel
def number_values(values: Integers) -> tuple[Integers, Integers]:
    """Each value's index among the distinct values, and those in order of first appearance."""
    bits = 1
    while 1 << bits < 2 * len(values):
        bits += 1
    slots = np.zeros(1 << bits, np.int32)  # open addressing; holds index + 1
    distinct = np.empty_like(values)
    indices = np.empty_like(values)
    count = 0
    for position, value in enumerate(values):
        slot = np.int64((np.uint64(value) * _GOLDEN) >> np.uint64(64 - bits))
        while slots[slot] and distinct[slots[slot] - 1] != value:
            slot = (slot + 1) & (len(slots) - 1)
        if not slots[slot]:
            distinct[count] = value
            count += 1
            slots[slot] = count
        indices[position] = slots[slot] - 1
    return indices, distinct[:count].copy()


IGNORED = -2
NO_REGION = -1


@kernel
def overlap_table(truth: Runs, truth_sizes: Integers, found: Runs) -> tuple[Overlaps, Integers]:
    """Intersect a truth, whose values are region indices, with found labels.

    Also returns the label of each found region. One that lies wholly in ignored pixels is none.
    """
    true_indices, labels, lengths = _intersect(truth, found)
    found_indices, found_labels = number_values(labels)
    found_sizes = _sum_by(found_indices, lengths, len(found_labels))
    shared = np.flatnonzero(true_indices != NO_REGION)
    stride = max(len(found_labels), 1)
    entries, pairs = number_values(true_indices[shared] * stride + found_indices[shared])
    pixels = _sum_by(entries, lengths[shared], len(pairs))
    table = Overlaps(pairs // stride, pairs % stride, pixels, truth_sizes, found_sizes)
    return table, found_labels


@kernel
def _intersect(truth: Runs, found: Runs) -> tuple[Integers, Integers, Integers]:
    """The stretches on which both sides are constant, annotated, and something was found."""
    most = len(truth.ends) + len(found.ends)
    true_indices = np.empty(most, np.int64)
    labels = np.empty(most, np.int64)
    lengths = np.empty(most, np.int64)
    count = start = g = m = 0
    while g < len(truth.ends):
        end = min(truth.ends[g], found.ends[m])
        true_indices[count] = truth.values[g]
        labels[count] = found.values[m]
        lengths[count] = end - start
        count += (truth.values[g] != IGNORED) & (found.values[m] != 0)
        g, m, start = g + (truth.ends[g] == end), m + (found.ends[m] == end), end
    return true_indices[:count], labels[:count], lengths[:count]


@kernel
def _sum_by(indices: Integers, amounts: Integers, size: int) -> Integers:
    sums = np.zeros(size, np.int64)
    for position, index in enumerate(indices):
        sums[index] += amounts[position]
    return sums
