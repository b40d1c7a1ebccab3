"""What the trainer asks of a search on one training set."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol, runtime_checkable

from segtune.counts import Counts, Objective
from segtune.evaluation.evaluator import Request
from segtune.parameters import Parameter, Setting


@dataclass(frozen=True)
class Problem:
    """All that a study may know."""

    parameters: Sequence[Parameter]
    images: Sequence[str]
    objective: Objective
    seed: int


class Trial(NamedTuple):
    setting: Setting
    counts: Counts
    """Summed over the images that it saw."""
    images: int
    """How many it saw: fewer than the set has, if it was dropped."""
    generation: int


@runtime_checkable
class Study(Protocol):
    """Ask, tell, and repeat until it asks for nothing. Settings hold trained parameters only."""

    def ask(self) -> list[Request]: ...

    def tell(self, counts: Sequence[Counts]) -> list[Trial]:
        """Takes each request's counts per image, and returns the trials that thereby end."""

    def best(self) -> Setting: ...
