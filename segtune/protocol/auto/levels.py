"""The settings that ``auto`` may try. There are few values a parameter, so that studies meet on
the same settings, and settings on the same results of a segmenter's early stages.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.stats import qmc

from segtune.parameters import Parameter, Setting, Value
from segtune.protocol.space import positions_of, values_of

Floats: TypeAlias = NDArray[np.float64]
Point: TypeAlias = tuple[int, ...]
"""The index of each parameter's value."""

STEPS = (1 / 8, 1 / 16, 1 / 32)
"""From coarse to fine, as shares of a range."""

_NEAR_DEFAULTS = 5 / 16  # up to two coarse steps, each as likely as none
_MOVES = 150


class Levels:
    """Each parameter's default and evenly spaced values, with their positions in 0..1."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._values: dict[str, list[Value]] = {}
        self._positions: list[Floats] = []
        for parameter in parameters:
            even = values_of(parameter, round(1 / STEPS[-1]) + 1)
            values = self._values[parameter.name] = list(dict.fromkeys([parameter.default, *even]))
            self._positions.append(np.array(positions_of(parameter, values)))
        self.defaults: Point = (0,) * len(parameters)

    def setting(self, point: Point) -> Setting:
        named = zip(self._values.items(), point, strict=True)
        return {name: values[index] for (name, values), index in named}

    def positions(self, points: Sequence[Point]) -> Floats:
        columns = zip(self._positions, np.array(points).T, strict=True)
        return np.column_stack([positions[indices] for positions, indices in columns])

    def restored(self, point: Point, parameter: int) -> Point:
        """The point with this one parameter at its default."""
        return (*point[:parameter], self.defaults[parameter], *point[parameter + 1 :])

    def spread(self, count: int, rng: np.random.Generator) -> list[Point]:
        """The defaults, then points near them and points all over the space by turns."""
        home = self.positions([self.defaults])
        near, far = (qmc.LatinHypercube(home.size, seed=rng).random(count // 2) for _ in range(2))
        near = home + _rounded((2 * near - 1) * _NEAR_DEFAULTS, STEPS[0])
        by_turns = np.hstack([near, _anywhere(far, STEPS[0])]).reshape(-1, home.size)
        return list(dict.fromkeys([self.defaults, *self._nearest(by_turns)]))[:count]

    def around(
        self, leaders: Sequence[Point], step: float, rng: np.random.Generator
    ) -> list[Point]:
        """Leaders with one parameter changed at will or several a little, and points anywhere."""
        size = len(self.defaults)
        moved = [_anywhere(rng.random((_MOVES, size)), step)]
        for origin in self.positions(leaders):
            for index, positions in enumerate(self._positions):
                line = np.tile(origin, (len(positions), 1))
                line[:, index] = _rounded(positions, step)
                moved.append(line)
            moved.append(origin + step * rng.integers(-1, 2, (_MOVES, size)))
        return list(dict.fromkeys(self._nearest(np.vstack(moved))))

    def _nearest(self, places: Floats) -> list[Point]:
        columns = zip(self._positions, places.T, strict=True)
        indices = [
            abs(wanted[:, None] - known).argmin(axis=1).tolist() for known, wanted in columns
        ]
        return list(zip(*indices, strict=True))


def _rounded(places: Floats, step: float) -> Floats:
    return np.round(places / step) * step


def _anywhere(uniform: Floats, step: float) -> Floats:
    """Multiples of the step, with the ends as likely as the rest."""
    return np.floor(uniform * (1 / step + 1)) * step
