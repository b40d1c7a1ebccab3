"""Where the regions lie: their edges, which of them meet, and a sample of their pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import no_moments, store_moments
from segtune.segmenters.planes.scan import owner_at
from segtune.segmenters.planes.surface import FREE, UNMEASURED, Indices, Regions

_MOST_MEMBERS = 200


class Edges(NamedTuple):
    """The pixels whose neighbour has another owner, in order.

    They go on serving after regions merge or are freed, which makes no new edge.
    """

    right: Indices
    below: Indices
    width: int


class Seams(NamedTuple):
    """A seam is all the contacts between two regions."""

    pairs: Indices
    """``(seams, 2)``: the two regions, the lower first."""
    starts: Indices
    """Seam ``i`` has the contacts from ``starts[i]`` to ``starts[i + 1]``."""
    contacts: Indices
    """``(contacts, 2)``: a pixel of each region, in one row or column."""
    rims: Indices
    """``(regions, 2)``: the lengths of each region's borders with free and unmeasured pixels."""


class Members(NamedTuple):
    """Region ``i`` is sampled by ``pixels[starts[i] : starts[i + 1]]``."""

    starts: Indices
    pixels: Indices


def find_edges(regions: Regions, width: int) -> Edges:
    return Edges(_changes(regions.owners, 1), _changes(regions.owners, width), width)


def _changes(owners: Indices, step: int) -> Indices:
    size = (len(owners) - step) // 8 * 8  # The rest is margin.
    differs = owners[:size] != owners[step : step + size]
    return _where(differs, differs.view(np.uint64))


@kernel
def _where(mask: NDArray[np.bool_], words: NDArray[np.uint64]) -> Indices:
    """``np.flatnonzero``, but faster on a sparse mask, which it skips through a word at a time."""
    pixels = np.empty(len(mask) + 1, np.int32)
    count = 0
    for word in range(len(words)):
        if words[word]:
            for i in range(8):
                pixels[np.uint64(count)] = 8 * word + i
                count += mask[8 * word + i]
    return pixels[:count].copy()


@kernel
def reassign(regions: Regions, edges: Edges, heirs: Indices) -> None:
    """Give each region's pixels to its heir: itself, ``FREE``, or one that has its moments."""
    owners, moments = regions
    for region in range(len(heirs)):
        if heirs[region] != region:
            store_moments(moments, region, no_moments())
    first = 0
    for last in edges.right:
        if owners[last] > FREE and heirs[owners[last]] != owners[last]:
            owners[first : last + 1] = heirs[owners[last]]
        first = last + 1


def find_seams(regions: Regions, edges: Edges, gap: int = 0) -> Seams:
    """Where regions meet, with at most ``gap`` pixels of no region between them."""
    owners, count = regions.owners, len(regions.moments)
    rims = np.zeros((count, 2), np.int32)
    sideways = _contacts(edges.right, owners, 1, gap, rims)
    contacts = np.concatenate([sideways, _contacts(edges.below, owners, edges.width, gap, rims)])
    keys = owners[contacts[:, 0]] * np.int64(count) + owners[contacts[:, 1]]
    keys = keys.astype(np.min_scalar_type(count**2))  # Short keys get NumPy's radix sort.
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)).astype(np.int32)
    contacts = contacts.take(order, axis=0)
    return Seams(owners[contacts[starts[:-1]]], starts, contacts, rims)


@kernel
def _contacts(edges: Indices, owners: Indices, step: int, gap: int, rims: Indices) -> Indices:
    contacts = np.empty((len(edges), 2), np.int32)
    count = 0
    for here in edges:
        there = here + step
        owner, other = owner_at(owners, here), owner_at(owners, there)
        if min(owner, other) <= FREE < max(owner, other):
            rims[max(owner, other), int(min(owner, other) == UNMEASURED)] += 1
        if owner <= FREE:
            continue
        while other <= FREE and there <= here + gap * step:
            there += step
            other = owner_at(owners, there)
        if other > FREE and other != owner:
            side = int(owner > other)
            contacts[count, side], contacts[count, 1 - side] = here, there
            count += 1
    return contacts[:count]


def sample_members(regions: Regions, edges: Edges) -> Members:
    """Every n-th pixel of each region, so that large ones cost no more than small ones."""
    owners, areas = regions.owners, regions.areas
    strides = areas // _MOST_MEMBERS + 1
    starts = np.concatenate([[0], np.cumsum(-(-areas // strides))]).astype(np.int32)
    return Members(starts, _sample_runs(owners, edges.right + 1, strides, starts))


@kernel
def _sample_runs(
    owners: Indices, run_ends: Indices, strides: NDArray[np.int64], starts: Indices
) -> Indices:
    pixels = np.empty(starts[-1], np.int32)
    taken, skip = np.zeros(len(strides), np.int32), np.zeros(len(strides), np.int32)
    start = 0
    for end in run_ends:
        region = owners[start]
        if region > FREE:
            pixel = start + skip[region]
            while pixel < end:
                pixels[starts[region] + taken[region]] = pixel
                taken[region] += 1
                pixel += strides[region]
            skip[region] = pixel - end
        start = end
    return pixels
