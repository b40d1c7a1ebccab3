"""Searches that go a generation at a time, and the bookkeeping that runs one. Higher is better."""

import itertools
import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Protocol, TypeAlias

from .lattice import Lattice, Point

Scores: TypeAlias = Mapping[Point, float | None]
"""Each point tried, with ``None`` where it gave no value."""

_USUAL_REFINEMENTS = 2


class Strategy(Protocol):
    @property
    def lattice(self) -> Lattice: ...

    def generations(self, scores: Scores) -> Iterator[Collection[Point]]:
        """Yields each generation's points, and is resumed once ``scores`` holds them all.

        It reads only the scores of points that it has yielded. Its path then depends on nothing
        but the objective, which is how a stored search is taken up again.
        """

    def estimated_size(self) -> int: ...


@dataclass(frozen=True)
class Exhaustive:
    """The whole grid, as one generation."""

    lattice: Lattice

    def generations(self, scores: Scores) -> Iterator[Collection[Point]]:
        yield self.lattice.grid

    def estimated_size(self) -> int:
        return self.lattice.grid.size


@dataclass(frozen=True)
class HillClimb:
    """The grid, then the neighbours of the best points at half the step, while that pays."""

    lattice: Lattice
    carry: float
    min_gain: float

    def __post_init__(self) -> None:
        if not 0 <= self.carry <= 1:
            raise ValueError(f"carry is a share of the grid, from 0 to 1, not {self.carry}.")
        if not self.min_gain >= 0:
            raise ValueError(f"min_gain must be 0 or more, not {self.min_gain}.")

    @property
    def carried(self) -> int:
        full_grid = self.lattice.grid_points ** len(self.lattice.space)
        return max(1, math.floor(Fraction(str(self.carry)) * full_grid))

    def generations(self, scores: Scores) -> Iterator[Collection[Point]]:
        lattice = self.lattice
        generation: Collection[Point] = lattice.grid
        tried: set[Point] = set()
        scored: dict[Point, float] = {}
        previous_best = None
        for refinement in itertools.count(1):
            yield generation
            tried.update(generation)
            scored.update((p, score) for p in generation if (score := scores[p]) is not None)
            leaders = lattice.best(scored, self.carried)
            if not leaders or not self._paid(previous_best, scored[leaders[0]]):
                return
            previous_best = scored[leaders[0]]
            step = lattice.step(refinement)
            neighbours = {point for leader in leaders for point in lattice.around(leader, step)}
            generation = dict.fromkeys(sorted(neighbours - tried))
            if not generation:
                return

    def estimated_size(self) -> int:
        lattice = self.lattice
        leaders = min(self.carried, lattice.grid.size)
        refinement = round(leaders * lattice.mean_neighbours(lattice.step(1)))
        return min(lattice.grid.size + _USUAL_REFINEMENTS * refinement, lattice.size)

    def _paid(self, before: float | None, after: float) -> bool:
        if before is None:
            return True
        # Rounding must not decide a gain of exactly min_gain, such as 0.8 to 0.84.
        gain, needed = after - before, self.min_gain * abs(before)
        return gain > 0 and (not gain < needed or math.isclose(gain, needed))


class Search:
    """Hands out a strategy's points, each once, and takes their scores back in any order."""

    def __init__(self, generations: Callable[[Scores], Iterator[Collection[Point]]]) -> None:
        self._scores: dict[Point, float | None] = {}
        self._out: set[Point] = set()
        self._generations = generations(self._scores)
        self.generation = -1
        self.is_over = False
        self._advance()

    @property
    def ready(self) -> int:
        """How many points ``take`` can give before more scores come in."""
        return self._untouched

    def take(self) -> Point:
        point = next(point for point in self._queue if not self._is_touched(point))
        self._untouched -= 1
        self._out.add(point)
        return point

    def reserve(self, point: Point) -> None:
        """Note that a point is being scored, though ``take`` did not give it."""
        if not self._is_touched(point):
            self._untouched -= point in self._points
            self._out.add(point)

    def record(self, point: Point, score: float | None) -> None:
        """Take any point's score. Of several for one point, the first that is a number counts."""
        self.reserve(point)
        self._out.discard(point)
        if point not in self._scores:
            self._unscored -= point in self._points
        if self._scores.get(point) is None:
            self._scores[point] = score
        while not self._unscored and not self.is_over:
            self._advance()

    def _is_touched(self, point: Point) -> bool:
        return point in self._scores or point in self._out

    def _advance(self) -> None:
        self._points: Collection[Point] = next(self._generations, ())
        self._queue = iter(self._points)
        self._unscored: int = len(self._points) - sum(p in self._points for p in self._scores)
        self._untouched: int = self._unscored - sum(p in self._points for p in self._out)
        self.is_over = not self._points
        self.generation += not self.is_over
