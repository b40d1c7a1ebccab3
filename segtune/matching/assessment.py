"""How good a predictor is on cases that it did not learn from."""

from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
from joblib import Parallel, delayed
from sklearn.metrics import roc_auc_score

from segtune.matching.comparison import ALPHA
from segtune.matching.predictors import Floats, Groups, Mask, Predictor, has_one_class
from segtune.stats import sign_flip_test

Model = TypeVar("Model", bound=Predictor)

MOST_FOLDS = 20
"""With more scenes than this, several are left out at a time."""
_TRAINING_SHARE = 0.6


@dataclass(frozen=True)
class Figures:
    accuracy: float
    majority: float
    """The accuracy of always naming these cases' commoner outcome."""
    roc_auc: float | None
    confusion: list[list[int]]
    """As in the paper's tables: rows are predicted right and wrong, columns truly so."""

    @classmethod
    def of(cls, scores: Floats, right: Mask) -> Self:
        expected = scores > 0
        return cls(
            accuracy=float((expected == right).mean()),
            majority=majority_rate(right),
            roc_auc=None if has_one_class(right) else float(roc_auc_score(right, scores)),
            confusion=[
                [int((row & column).sum()) for column in (right, ~right)]
                for row in (expected, ~expected)
            ],
        )


@dataclass(frozen=True)
class Assessment(Generic[Model]):
    model: Model
    """Fitted to every case, for use on new pairs."""
    unseen: Figures | None
    """Pooled over scenes left out in turn; None when there is only one."""
    majority_p: float | None
    """Of its accuracy on unseen scenes against the majority rate, with scenes as the unit."""
    random_split: Figures
    """The paper's 60/40 split of cases, in which neighbouring windows fall on both sides."""

    @property
    def beats_majority(self) -> bool:
        if self.unseen is None or self.majority_p is None:
            return False
        return self.unseen.accuracy > self.unseen.majority and self.majority_p <= ALPHA


def majority_rate(right: Mask) -> float:
    return float(max(right.mean(), (~right).mean()))


def assess(
    kind: type[Model], features: Floats, right: Mask, scenes: Groups, *, seed: int, workers: int
) -> Assessment[Model]:
    """Fit and test a predictor. Scenes are numbered from 0, and both outcomes must occur."""
    cases = np.arange(len(right))
    in_split = np.random.default_rng(seed).permutation(cases) < round(_TRAINING_SHARE * len(cases))
    folds = scenes % MOST_FOLDS
    left_out = [folds == fold for fold in np.unique(folds)] if scenes.any() else []
    trainings = [(cases >= 0, scenes), (in_split, cases), *((~held, scenes) for held in left_out)]
    model, split_model, *fold_models = Parallel(workers, backend="threading")(
        delayed(kind.fit)(features[kept], right[kept], groups[kept]) for kept, groups in trainings
    )
    random_split = Figures.of(split_model.scores(features[~in_split]), right[~in_split])
    if not left_out:
        return Assessment(model, None, None, random_split)

    scores = np.empty(len(right))
    for held, fold_model in zip(left_out, fold_models, strict=True):
        scores[held] = fold_model.scores(features[held])
    gains = ((scores > 0) == right).astype(int) - (right == (right.mean() >= 0.5))
    p = sign_flip_test(gains, groups=scenes.tolist()).p
    return Assessment(model, Figures.of(scores, right), p, random_split)
