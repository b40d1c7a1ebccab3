"""A store of intermediate results under a memory bound."""

import sys
from collections import OrderedDict
from collections.abc import Hashable, Iterator, Mapping
from typing import Any


class BoundedCache:
    """Drops the least recently used, and first those that were never reused.

    Most late-stage results serve one setting only. Kept apart, they cannot flush the early
    results that serve thousands.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._new: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._reused: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self._new_size = self._size = 0

    def __contains__(self, key: Hashable) -> bool:
        return key in self._reused or key in self._new

    def get(self, key: Hashable) -> Any:
        if key in self._new:
            self._reused[key] = self._new.pop(key)
            self._new_size -= self._reused[key][1]
        self._reused.move_to_end(key)
        return self._reused[key][0]

    def put(self, key: Hashable, value: Any, size: int) -> None:
        self._new[key] = value, size
        self._new_size += size
        self._size += size
        while self._size > self._budget:
            from_new = self._new_size > self._budget // 4 or not self._reused
            _, (_, freed) = (self._new if from_new else self._reused).popitem(last=False)
            self._size -= freed
            self._new_size -= freed * from_new


def size_of(value: Any, *, beyond: Any = None) -> int:
    """Roughly the bytes that ``value`` holds and ``beyond`` does not."""
    seen: set[int] = set()
    sum(_sizes(beyond, seen))
    return sum(_sizes(value, seen))


def _sizes(value: Any, seen: set[int]) -> Iterator[int]:
    pending = [value]
    while pending:
        value = pending.pop()
        if id(value) in seen:
            continue
        seen.add(id(value))
        if isinstance(size := getattr(value, "nbytes", None), int):
            yield size
            continue
        yield sys.getsizeof(value)
        if isinstance(value, tuple | list):
            pending.extend(value)
        elif isinstance(value, Mapping):
            pending.extend(value.values())
        elif not callable(value):
            pending.extend(getattr(value, "__dict__", {}).values())
