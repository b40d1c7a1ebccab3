"""Steps on label images that the segmenters share."""

from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.sample import Labels

Number = TypeVar("Number", bound=np.integer[Any])
Indices: TypeAlias = NDArray[np.uint32]
"""Unsigned, which spares Numba a test for negative indices at every look-up."""


def drop_small_regions(labels: Labels, min_area: int) -> Labels:
    """A new image without the regions under ``min_area`` pixels. Labels must not be negative.

    >>> drop_small_regions(np.array([[5, 5, 2, 0, 9, 9]]), min_area=2)
    array([[1, 1, 0, 0, 2, 2]], dtype=uint8)
    """
    return relabelled(labels, number_large_regions(np.bincount(labels.ravel()), min_area))


def number_large_regions(areas: NDArray[np.int64], min_area: int) -> Labels:
    """Each label's new one, counting from 1 in the smallest type that serves; 0 if too small."""
    kept = areas >= max(min_area, 1)
    kept[:1] = False
    numbers = np.cumsum(kept) * kept
    return numbers.astype(np.min_scalar_type(np.count_nonzero(kept)))


def relabelled(labels: Labels, numbers: NDArray[Number]) -> NDArray[Number]:
    """``numbers[labels]``, without a copy of the labels as 64-bit indices."""
    return _look_up(labels.ravel(), numbers).reshape(labels.shape)


@kernel
def _look_up(labels: Labels, numbers: NDArray[Number]) -> NDArray[Number]:
    result = np.empty(len(labels), dtype=numbers.dtype)
    for i in range(len(labels)):
        result[i] = numbers[np.uint64(labels[i])]
    return result


def painted(starts: Indices, stops: Indices, owners: Indices, shape: tuple[int, ...]) -> Labels:
    """The image, in the smallest type that serves, with each flat span set to its owner."""
    labels = np.zeros(shape, np.min_scalar_type(owners.max(initial=0)))
    _paint(starts, stops, owners, labels.ravel())
    return labels


@kernel
def _paint(starts: Indices, stops: Indices, owners: Indices, labels: Labels) -> None:
    first = 0
    for i in range(len(owners)):  # Spans that continue each other are filled in one go.
        if i + 1 == len(owners) or owners[i + 1] != owners[i] or starts[i + 1] != stops[i]:
            labels[starts[first] : stops[i]] = owners[i]
            first = i + 1


@kernel
def four_neighbours(pixel: int, width: int, size: int) -> tuple[np.uint64, ...]:
    """In a flattened image. The pixel itself stands in for any that lie outside."""
    column = np.uint32(pixel) % np.uint32(width)
    return (
        np.uint64(pixel - width * (pixel >= width)),
        np.uint64(pixel - (column > 0)),
        np.uint64(pixel + (column + 1 < width)),
        np.uint64(pixel + width * (pixel + width < size)),
    )


@kernel
def root_of(parents: Labels, i: int) -> int:
    """In a union-find forest."""
    while parents[i] != i:
        parents[i] = parents[parents[i]]
        i = parents[i]
    return i
