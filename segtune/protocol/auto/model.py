"""A smooth guess at the AUC of every setting, from the trials so far."""

from warnings import catch_warnings

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import ThreadpoolController

from segtune.protocol.auto.levels import Floats

_LENGTHS = (0.25, 4.0)  # over which the AUC changes, as shares of a range
_NOISE = (0.02, 1.0)  # as shares of the values' variance
_GUESS_VARIANCE = 0.1  # likewise, and on top of the noise
_LEAST_SPREAD = 0.01  # in AUC
_SHORTLIST = 200
_THREADS = ThreadpoolController()  # With one, rounding cannot depend on the number of cores.


class Model:
    """A Gaussian process. It takes a lone peak for noise, and so prefers a plateau.

    ``positions`` is ``(trials, parameters)``, with each range scaled to 0..1. The values that are
    ``guessed`` come from a few images, and count for less.
    """

    def __init__(self, positions: Floats, values: Floats, guessed: NDArray[np.bool_]) -> None:
        shape = Matern(np.ones(positions.shape[1]), _LENGTHS, nu=2.5)
        kernel = ConstantKernel(1, (0.2, 5)) * shape + WhiteKernel(0.1, _NOISE)
        self._process = GaussianProcessRegressor(
            kernel, alpha=_GUESS_VARIANCE * guessed, normalize_y=True
        )
        # It warns when a bound binds, which they are meant to.
        with _THREADS.limit(limits=1), catch_warnings(action="ignore", category=ConvergenceWarning):
            self._process.fit(positions, _magnified(values))

    def expected(self, positions: Floats) -> Floats:
        """In the order of the AUCs, but not in their unit."""
        return np.asarray(self._process.predict(positions))

    def most_promising(self, positions: Floats, count: int) -> list[int]:
        """Which to try next: those that may well be the best, and are unlike each other."""
        with _THREADS.limit(limits=1):
            mean, deviation = self._process.predict(positions, return_std=True)
            shortlist = np.argsort(-(mean + deviation), kind="stable")[:_SHORTLIST]
            mean, covariance = self._process.predict(positions[shortlist], return_cov=True)
        chosen: list[int] = []
        for _ in range(min(count, len(shortlist))):
            promise = mean + np.sqrt(covariance.diagonal().clip(0))
            promise[chosen] = -np.inf
            chosen.append(pick := int(promise.argmax()))
            # Trying it will also settle some of the doubt about its neighbours.
            covariance -= np.outer(covariance[pick], covariance[pick]) / covariance[pick, pick]
        return [int(shortlist[pick]) for pick in chosen]


def _magnified(values: Floats) -> Floats:
    """Spreads out the good values, lest the model spend itself on how bad the bad ones are."""
    shortfall = values.max() - values
    return np.asarray(-np.log(shortfall + max(float(np.median(shortfall)), _LEAST_SPREAD)))
