"""Which surface suits some pixels, and whether they are better taken as two."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segtune.segmenters.ub_curved.cloud import Pixels
from segtune.segmenters.ub_curved.surfaces import (
    CYCLIDE,
    KINDS,
    PLANE,
    QUADRIC,
    Equation,
    fit_surfaces,
)

SAMPLE_SIZE = 400

# More terms always fit better, so they must win by this factor.
_HANDICAPS = {PLANE: 1.0, QUADRIC: 1.15, CYCLIDE: 1.5}
_LEAST_ERROR = 0.3  # noises; below it, a better fit means nothing


class Patch(NamedTuple):
    """A sample of some pixels, and a surface fitted to it."""

    sample: Pixels
    kind: int
    equation: Equation
    error: float
    """RMS, in noises."""

    @property
    def cost(self) -> float:
        return max(self.error, _LEAST_ERROR) * _HANDICAPS[self.kind]


@dataclass(frozen=True)
class Judge:
    fit_tolerance: float
    join_gain: float

    def fit(self, sample: Pixels) -> Patch:
        """The surface that costs least, looking no further than the first that is good enough."""
        equations, errors = fit_surfaces(sample)
        tried = []
        for kind, equation, error in zip(KINDS, equations, errors.tolist(), strict=True):
            tried.append(Patch(sample, kind, equation, error))
            if self.accepts(tried[-1]):
                break
        return min(tried, key=lambda patch: patch.cost)

    def accepts(self, patch: Patch) -> bool:
        # A cyclide is supple enough to pass for two quadrics, so it must beat them.
        return patch.kind != CYCLIDE and patch.error <= self.fit_tolerance

    def is_one(self, whole: Patch, parts: Sequence[Patch]) -> bool:
        """Whether the parts gain too little from surfaces of their own."""
        return self.accepts(whole) or whole.cost <= self.join_gain * cost_of(parts)

    def joined(self, a: Patch, b: Patch) -> Patch | None:
        """The two as one patch, if one surface serves both."""
        sample = np.concatenate([a.sample, b.sample])
        whole = self.fit(sample)
        if not self.is_one(whole, (a, b)):
            return None
        return (
            whole._replace(sample=sample[::2].copy()) if len(sample) > 1.5 * SAMPLE_SIZE else whole
        )


def cost_of(parts: Sequence[Patch]) -> float:
    squares = sum(len(part.sample) * part.cost * part.cost for part in parts)
    return math.sqrt(squares / sum(len(part.sample) for part in parts))
