"""Planes, quadrics and cyclides (which include tori), fitted by Taubin's method.

A surface is where a weighted sum of these terms is zero, with ``r = x^2 + y^2 + z^2``:

    1  x  y  z  |  xx  yy  zz  xy  xz  yz  |  rx  ry  rz  rr

A plane takes the first 4, a quadric the first 10. Coordinates are local to the points fitted.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Index, Point, dot, minus, scaled
from segtune.segmenters.ub_curved.cloud import NOISE, Pixels, point_of

KINDS = PLANE, QUADRIC, CYCLIDE = 4, 10, 14

Matrix: TypeAlias = NDArray[np.float64]
Equation: TypeAlias = NDArray[np.float64]
"""The 14 weights, then the origin and the scale of the local coordinates."""
EQUATION_FIELDS = CYCLIDE + 4

# By x, y and z, each term's derivative is a sum of earlier terms: (term, factor, earlier term).
_DERIVATIVES = np.array([
    [(1, 1, 0), (4, 2, 1), (7, 1, 2), (8, 1, 3),
     (10, 3, 4), (10, 1, 5), (10, 1, 6), (11, 2, 7), (12, 2, 8), (13, 4, 10)],
    [(2, 1, 0), (5, 2, 2), (7, 1, 1), (9, 1, 3),
     (11, 1, 4), (11, 3, 5), (11, 1, 6), (10, 2, 7), (12, 2, 9), (13, 4, 11)],
    [(3, 1, 0), (6, 2, 3), (8, 1, 1), (9, 1, 2),
     (12, 1, 4), (12, 1, 5), (12, 3, 6), (10, 2, 8), (11, 2, 9), (13, 4, 12)],
])  # fmt: skip
_ITERATIONS = 4


class LocalFrame(NamedTuple):
    """Local coordinates of about unit size, without which fourth powers would lose all digits."""

    origin: Point
    scale: float


@kernel
def fit_surfaces(sample: Pixels) -> tuple[Matrix, NDArray[np.float64]]:
    """An equation of each of the ``KINDS``, and the sample's RMS distance from each, in noises."""
    frame, products = frame_of(sample), np.zeros((CYCLIDE, CYCLIDE))
    for i in range(len(sample)):
        add_products(products, to_local(frame, point_of(sample, i)))
    equations, errors = np.zeros((len(KINDS), EQUATION_FIELDS)), np.empty(len(KINDS))
    for kind, terms in enumerate(KINDS):
        equation = equations[kind]
        solve(products, terms, equation)
        equation[-4], equation[-3], equation[-2] = frame.origin
        equation[-1] = frame.scale
        errors[kind] = _rms_misfit(equation, sample)
    return equations, errors


@kernel
def _rms_misfit(equation: Equation, sample: Pixels) -> float:
    total = 0.0
    for i in range(len(sample)):
        total += squared_misfit(equation, sample, i)
    return math.sqrt(total / len(sample)) if math.isfinite(total) else math.inf


@kernel
def squared_misfit(equation: Equation, pixels: Pixels, i: Index) -> float:
    """A pixel's squared distance from the surface, to first order and in units of its noise."""
    value, gradient = evaluate(equation, point_of(pixels, i))
    noise = float(pixels[i, NOISE])
    return value * value / (dot(gradient, gradient) * noise * noise)


@kernel
def evaluate(equation: Equation, point: Point) -> tuple[float, Point]:
    """The weighted sum at a point, and its gradient: the normal, of any length and either sign."""
    w = equation
    frame = LocalFrame(Point(w[-4], w[-3], w[-2]), w[-1])
    x, y, z = to_local(frame, point)
    r = x * x + y * y + z * z
    outer = w[10] * x + w[11] * y + w[12] * z + w[13] * r
    along_x = w[1] + w[4] * x + w[7] * y + w[8] * z
    along_y = w[2] + w[5] * y + w[9] * z
    along_z = w[3] + w[6] * z
    radial = 2 * (outer + w[13] * r)
    gradient = Point(
        along_x + w[4] * x + w[10] * r + radial * x,
        along_y + w[5] * y + w[7] * x + w[11] * r + radial * y,
        along_z + w[6] * z + w[8] * x + w[9] * y + w[12] * r + radial * z,
    )
    return w[0] + along_x * x + along_y * y + along_z * z + outer * r, scaled(gradient, frame.scale)


