"""The whole study: match every case, learn to foretell the outcome, and compare the matchers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from segtune.errors import UserError
from segtune.matching.assessment import Assessment, assess
from segtune.matching.attempts import Attempts, Runner
from segtune.matching.cases import Cases
from segtune.matching.comparison import Comparison, compare_all
from segtune.matching.contract import Matcher
from segtune.matching.predictors import Floats, Logistic, Mask, Svm, has_one_class
from segtune.matching.tuning import Tuning, set_aside, tune_matcher
from segtune.parameters import Setting


@dataclass(frozen=True)
class Learned:
    """A matcher's setting and its predictors. One is None when it had nothing to learn from."""

    source: str
    setting: Setting
    descriptors: Assessment[Svm] | None
    surface: Assessment[Logistic] | None

    @property
    def predictors(self) -> dict[str, Assessment[Any] | None]:
        return {"descriptors": self.descriptors, "surface": self.surface}


@dataclass(frozen=True, eq=False)
class Outcome:
    """How one matcher did."""

    matcher: Matcher
    learned: Learned
    attempts: Attempts
    right: Mask
    tuning: Tuning | None
    against_defaults: Comparison | None
    """What tuning gained, on the scenes that had no part in it."""

    @property
    def name(self) -> str:
        return self.matcher.name

    @property
    def rate(self) -> float:
        return float(self.right.mean())


@dataclass(frozen=True, eq=False)
class Study:
    cases: Cases
    """Those that are reported, which no tuning saw."""
    descriptors: Floats
    outcomes: Sequence[Outcome]
    comparisons: Sequence[Comparison]
    seed: int
    tuning_scenes: Sequence[str]


def run_study(
    cases: Cases, matchers: Sequence[Matcher], runner: Runner, *, seed: int = 0, tune: bool = False
) -> Study:
    """With ``tune``, some scenes choose each matcher's setting and the others are reported."""
    names = [matcher.name for matcher in matchers]
    if not names or len(set(names)) < len(names):
        raise UserError(f"matcher: give one or more, each with a name of its own, not {names}.")
    tunings: list[Tuning | None] = [None] * len(matchers)
    tuning_scenes = []
    if tune:
        if not any(matcher.parameters for matcher in matchers):
            raise UserError(
                "tune: there is no parameter to tune. "
                "List some under parameters in the matcher's YAML, or drop tune=true."
            )
        training, cases = set_aside(cases, seed)
        tuning_scenes = training.scenes
        tunings = [tune_matcher(matcher, training, runner) for matcher in matchers]

    descriptors = runner.descriptors(cases)
    outcomes = [
        _outcome(matcher, tuning, cases, descriptors, runner, seed)
        for matcher, tuning in zip(matchers, tunings, strict=True)
    ]
    right = {outcome.name: outcome.right for outcome in outcomes}
    comparisons = compare_all(right, cases.scene_numbers)
    return Study(cases, descriptors, outcomes, comparisons, seed, tuning_scenes)


def _outcome(
    matcher: Matcher,
    tuning: Tuning | None,
    cases: Cases,
    descriptors: Floats,
    runner: Runner,
    seed: int,
) -> Outcome:
    settings = [tuning.setting, matcher.defaults] if tuning else [matcher.defaults]
    attempts, *untuned = runner.attempts(matcher, settings, cases, f"Matching with {matcher.name}")
    right, scenes = attempts.right(cases), cases.scene_numbers
    against_defaults = None
    if untuned:
        both = {"defaults": untuned[0].right(cases), "tuned": right}
        [against_defaults] = compare_all(both, scenes)

    svm = logistic = None
    if not has_one_class(right):
        runner.progress.begin(f"Predicting the outcomes of {matcher.name}", 1)
        svm = assess(Svm, descriptors, right, scenes, seed=seed, workers=runner.workers)
        if attempts.surface is not None:
            logistic = assess(Logistic, attempts.surface, right, scenes, seed=seed, workers=1)
        runner.progress.advance(1)
    learned = Learned(matcher.source, settings[0], svm, logistic)
    return Outcome(matcher, learned, attempts, right, tuning, against_defaults)
