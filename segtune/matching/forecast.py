"""A study's predictors, kept as JSON and applied to pairs whose true places are unknown."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from segtune.errors import UserError
from segtune.matching.attempts import Attempts, Runner
from segtune.matching.cases import Cases, Layout
from segtune.matching.contract import Matcher
from segtune.matching.predictors import Floats
from segtune.matching.study import Learned, Study


@dataclass(frozen=True)
class Trained:
    """All that a later run needs of a study."""

    pairs: str
    """What it learned from, marked if that was simulated."""
    layout: Layout
    matchers: dict[str, Learned]

    @classmethod
    def of(cls, study: Study) -> Self:
        learned = {outcome.name: outcome.learned for outcome in study.outcomes}
        return cls(study.cases.pairs.title, study.cases.layout, learned)


@dataclass(frozen=True, eq=False)
class Prospect:
    """What one matcher's predictors expect of the new cases."""

    name: str
    learned: Learned
    attempts: Attempts
    scores: dict[str, Floats]
    """By predictor, then by case: above 0 where it expects a right match."""

    def counts(self, predictor: str) -> tuple[int, int]:
        """How many cases are predicted right, and how many wrong."""
        expected = self.scores[predictor] > 0
        return int(expected.sum()), int((~expected).sum())


@dataclass(frozen=True, eq=False)
class Forecast:
    cases: Cases
    trained: Trained
    prospects: Sequence[Prospect]


def run_forecast(
    cases: Cases, trained: Trained, matchers: Sequence[Matcher], runner: Runner
) -> Forecast:
    able = [matcher for matcher in matchers if trained.matchers[matcher.name].descriptors]
    if not able:
        raise UserError(
            f"run: it has no predictor, for its matches on {trained.pairs} were all right or all "
            "wrong. Run match on pairs that give both."
        )
    descriptors = runner.descriptors(cases)
    prospects = []
    for matcher in able:
        learned = trained.matchers[matcher.name]
        title = f"Matching with {matcher.name}"
        [attempts] = runner.attempts(matcher, [learned.setting], cases, title)
        features = {"descriptors": descriptors, "surface": attempts.surface}
        scores = {
            name: assessment.model.scores(values)
            for name, assessment in learned.predictors.items()
            if assessment and (values := features[name]) is not None
        }
        prospects.append(Prospect(matcher.name, learned, attempts, scores))
    return Forecast(cases, trained, prospects)
