"""Parameters as Optuna sees them."""

from collections.abc import Iterable

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from segtune.parameters import Parameter, Value
from segtune.samplers import axis_of


def space_of(parameters: Iterable[Parameter]) -> dict[str, BaseDistribution]:
    return {parameter.name: _distribution(parameter) for parameter in parameters}


def values_of(parameter: Parameter, count: int) -> list[Value]:
    """All its choices, or up to ``count`` evenly spaced values with both ends of its range."""
    axis = axis_of(_distribution(parameter), count - 1)
    return list(parameter.choices or map(axis.value, axis.evenly(count)))


def positions_of(parameter: Parameter, values: Iterable[Value]) -> list[float]:
    """Where they lie in its range, scaled to 0..1."""
    axis = axis_of(_distribution(parameter), 1)
    return [float(axis.position_of(value)) for value in values]


def _distribution(parameter: Parameter) -> BaseDistribution:
    low, high = parameter.low, parameter.high
    if low is None or high is None:
        return CategoricalDistribution(parameter.options)
    if parameter.type == "int":
        return IntDistribution(int(low), int(high), log=parameter.log)
    return FloatDistribution(low, high, log=parameter.log)
