"""One parameter's values, numbered by integer coordinates.

A *position* is a place in the range scaled to 0..1 (in the logarithm, for a log range). All
arithmetic is exact or decimal, so a value is the same on every machine, and as tidy as its range.
"""

from abc import ABC, abstractmethod
from decimal import Context, Decimal
from fractions import Fraction
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

_DECIMALS = Context(prec=40)


class Axis(ABC):
    """Values at the coordinates 0 to ``last``."""

    last: int
    is_discrete = True

    @abstractmethod
    def value(self, coordinate: int) -> Any: ...

    @abstractmethod
    def position_of(self, value: Any) -> Fraction: ...

    @abstractmethod
    def coordinate_at(self, position: Fraction) -> int:
        """The coordinate nearest a position in 0..1."""

    def position(self, coordinate: int) -> Fraction:
        return self.position_of(self.value(coordinate))

    def nearest(self, value: Any) -> int:
        return self.coordinate_at(self.position_of(value))

    def evenly(self, count: int) -> list[int]:
        """``count`` evenly spaced coordinates with both ends, less repeats."""
        return sorted({self.coordinate_at(Fraction(i, count - 1)) for i in range(count)})

    def around(self, coordinate: int, step: Fraction) -> list[int]:
        """A coordinate and those a step to either side, within the range."""
        # Stepping from a multiple of the step keeps rounding errors from adding up.
        centre = round(self.position(coordinate) / step) * step
        below = self.coordinate_at(_clamped(centre - step))
        above = self.coordinate_at(_clamped(centre + step))
        if self.is_discrete:
            # As other axes refine, the best whole value may move, so the step stays at least one.
            below, above = min(below, coordinate - 1), max(above, coordinate + 1)
        return sorted({c for c in (below, coordinate, above) if 0 <= c <= self.last})


class _Scale:
    """Converts between the numbers of a range and their positions."""

    def __init__(self, distribution: FloatDistribution | IntDistribution) -> None:
        self.low, self.high = _as_written(distribution.low), _as_written(distribution.high)
        self._log = distribution.log

    def number_at(self, position: Fraction) -> Fraction:
        if not self._log:
            return self.low + position * (self.high - self.low)
        ratio = _DECIMALS.power(_decimal(self.high / self.low), _decimal(position))
        return self.low * Fraction(ratio)

    def position_of(self, value: float) -> Fraction:
        number = min(max(_as_written(value), self.low), self.high)
        if not self._log:
            return (number - self.low) / (self.high - self.low)
        position = _ln(number / self.low) / _ln(self.high / self.low)
        # Recovers simple fractions exactly, so that equal distances tie.
        return position.limit_denominator(10**18)


class _Continuous(Axis):
    is_discrete = False

    def __init__(self, distribution: FloatDistribution, divisions: int) -> None:
        self._scale = _Scale(distribution)
        self.last = divisions

    def value(self, coordinate: int) -> float:
        return float(self._scale.number_at(Fraction(coordinate, self.last)))

    def position_of(self, value: float) -> Fraction:
        return self._scale.position_of(value)

    def position(self, coordinate: int) -> Fraction:
        return Fraction(coordinate, self.last)

    def coordinate_at(self, position: Fraction) -> int:
        # In a very narrow range, several coordinates share one float. One of them stands for all.
        return round(self.position_of(self.value(round(position * self.last))) * self.last)


class _Stepped(Axis):
    def __init__(self, distribution: FloatDistribution | IntDistribution, step: float) -> None:
        self._scale = _Scale(distribution)
        self._step = _as_written(step)
        self._type = int if isinstance(distribution, IntDistribution) else float
        self.last = round((self._scale.high - self._scale.low) / self._step)

    def value(self, coordinate: int) -> float:
        return self._type(min(self._scale.low + coordinate * self._step, self._scale.high))

    def position_of(self, value: float) -> Fraction:
        return self._scale.position_of(value)

    def coordinate_at(self, position: Fraction) -> int:
        return round((self._scale.number_at(position) - self._scale.low) / self._step)


class _Choices(Axis):
    def __init__(self, distribution: CategoricalDistribution) -> None:
        self._distribution = distribution
        self.last = len(distribution.choices) - 1

    def value(self, coordinate: int) -> Any:
        return self._distribution.choices[coordinate]

    def position_of(self, value: Any) -> Fraction:
        return Fraction(int(self._distribution.to_internal_repr(value)), self.last)

    def coordinate_at(self, position: Fraction) -> int:
        return round(position * self.last)


class _Fixed(Axis):
    last = 0

    def __init__(self, value: Any) -> None:
        self._value = value

    def value(self, coordinate: int) -> Any:
        return self._value

    def position_of(self, value: Any) -> Fraction:
        return Fraction(0)

    def coordinate_at(self, position: Fraction) -> int:
        return 0


def axis_of(distribution: BaseDistribution, divisions: int) -> Axis:
    """The axis of a distribution. A continuous range is cut into ``divisions`` equal parts."""
    if isinstance(distribution, CategoricalDistribution):
        return _Fixed(distribution.choices[0]) if distribution.single() else _Choices(distribution)
    if not isinstance(distribution, FloatDistribution | IntDistribution):
        raise TypeError(f"{distribution!r} is not a float, int or categorical distribution.")
    if distribution.single():
        return _Fixed(distribution.low)
    if distribution.step is not None:
        return _Stepped(distribution, distribution.step)
    assert isinstance(distribution, FloatDistribution)
    return _Continuous(distribution, divisions)


def _as_written(number: float) -> Fraction:
    """0.1 as one tenth, not as the binary float nearest to it."""
    return Fraction(str(number))


def _clamped(position: Fraction) -> Fraction:
    return min(max(position, Fraction(0)), Fraction(1))


def _decimal(number: Fraction) -> Decimal:
    return _DECIMALS.divide(number.numerator, number.denominator)


def _ln(number: Fraction) -> Fraction:
    return Fraction(_DECIMALS.ln(_decimal(number)))
