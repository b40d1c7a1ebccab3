"""The exhaustive search that hill climbing is measured against."""

from collections.abc import Mapping
from typing import Any

from optuna.distributions import BaseDistribution

from .lattice import Lattice
from .lattice_sampler import LatticeSampler
from .search import Exhaustive


class GridSampler(LatticeSampler):
    """Tries every combination of ``points`` evenly spaced values per parameter.

    With 9 points it has the resolution, and the very values, of ``HillClimbSampler``'s first
    refinement, and with 17 of its second. It takes fewer, down to 2, if the grid would exceed
    ``budget``. The other arguments are as there.

    >>> from optuna.distributions import FloatDistribution, IntDistribution
    >>> GridSampler({"x": FloatDistribution(0, 1), "n": IntDistribution(1, 3)}).estimated_trials()
    27
    """

    def __init__(
        self,
        space: Mapping[str, BaseDistribution],
        *,
        points: int = 9,
        budget: int | None = None,
        defaults: Mapping[str, Any] | None = None,
        seed: int | None = None,
    ) -> None:
        while budget is not None and points > 2 and Lattice(space, points, None).grid.size > budget:
            points -= 1
        super().__init__(Exhaustive(Lattice(space, points, defaults)), seed)
