"""Pools and sets of images. They depend on the data and the seed alone."""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence

from segtune.datasets import Dataset
from segtune.datasets.survey import Survey
from segtune.errors import UserError, refuse_if_any
from segtune.record import POOLS, Pool, Splits

_SHARES: dict[Pool, int] = {"train": 14, "validation": 13, "test": 13}


def draw_splits(dataset: Dataset, *, seed: int, sets: int, set_size: int) -> Splits:
    rng = random.Random(seed)
    items = sorted(dataset.items, key=lambda item: item.name)
    groups = {item.name: item.group for item in items if item.group is not None}
    pools = {pool: tuple(item.name for item in items if item.pool == pool) for pool in POOLS}
    if not all(pools.values()):
        pools = _deal(dataset.name, [item.name for item in items], groups, rng)
    drawn = {pool: _draw_sets(names, sets, set_size, rng) for pool, names in pools.items()}
    return Splits(pools, drawn, groups)


def check_splits(splits: Splits, survey: Survey) -> None:
    """Refuse pools that leak into each other, and sets with nothing to find."""
    problems = [
        f"{' and '.join(names)} are the same image, in different pools, so the test would leak. "
        "Remove the copy, or keep them together with dataset.group."
        for names in _across_pools(splits, survey.pixel_digests).values()
    ]
    problems += [
        f"the group {group} lies in several pools ({', '.join(names)}), so the test would leak. "
        "Move its images into one."
        for group, names in _across_pools(splits, splits.groups).items()
    ]
    problems += [
        f"a {pool} set has no true region: {', '.join(names)}. Check those labels and "
        "dataset.ignore, or raise protocol.set_size."
        for pool, sets in splits.sets.items()
        for names in dict.fromkeys(sets)
        if survey.without_regions.issuperset(names)
    ]
    refuse_if_any(problems)


def images_in_use(splits: Splits) -> list[str]:
    """The test and validation pools, then the images that some training set holds."""
    training = sorted({name for names in splits.sets["train"] for name in names})
    return [*splits.pools["test"], *splits.pools["validation"], *training]


def _deal(
    dataset_name: str, names: Sequence[str], groups: dict[str, str], rng: random.Random
) -> dict[Pool, tuple[str, ...]]:
    units: dict[tuple[bool, str], list[str]] = defaultdict(list)
    for name in names:
        units[name in groups, groups.get(name, name)].append(name)
    if len(units) < len(POOLS):
        raise UserError(
            f"the dataset {dataset_name} has too few {'groups of ' if groups else ''}images: "
            f"{len(units)}. Training, validation and test need at least one each, and a verdict "
            "needs 18 in all."
        )
    members = list(units.values())
    dealt: dict[Pool, list[str]] = {pool: [] for pool in POOLS}
    for index in _shuffled(range(len(members)), rng):
        emptiest = min(POOLS, key=lambda pool: len(dealt[pool]) / _SHARES[pool])
        dealt[emptiest] += members[index]
    return {pool: tuple(sorted(names)) for pool, names in dealt.items()}


def _draw_sets(
    pool: Sequence[str], count: int, set_size: int, rng: random.Random
) -> tuple[tuple[str, ...], ...]:
    size = max(1, min(set_size, len(pool) - 1))
    sets: list[tuple[str, ...]] = []
    recent: set[tuple[str, ...]] = set()
    while len(sets) < count:
        if len(recent) == math.comb(len(pool), size):
            recent.clear()
        drawn = tuple(pool[index] for index in sorted(_shuffled(range(len(pool)), rng)[:size]))
        if drawn not in recent:
            recent.add(drawn)
            sets.append(drawn)
    return tuple(sets)


def _shuffled(indices: Iterable[int], rng: random.Random) -> list[int]:
    # Only random() is promised to give the same numbers in every version of Python.
    return sorted(indices, key=lambda _: rng.random())


def _across_pools(splits: Splits, key_of: dict[str, str]) -> dict[str, list[str]]:
    """The images that share a key without sharing a pool."""
    pool_of = {name: pool for pool, names in splits.pools.items() for name in names}
    sharing = defaultdict(list)
    for name, key in key_of.items():
        sharing[key].append(name)
    return {
        key: names for key, names in sharing.items() if len({pool_of[name] for name in names}) > 1
    }
