"""The adaptive search of Min, Powell and Bowyer (2004)."""

from collections.abc import Mapping
from typing import Any

from optuna.distributions import BaseDistribution

from .lattice import Lattice
from .lattice_sampler import LatticeSampler
from .search import HillClimb


class HillClimbSampler(LatticeSampler):
    """Tries a coarse grid, then the ``3^D`` points around the best, halving the step each time.

    Integers, Booleans and choices (taken to be in order) are rounded, and their step never falls
    under one. No point is tried twice. See ``LatticeSampler`` for the ways to drive it.

    >>> import optuna
    >>> sampler = HillClimbSampler({"x": optuna.distributions.FloatDistribution(0, 8)})
    >>> study = optuna.create_study(sampler=sampler)
    >>> study.optimize(lambda trial: abs(trial.suggest_float("x", 0, 8) - 3))
    >>> [trial.params["x"] for trial in study.trials]
    [0.0, 2.0, 4.0, 6.0, 8.0, 3.0, 5.0, 2.5, 3.5]

    Args:
        space: The distribution of each parameter to search, as the objective suggests it.
        defaults: Ties go to the point nearest these values, or else nearest the centre.
        grid_points: Values per parameter in the first generation, both ends included.
        carry: How many of the best points are refined, as a share of ``grid_points^D``.
            At least one is.
        min_gain: The search ends after a refinement that improves the best value by less than
            this share of its magnitude.
        seed: For parameters outside ``space``. The search itself has no randomness.
    """

    def __init__(
        self,
        space: Mapping[str, BaseDistribution],
        *,
        defaults: Mapping[str, Any] | None = None,
        grid_points: int = 5,
        carry: float = 0.01,
        min_gain: float = 0.05,
        seed: int | None = None,
    ) -> None:
        super().__init__(HillClimb(Lattice(space, grid_points, defaults), carry, min_gain), seed)
