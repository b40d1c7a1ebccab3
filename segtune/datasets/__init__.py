"""Where images and their ground truth come from."""

from segtune.datasets.contract import Dataset, Item

__all__ = ["Dataset", "Item"]
