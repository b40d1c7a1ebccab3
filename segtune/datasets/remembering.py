"""Sparing a small dataset its second reading."""

from dataclasses import replace
from functools import partial

from segtune.datasets.contract import Dataset, Item
from segtune.sample import Sample

_BUDGET = 96 * 2**20


def remembering(dataset: Dataset) -> Dataset:
    """The same dataset, which keeps the first images that it loads, for the workers to have."""
    kept: dict[str, Sample] = {}
    sizes: list[int] = []

    def load(item: Item) -> Sample:
        sample = kept.get(item.name) or item.load()
        if item.name not in kept and sum(sizes) < _BUDGET:
            arrays = sample.truth, sample.frame.image, sample.frame.depth, sample.frame.points
            sizes.append(sum(array.nbytes for array in arrays if array is not None))
            if sum(sizes) <= _BUDGET:
                kept[item.name] = sample
        return sample

    items = tuple(replace(item, load=partial(load, item)) for item in dataset.items)
    return replace(dataset, items=items)
