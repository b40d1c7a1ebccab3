"""What segtune asks of a segmenter.

A segmenter is a function ``segment(image, **parameters)`` that returns an integer array of the
image's height and width, with 0 for no region. The same arguments must give the same result.

When its first steps read only some parameters, declare them as stages. Each takes the result of
the one before, and names the parameters that it reads. A stage then runs once per image and
values read so far, however many settings share them:

>>> def smooth(image, sigma): return image / sigma
>>> def threshold(smoothed, level): return (smoothed > level).astype(int)
>>> segment = stages(smooth, threshold)
>>> segment(np.array([[1.0, 8.0]]), sigma=2, level=1)
array([[0, 1]])
"""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError
from segtune.parameters import Parameter, Setting, Value, defaults_of
from segtune.sample import InputKind, Labels


@dataclass(frozen=True)
class Stage:
    function: Callable[..., Any]
    reads: tuple[str, ...]
    pure: bool = False
    """It never writes to its input, which therefore need not be copied."""

    def __call__(self, previous: Any, setting: Mapping[str, Value]) -> Any:
        read = {name: setting[name] for name in self.reads if name in setting}
        return self.function(previous, **read)


@dataclass(frozen=True)
class Stages:
    """A segmenter function made of stages. Build it with ``stages``."""

    stages: tuple[Stage, ...]

    def __call__(self, image: NDArray[Any], **parameters: Value) -> Any:
        if unread := set(parameters).difference(*(stage.reads for stage in self.stages)):
            raise TypeError(f"no stage reads {', '.join(sorted(unread))}")
        result = image
        for stage in self.stages:
            result = stage(result, parameters)
        return result


def stages(*functions: Callable[..., Any], pure: bool = False) -> Stages:
    """Chain functions into a segmenter whose early results are shared between settings.

    Each stage gets a private copy of its input, unless ``pure`` promises that none writes to it.
    """
    return Stages(
        tuple(
            Stage(function, tuple(inspect.signature(function).parameters)[1:], pure)
            for function in functions
        )
    )


@dataclass(frozen=True)
class Segmenter:
    """A function with what the tuner must know about it. It is sent to workers by cloudpickle."""

    name: str
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...]
    """Most important first."""
    input: InputKind = "image"
    source: str = ""
    """A digest of its code, so that a run is never resumed with other code."""

    @property
    def defaults(self) -> Setting:
        return defaults_of(self.parameters)

    @property
    def stages(self) -> tuple[Stage, ...]:
        """The declared stages, or the whole function as one."""
        declared: tuple[Stage, ...] | None = getattr(self.function, "stages", None)
        return declared or (Stage(self.function, tuple(self.defaults)),)

    def checked(self, result: object, shape: tuple[int, int]) -> Labels:
        """The function's ``result`` for an image of this ``shape``, if it keeps the contract."""
        if not isinstance(result, np.ndarray):
            problem = f"a {type(result).__name__}"
        elif result.shape != shape:
            problem = f"an array of shape {result.shape}"
        elif result.dtype == bool:
            problem = "a Boolean mask, which scipy.ndimage.label would split into regions"
        elif not np.issubdtype(result.dtype, np.integer):
            problem = f"{result.dtype} values"
        else:
            return result
        raise UserError(
            f"the segmenter {self.name} must return an integer array of shape {shape}, one label "
            f"per region and 0 for none, but it returned {problem}."
        )
