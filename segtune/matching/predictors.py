"""Models that foretell a right match. scikit-learn fits them; they are kept as plain numbers."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Protocol, Self, TypeAlias

import numpy as np
import sklearn
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]
Groups: TypeAlias = NDArray[np.intp]

PENALTIES = (0.5, 4.0, 32.0, 256.0)
GAMMAS = (2**-7, 2**-5, 2**-3, 2**-1)
_INNER_FOLDS = 3
# An SVM's cost grows with the square of its cases, so above these it takes a seeded sample.
_MOST_SEARCHED, _MOST_FITTED = 600, 2000


class Predictor(Protocol):
    @classmethod
    def fit(cls, features: Floats, right: Mask, groups: Groups) -> Self:
        """Learn from ``(cases, features)``. Any inner validation keeps each group whole."""

    def scores(self, features: Floats) -> Floats:
        """Above 0 where it expects a right match."""


@dataclass(frozen=True)
class Scaling:
    mean: list[float]
    deviation: list[float]

    @classmethod
    def fit(cls, features: Floats) -> Self:
        scaler = StandardScaler().fit(features)
        return cls(scaler.mean_.tolist(), scaler.scale_.tolist())

    def __call__(self, features: Floats) -> Floats:
        return (features - self.mean) / self.deviation


@dataclass(frozen=True)
class Svm:
    """The paper's predictor: an RBF SVM whose C and gamma come from a cross-validated grid."""

    scaling: Scaling
    penalty: float
    gamma: float
    support: list[list[float]]
    weights: list[float]
    intercept: float

    @classmethod
    def fit(cls, features: Floats, right: Mask, groups: Groups) -> Self:
        scaling = Scaling.fit(features)
        order = np.random.default_rng(0).permutation(len(right))
        searched, fitted = order[:_MOST_SEARCHED], order[:_MOST_FITTED]
        points = scaling(features)
        penalty, gamma = _grid_search(points[searched], right[searched], groups[searched])
        points = points[fitted]
        support, weights, intercept = _solve(_rbf(points, points, gamma), right[fitted], penalty)
        return cls(scaling, penalty, gamma, points[support].tolist(), weights.tolist(), intercept)

    def scores(self, features: Floats) -> Floats:
        support = np.reshape(self.support, (-1, features.shape[1]))
        blocks = np.array_split(self.scaling(features), 1 + len(features) // _MOST_FITTED)
        similarities = (_rbf(block, support, self.gamma) for block in blocks)
        weights = np.array(self.weights)
        return np.concatenate([_weighted(each, weights, self.intercept) for each in similarities])


@dataclass(frozen=True)
class Logistic:
    """Logistic regression. Its scores are log odds, so they also give a probability."""

    scaling: Scaling
    weights: list[float]
    intercept: float

    @classmethod
    def fit(cls, features: Floats, right: Mask, groups: Groups) -> Self:
        scaling = Scaling.fit(features)
        if has_one_class(right):
            return cls(scaling, [0.0] * features.shape[1], _log_odds(right))
        # The default solver spends longer on its threads than on so small a problem.
        # This one also shrinks the intercept, unless that is scaled up.
        model = LogisticRegression(solver="liblinear", intercept_scaling=10, random_state=0)
        model.fit(scaling(features), right)
        return cls(scaling, model.coef_[0].tolist(), float(model.intercept_[0]))

    def scores(self, features: Floats) -> Floats:
        return _weighted(self.scaling(features), np.array(self.weights), self.intercept)


def has_one_class(right: Mask) -> bool:
    return bool(right.all() or not right.any())


def _grid_search(points: Floats, right: Mask, groups: Groups) -> tuple[float, float]:
    """The most accurate C and gamma; ties go to the smoothest model.

    ``GridSearchCV`` would compute the kernel again for every C and fold, and for every prediction.
    """
    names, numbers = np.unique(groups, return_inverse=True)
    folds = (numbers if len(names) > 1 else np.arange(len(right))) % _INNER_FOLDS
    hits = dict.fromkeys(product(PENALTIES, GAMMAS), 0)
    for gamma in GAMMAS:
        similarity = _rbf(points, points, gamma)
        for fold in np.unique(folds):
            held, kept = folds == fold, folds != fold
            among_kept, to_kept = similarity[kept][:, kept], similarity[held][:, kept]
            for penalty in PENALTIES:
                support, weights, intercept = _solve(among_kept, right[kept], penalty)
                expected = _weighted(to_kept[:, support], weights, intercept) > 0
                hits[penalty, gamma] += int((expected == right[held]).sum())
    return max(hits, key=hits.__getitem__)


def _solve(similarity: Floats, right: Mask, penalty: float) -> tuple[Groups, Floats, float]:
    """The support vectors' indices, their weights and the intercept."""
    if has_one_class(right):
        return np.zeros(0, np.intp), np.zeros(0), _log_odds(right)
    with sklearn.config_context(assume_finite=True, skip_parameter_validation=True):
        model = SVC(C=penalty, kernel="precomputed", random_state=0).fit(similarity, right)
    return model.support_, model.dual_coef_[0], float(model.intercept_[0])


def _rbf(first: Floats, second: Floats, gamma: float) -> Floats:
    similarity: Floats = np.exp(-gamma * cdist(first, second, "sqeuclidean"))
    return similarity


def _weighted(columns: Floats, weights: Floats, intercept: float) -> Floats:
    # Not a matrix product, whose last bits depend on how many threads BLAS has.
    scores: Floats = np.einsum("ij,j->i", columns, weights) + intercept
    return scores


def _log_odds(right: Mask) -> float:
    return math.log((right.sum() + 0.5) / ((~right).sum() + 0.5))