@kernel
def frame_of(sample: Pixels) -> LocalFrame:
    x = y = z = spread = 0.0
    for i in range(len(sample)):
        x, y, z = x + sample[i, 0], y + sample[i, 1], z + sample[i, 2]
    origin = scaled(Point(x, y, z), 1 / len(sample))
    for i in range(len(sample)):
        offset = minus(point_of(sample, i), origin)
        spread += dot(offset, offset)
    return LocalFrame(origin, math.sqrt(len(sample) / spread) if spread > 0 else 1.0)


@kernel
def to_local(frame: LocalFrame, point: Point) -> Point:
    return scaled(minus(point, frame.origin), frame.scale)


@kernel
def add_products(products: Matrix, local: Point) -> None:
    """Add the product of each pair of a point's terms."""
    x, y, z = local
    r = x * x + y * y + z * z
    terms = (1.0, x, y, z, x * x, y * y, z * z, x * y, x * z, y * z, r * x, r * y, r * z, r * r)
    for i in range(CYCLIDE):
        term = terms[i]
        for j in range(CYCLIDE):
            products[i, j] += term * terms[j]


@kernel
def solve(products: Matrix, terms: int, weights: Equation) -> float:
    """Find the weights with the least squared value per squared gradient, and return that ratio.

    It is the mean squared distance, nearly, and the least eigenvalue of a pair of matrices.
    """
    gradients, lower = _gradient_products(products, terms), _cholesky(products, terms)
    pulled = np.empty(terms)
    weights[:terms] = 1.0
    ratio = 0.0
    for _ in range(_ITERATIONS):  # inverse iteration
        length = 0.0
        for i in range(terms):
            total = 0.0
            for j in range(terms):
                total += gradients[i, j] * weights[j]
            pulled[i], length = total, length + total * weights[i]
        ratio = 1 / math.sqrt(length)
        for i in range(terms):
            weights[i] = pulled[i] * ratio
        _divide(lower, weights)
    return ratio


@kernel
def _gradient_products(products: Matrix, terms: int) -> Matrix:
    gradients = np.zeros((terms, terms))
    used = 1 if terms == PLANE else 4 if terms == QUADRIC else _DERIVATIVES.shape[1]
    for axis in range(3):
        for m in range(used):
            for n in range(used):
                i, j = _DERIVATIVES[axis, m, 2], _DERIVATIVES[axis, n, 2]
                factor = _DERIVATIVES[axis, m, 1] * _DERIVATIVES[axis, n, 1]
                product = factor * products[i, j]
                gradients[_DERIVATIVES[axis, m, 0], _DERIVATIVES[axis, n, 0]] += product
    return gradients


@kernel
def _cholesky(products: Matrix, terms: int) -> Matrix:
    """The lower factor, with its diagonal inverted."""
    lower = np.empty((terms, terms))
    least = 1e-12 * products[0, 0]  # Noiseless points make the matrix singular.
    for i in range(terms):
        for j in range(i + 1):
            rest = products[i, j]
            for k in range(j):
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = rest * lower[j, j] if j < i else 1 / math.sqrt(max(rest, 0.0) + least)
    return lower


@kernel
def _divide(lower: Matrix, vector: Equation) -> None:
    """By the factored matrix, in place."""
    for i in range(len(lower)):
        rest = vector[i]
        for k in range(i):
            rest -= lower[i, k] * vector[k]
        vector[i] = rest * lower[i, i]
    for i in range(len(lower) - 1, -1, -1):
        vector[i] *= lower[i, i]
        for k in range(i):
            vector[k] -= lower[i, k] * vector[i]
