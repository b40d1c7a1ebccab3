import itertools
import random

import pytest

from segtune.datasets import Dataset, Item
from segtune.datasets.survey import Survey
from segtune.errors import UserError
from segtune.protocol.splits import check_splits, draw_splits


def dataset(count, group=lambda index: None, pool=lambda index: None):
    items = (Item(f"{index:03}", None, group(index), pool(index)) for index in range(count))
    return Dataset("names", tuple(items))


def splits_of(images, seed=0, sets=10, set_size=6):
    return draw_splits(images, seed=seed, sets=sets, set_size=set_size)


@pytest.mark.parametrize(
    ("count", "sizes"),
    [(40, [14, 13, 13]), (30, [10, 10, 10]), (24, [8, 8, 8]), (400, [140, 130, 130]), (3, [1] * 3)],
)
def test_pools_are_dealt_14_13_13(count, sizes):
    assert [len(names) for names in splits_of(dataset(count)).pools.values()] == sizes


def test_pools_part_the_images_and_keep_groups_whole():
    for seed in range(40):
        rng = random.Random(seed)
        images = dataset(rng.randint(30, 60), group=lambda _, rng=rng: f"g{rng.randint(0, 7)}")
        splits = splits_of(images, seed)
        dealt = sorted(itertools.chain(*splits.pools.values()))
        assert dealt == [item.name for item in images.items]
        groups = [{splits.groups[name] for name in names} for names in splits.pools.values()]
        assert all(groups)
        assert sum(map(len, groups)) == len(set().union(*groups))
        for pool, sets in splits.sets.items():
            assert all(set(names) <= set(splits.pools[pool]) for names in sets)


@pytest.mark.parametrize(
    ("count", "size", "distinct"), [(39, 6, 10), (21, 6, 7), (18, 5, 6), (6, 1, 2), (3, 1, 1)]
)
def test_sets_are_distinct_while_they_can_be(count, size, distinct):
    sets = splits_of(dataset(count)).sets["test"]
    assert [len(set(names)) for names in sets] == [size] * 10
    assert len(set(sets[:distinct])) == len(set(sets)) == distinct


def test_splits_follow_the_names_and_the_seed_alone():
    images = dataset(12)
    assert splits_of(Dataset("other", images.items[::-1])) == splits_of(images)
    assert splits_of(images, seed=1) != splits_of(images)
    # Runs from different releases can be compared only while this holds.
    assert splits_of(images).pools["test"] == ("001", "005", "010", "011")


def test_named_pools_are_kept():
    images = dataset(9, pool=lambda index: ["train", "validation", "test"][index // 3])
    assert splits_of(images).pools["test"] == ("006", "007", "008")


def test_too_few_images_or_groups_are_refused():
    with pytest.raises(UserError, match="too few images: 2"):
        splits_of(dataset(2))
    with pytest.raises(UserError, match="too few groups of images: 2"):
        splits_of(dataset(20, group=lambda index: str(index % 2)))


def test_leaks_and_empty_sets_are_refused():
    splits = splits_of(dataset(12))
    digests = {name: name for names in splits.pools.values() for name in names}
    (first, second, *_), _, (last, *_) = splits.pools.values()
    check_splits(splits, Survey("", digests | {second: first}, frozenset([last])))
    with pytest.raises(UserError, match="same image, in different pools"):
        check_splits(splits, Survey("", digests | {last: first}, frozenset()))
    with pytest.raises(UserError, match="a test set has no true region"):
        check_splits(splits, Survey("", digests, frozenset(splits.sets["test"][0])))
