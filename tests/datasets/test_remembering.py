import numpy as np

from segtune.datasets import Dataset, Item
from segtune.datasets.remembering import remembering
from segtune.sample import Frame, Sample


def test_only_what_fits_the_budget_is_kept(monkeypatch):
    monkeypatch.setattr("segtune.datasets.remembering._BUDGET", 500)
    pixels = np.zeros((10, 10), np.uint8)
    items = tuple(Item(name, lambda: Sample(Frame(pixels), pixels)) for name in "abcd")
    dataset = remembering(Dataset("small", items))
    assert [item.load() is item.load() for item in dataset.items] == [True, True, False, False]
