"""What can be tuned."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from segtune.errors import UserError

Value: TypeAlias = bool | int | float | str
Setting: TypeAlias = dict[str, Value]
"""A value for every parameter, by name."""


@dataclass(frozen=True)
class Parameter:
    """One parameter, its default and the range to search.

    >>> Parameter("sigma", "float", default=1, low=0.5, high=4).default
    1.0
    """

    name: str
    type: Literal["float", "int", "bool", "choice"]
    default: Value
    low: float | None = None
    high: float | None = None
    log: bool = False
    choices: tuple[Value, ...] = ()
    """In order: the search takes neighbours in this list to be alike."""

    def __post_init__(self) -> None:
        if problem := self._problem():
            raise UserError(f"parameters.{self.name}: {problem}")
        if self.is_numeric:
            number = int if self.type == "int" else float
            for field in ("default", "low", "high"):
                object.__setattr__(self, field, number(getattr(self, field)))
        object.__setattr__(self, "choices", tuple(self.choices))
        if self.choices:  # 1.0 equals the choice 1, but the function would see the difference
            object.__setattr__(self, "default", self.choices[self.choices.index(self.default)])

    @property
    def is_numeric(self) -> bool:
        return self.type in ("float", "int")

    @property
    def options(self) -> tuple[Value, ...]:
        """Every value of a choice or a Boolean."""
        return self.choices or (False, True)

    def edge_at(self, value: Value) -> Literal["low", "high"] | None:
        """The end of the range that ``value`` sits on, if any: the best may lie beyond it."""
        if not self.is_numeric or self.low == self.high:
            return None
        return "low" if value == self.low else "high" if value == self.high else None

    def _problem(self) -> str | None:
        if self.is_numeric:
            return self._range_problem()
        if self.type not in ("bool", "choice"):
            return f"the type {self.type!r} is unknown. Use float, int, bool or choice."
        if self.low is not None or self.high is not None or self.log:
            return f"a {self.type} has no low, high or log. Remove them."
        if self.type == "bool":
            is_bool = isinstance(self.default, bool)
            return None if is_bool else f"the default must be true or false, not {self.default!r}."
        if len(set(self.choices)) < len(self.choices):
            return f"its choices {list(self.choices)} hold one value twice. Remove the repeat."
        if self.default not in self.choices:
            return f"the default {self.default!r} is not among its choices {list(self.choices)}."
        return None

    def _range_problem(self) -> str | None:
        if self.low is None or self.high is None:
            return "a number needs both low and high, the ends of the range to search."
        if self.choices:
            return "only the type choice has choices. Change the type, or remove them."
        for field in ("default", "low", "high"):
            value = getattr(self, field)
            if isinstance(value, bool | str) or not math.isfinite(value):
                return f"{field} must be a finite number, not {value!r}."
            if self.type == "int" and value != int(value):
                return f"{field} must be a whole number, not {value}. Round it, or use type float."
        if self.low > self.high:
            return f"low ({self.low:g}) is above high ({self.high:g}). Swap them."
        if self.log and self.low <= 0:
            return f"a log range must start above 0, not at {self.low:g}. Raise low, or drop log."
        if not self.low <= float(self.default) <= self.high:
            return (
                f"the default {self.default:g} is outside its range, {self.low:g} to "
                f"{self.high:g}. Change the default, or widen low and high."
            )
        return None


def defaults_of(parameters: Iterable[Parameter]) -> Setting:
    return {parameter.name: parameter.default for parameter in parameters}


def format_value(value: Value) -> str:
    """A value as people read it and as YAML spells it."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.6g}" if isinstance(value, float) else str(value)


def format_setting(setting: Setting) -> str:
    return " ".join(f"{name}={format_value(value)}" for name, value in setting.items())
