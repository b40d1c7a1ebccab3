import random

import numpy as np

from segtune.evaluation.memory import BoundedCache, size_of


def test_the_bound_holds():
    rng, cache, sizes = random.Random(0), BoundedCache(1000), {}
    for key in range(500):
        sizes[key] = rng.choice([1, 50, 400, 2000])
        cache.put(key, -key, sizes[key])
        held = [each for each in sizes if each in cache]
        assert sum(sizes[each] for each in held) <= 1000
        assert all(cache.get(each) == -each for each in rng.sample(held, min(2, len(held))))


def test_results_used_once_do_not_flush_those_in_use():
    cache = BoundedCache(1000)
    cache.put("early", "shared", 600)
    cache.get("early")
    for key in range(100):
        cache.put(key, None, 100)
    assert cache.get("early") == "shared"


def test_size_counts_nested_arrays_once_and_not_the_previous_stage():
    earlier, own = np.zeros(100_000, np.uint8), np.zeros(10_000, np.uint8)
    assert 10_000 < size_of({"a": (earlier, [own, own])}, beyond=(earlier,)) < 11_000
