"""Which regions meet where, and a sample of each region's pixels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.planes.scan import owner_at
from segtune.segmenters.planes.surface import FREE, UNMEASURED, Indices, Regions

_MOST_MEMBERS = 200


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


def find_seams(regions: Regions, width: int, gap: int = 0) -> Seams:
    """Where regions meet, with at most ``gap`` pixels of no region between them."""
    owners, count = regions.owners, len(regions.moments)
    rims = np.zeros((count, 2), np.int32)
    contacts = np.concatenate([_contacts(owners, step, gap, rims) for step in (1, width)])
    keys = owners[contacts[:, 0]] * np.int64(count) + owners[contacts[:, 1]]
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1, append=-1)).astype(np.int32)
    contacts = contacts.take(order, axis=0)
    return Seams(owners[contacts[starts[:-1]]], starts, contacts, rims)


def _contacts(owners: Indices, step: int, gap: int, rims: Indices) -> Indices:
    changes = np.flatnonzero(owners[:-step] != owners[step:])
    return _contacts_at(changes, owners, step, gap, rims)


@kernel
def _contacts_at(
    changes: NDArray[np.intp], owners: Indices, step: int, gap: int, rims: Indices
) -> Indices:
    contacts = np.empty((len(changes), 2), np.int32)
    count = 0
    for here in changes:
        there = here + step
        owner, other = owner_at(owners, here), owner_at(owners, there)
        if min(owner, other) <= FREE:
            rims[max(owner, other), int(min(owner, other) == UNMEASURED)] += 1
        if owner <= FREE:
            continue
        while other <= FREE and there <= here + gap * step:
            there += step
            other = owner_at(owners, there)
        if other > FREE and other != owner:
            contacts[count, 0], contacts[count, 1] = (
                (here, there) if owner < other else (there, here)
            )
            count += 1
    return contacts[:count]


def sample_members(regions: Regions) -> Members:
    """Every n-th pixel of each region, so that large ones cost no more than small ones."""
    owners, areas = regions.owners, regions.areas
    strides = areas // _MOST_MEMBERS + 1
    starts = np.concatenate([[0], np.cumsum(-(-areas // strides))]).astype(np.int32)
    run_ends = np.flatnonzero(owners[:-1] != owners[1:]) + 1
    return Members(starts, _sample_runs(owners, run_ends, strides, starts))


@kernel
def _sample_runs(
    owners: Indices, run_ends: NDArray[np.intp], strides: NDArray[np.int64], starts: Indices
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
