"""The paper's 14 descriptors of a reference window. They are known before any match is tried."""

import numpy as np
from numpy.typing import NDArray

from segtune.matching.contract import Image
from segtune.matching.filters import edges

DESCRIPTORS = ("variance", "entropy", "edge_density", *(f"psi_{n}" for n in range(1, 12)))
# Fixed, so that the descriptors stay the same whatever the matcher and its setting.
_EDGE_SIGMA, _EDGE_QUANTILE = 1.5, 0.8


def describe(window: Image) -> NDArray[np.float64]:
    edge_map = edges(window, _EDGE_SIGMA, _EDGE_QUANTILE)
    values = window.astype(np.float64)
    return np.array([values.var(), entropy(values), edge_map.mean(), *invariants(edge_map)])


def entropy(values: NDArray[np.float64]) -> float:
    """The paper's equations 9 and 10: each pixel's share of the brightness is its probability."""
    lit = values[values > 0]
    shares = lit / lit.sum()
    return float(-(shares * np.log(shares)).sum())


def invariants(edge_map: NDArray[np.bool_]) -> list[float]:
    """Flusser's 11 invariants (equation 13), about the centroid and normalised for scale."""
    y, x = np.nonzero(edge_map)
    if not len(x):
        return [0.0] * 11
    z = (x - x.mean()) + 1j * (y - y.mean())
    powers = np.vander(z, 5, increasing=True).T

    def moment(p: int, q: int) -> complex:
        return complex((powers[p] * powers[q].conj()).sum() / len(z) ** ((p + q) / 2 + 1))

    c12 = moment(1, 2)
    psi_3, psi_5 = moment(2, 0) * c12**2, moment(3, 0) * c12**3
    psi_8, psi_10 = moment(3, 1) * c12**2, moment(4, 0) * c12**4
    return [
        *(moment(1, 1).real, (moment(2, 1) * c12).real),
        *(psi_3.real, psi_3.imag, psi_5.real, psi_5.imag),
        moment(2, 2).real,
        *(psi_8.real, psi_8.imag, psi_10.real, psi_10.imag),
    ]
