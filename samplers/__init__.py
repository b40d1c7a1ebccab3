"""Optuna samplers that search a lattice of settings, one generation of points at a time."""

from .axes import axis_of
from .grid import GridSampler
from .hill_climb import HillClimbSampler
from .lattice_sampler import LatticeSampler

__all__ = ["GridSampler", "HillClimbSampler", "LatticeSampler", "axis_of"]
