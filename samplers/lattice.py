"""The points that a search may visit: tuples of integers, so that equality is exact."""

import heapq
import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache, partial
from typing import Any, TypeAlias

from optuna.distributions import BaseDistribution

from .axes import Axis, axis_of

Point: TypeAlias = tuple[int, ...]

_HALVINGS = 30
"""How often the grid's spacing can be halved along a continuous axis."""


class Box:
    """Every combination of some coordinates of each axis, in order, and never held in memory."""

    def __init__(self, coordinates: Iterable[list[int]]) -> None:
        self.coordinates = list(coordinates)
        self.size = math.prod(map(len, self.coordinates))

    def __iter__(self) -> Iterator[Point]:
        return itertools.product(*self.coordinates)

    def __len__(self) -> int:
        return self.size

    def __contains__(self, point: Any) -> bool:
        return all(c in allowed for c, allowed in zip(point, self.coordinates, strict=True))


class Lattice:
    """A search space, with a grid of ``grid_points`` values an axis and ever finer points between.

    >>> from optuna.distributions import FloatDistribution
    >>> lattice = Lattice({"x": FloatDistribution(0.05, 0.85)}, grid_points=5)
    >>> [lattice.values(point)["x"] for point in lattice.grid]
    [0.05, 0.25, 0.45, 0.65, 0.85]
    """

    def __init__(
        self,
        space: Mapping[str, BaseDistribution],
        grid_points: int,
        defaults: Mapping[str, Any] | None = None,
    ) -> None:
        if grid_points < 2:
            raise ValueError(f"A grid needs 2 or more points an axis, not {grid_points}.")
        self.space = dict(space)
        self.grid_points = grid_points
        self._given = {name: value for name, value in (defaults or {}).items() if name in space}
        divisions = (grid_points - 1) << _HALVINGS
        self._axes = {name: axis_of(self.space[name], divisions) for name in space}
        self.grid = Box(axis.evenly(grid_points) for axis in self._axes.values())
        self.size = math.prod(axis.last + 1 for axis in self._axes.values())

        self.defaults: dict[str, Any] = {}
        """As given, or else the middle of the range."""
        self._home: dict[str, Fraction] = {}
        for name, axis in self._axes.items():
            if name in self._given:
                self.defaults[name] = self._given[name]
                self._home[name] = axis.position_of(self._given[name])
            else:
                self._home[name] = Fraction(1, 2)
                self.defaults[name] = axis.value(axis.coordinate_at(self._home[name]))

        # Exact arithmetic is slow, but a search meets only a few dozen coordinates an axis.
        self._value = {name: cache(axis.value) for name, axis in self._axes.items()}
        self._nearest = {name: cache(axis.nearest) for name, axis in self._axes.items()}
        self._around = [cache(axis.around) for axis in self._axes.values()]
        self._squared_offset = [
            cache(partial(_squared_offset, axis, self._home[name]))
            for name, axis in self._axes.items()
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return Lattice, (self.space, self.grid_points, self._given)

    def values(self, point: Point) -> dict[str, Any]:
        return {name: value(c) for (name, value), c in zip(self._value.items(), point, strict=True)}

    def nearest(self, values: Mapping[str, Any]) -> Point:
        """The point nearest these values. Defaults stand in for missing ones."""
        values = {**self.defaults, **values}
        return tuple(nearest(values[name]) for name, nearest in self._nearest.items())

    def locate(self, values: Mapping[str, Any]) -> Point | None:
        """The point that has exactly these values, if there is one."""
        try:
            point = self.nearest(values)
        except ValueError:  # not a number, or not one of the choices
            return None
        return point if self.values(point).items() <= values.items() else None

    def step(self, refinement: int) -> Fraction:
        """The grid's spacing, halved ``refinement`` times, as a share of each range."""
        return Fraction(1, (self.grid_points - 1) << refinement)

    def around(self, point: Point, step: Fraction) -> Box:
        """The up to ``3^D`` points within a step of ``point``, itself included."""
        return Box(around(c, step) for around, c in zip(self._around, point, strict=True))

    def mean_neighbours(self, step: Fraction) -> Fraction:
        """How many other points lie within a step of a grid point, on average."""
        total = math.prod(
            sum(len(around(c, step)) for c in coordinates)
            for around, coordinates in zip(self._around, self.grid.coordinates, strict=True)
        )
        return Fraction(total, self.grid.size) - 1

    def tie_break(self, point: Point) -> tuple[Fraction, Point]:
        """A sort key: nearest the defaults first, then the lower coordinates."""
        offsets = (offset(c) for offset, c in zip(self._squared_offset, point, strict=True))
        return sum(offsets, Fraction(0)), point

    def best(self, scores: Mapping[Point, float], count: int) -> list[Point]:
        """The ``count`` points with the highest scores, best first."""
        cutoff = min(heapq.nlargest(count, scores.values()), default=0.0)
        contenders = [point for point, score in scores.items() if score >= cutoff]
        return sorted(contenders, key=lambda p: (-scores[p], self.tie_break(p)))[:count]


def _squared_offset(axis: Axis, home: Fraction, coordinate: int) -> Fraction:
    return (axis.position(coordinate) - home) ** 2
