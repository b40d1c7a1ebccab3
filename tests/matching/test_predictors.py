import numpy as np
import pytest
from pydantic import TypeAdapter
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from segtune.matching.assessment import Figures, assess
from segtune.matching.comparison import compare_all
from segtune.matching.predictors import GAMMAS, PENALTIES, Logistic, Svm


def ring(seed, cases=120):
    """Features of very different units, and an outcome that no straight line separates."""
    points = np.random.default_rng(seed).normal(size=(cases, 3))
    return points * (1, 1e3, 1e-6), np.hypot(*points.T[:2]) < 1.1, np.arange(cases) % 6


def through_json(model):
    adapter = TypeAdapter(type(model))
    return adapter.validate_json(adapter.dump_json(model))


def test_the_svm_is_the_one_that_scikit_learn_would_find():
    features, right, scenes = ring(0)
    model = through_json(Svm.fit(features, right, scenes))
    grid = {"C": PENALTIES, "gamma": GAMMAS}
    search = GridSearchCV(SVC(), grid, cv=PredefinedSplit(scenes % 3)).fit(scale(features), right)
    assert {"C": model.penalty, "gamma": model.gamma} == search.best_params_
    reference = make_pipeline(StandardScaler(), search.best_estimator_).fit(features, right)
    new, *_ = ring(1)
    np.testing.assert_allclose(model.scores(new), reference.decision_function(new), atol=0.01)


def test_the_logistic_model_scores_as_scikit_learn_does():
    features, _, scenes = ring(0)
    right = features[:, 0] > 0.3
    reference = make_pipeline(StandardScaler(), LogisticRegression()).fit(features, right)
    model = through_json(Logistic.fit(features, right, scenes))
    np.testing.assert_allclose(
        model.scores(features), reference.decision_function(features), atol=0.05
    )


def test_figures_of_the_papers_first_table():
    right = np.repeat([True, False, True, False], [29, 2, 3, 6])
    figures = Figures.of(np.repeat([1.0, -1.0], [31, 9]), right)
    assert figures.confusion == [[29, 2], [3, 6]]
    assert (figures.accuracy, figures.majority) == (0.875, 0.8)
    assert figures.roc_auc == pytest.approx((29 / 32 + 6 / 8) / 2)


def test_a_real_signal_beats_the_majority_on_unseen_scenes():
    assessment = assess(Svm, *ring(0), seed=0, workers=2)
    assert assessment.unseen.accuracy > 0.9 > assessment.unseen.majority
    assert assessment.majority_p < 0.05
    assert np.sum(assessment.random_split.confusion) == 48


def test_recognising_scenes_wins_the_random_split_and_not_the_headline():
    scenes = np.repeat(np.arange(8), 12)
    features = scenes[:, None] + np.random.default_rng(0).normal(0, 0.02, (96, 1))
    features = np.hstack([np.cos(features * np.pi / 4), np.sin(features * np.pi / 4)])
    assessment = assess(Svm, features, scenes % 2 == 0, scenes, seed=0, workers=1)
    assert assessment.random_split.accuracy > 0.9
    assert assessment.unseen.accuracy < 0.5


@pytest.mark.parametrize("kind", [Svm, Logistic])
@pytest.mark.parametrize("scenes", [[0, 0], [0, 1], [0, 0, 1], [0, 1, 2, 2, 2]])
def test_a_lone_wrong_case_and_constant_features_are_no_trouble(kind, scenes):
    right = np.arange(len(scenes)) > 0
    assessment = assess(kind, np.ones((len(scenes), 4)), right, np.array(scenes), seed=0, workers=1)
    assert np.isfinite(assessment.model.scores(np.zeros((1, 4)))).all()
    if max(scenes):
        assert np.sum(assessment.unseen.confusion) == len(scenes)
    else:
        assert assessment.unseen is None


def test_a_comparison_counts_scenes_and_not_cases():
    never, always = np.zeros(600, bool), np.ones(600, bool)
    [few] = compare_all({"a": never, "b": always}, np.arange(600) % 4)
    assert (few.wins, few.mean_difference, few.p, few.verdict) == (4, 1, 2 / 16, "undecided")
    three = compare_all({"a": never, "b": always, "c": never}, np.arange(600) % 8)
    assert [each.verdict for each in three] == ["challenger", "undecided", "baseline"]
    assert three[0].p == 3 * 2 / 256
