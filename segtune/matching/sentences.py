"""A study's findings in words, for the terminal and the report alike."""

from typing import Any

from segtune.matching.assessment import Assessment
from segtune.matching.comparison import ALPHA, Comparison
from segtune.matching.forecast import Forecast
from segtune.matching.study import Outcome, Study
from segtune.matching.tuning import MOST_PARAMETERS
from segtune.parameters import format_setting
from segtune.posthoc.phrases import count_of, format_p
from segtune.stats import fewest_units

PREDICTORS = {"descriptors": "descriptor SVM", "surface": "surface predictor"}


def headline(study: Study) -> str:
    first, *others = sorted(study.outcomes, key=lambda outcome: -outcome.rate)
    cases = study.cases
    return (
        f"{first.name} is right in {first.rate:.1%} of {count_of(len(cases), 'case')} from "
        f"{count_of(len(cases.scenes), 'scene')} of {cases.pairs.title}"
        + "".join(f", {outcome.name} in {outcome.rate:.1%}" for outcome in others)
        + "."
    )


def findings(study: Study) -> list[str]:
    """What the comparisons, the tuning and the predictors show."""
    return [
        *map(_comparison, study.comparisons),
        *(sentence for outcome in study.outcomes for sentence in _tuning(outcome)),
        *filter(None, map(_predictors, study.outcomes)),
    ]


def notes(study: Study) -> list[str]:
    """What is missing from the figures, and why."""
    found, scenes = list(study.cases.notes), len(study.cases.scenes)
    if study.tuning_scenes:
        found.append(
            f"Tuning used {count_of(len(study.tuning_scenes), 'scene')}, which every figure "
            "leaves out."
        )
    if scenes == 1:
        found.append(
            "There is only one scene, so no predictor can be tested on an unseen one, and no "
            "difference can be significant. Add pairs from other places."
        )
    elif scenes < fewest_units(ALPHA):
        found.append(
            f"With {scenes} scenes no difference can be significant: that takes at least "
            f"{fewest_units(ALPHA)}."
        )
    return found + [why for outcome in study.outcomes if (why := why_no_predictor(outcome))]


def why_no_predictor(outcome: Outcome) -> str | None:
    if not outcome.learned.descriptors:
        return (
            f"Every match of {outcome.name} is {'right' if outcome.rate else 'wrong'}, so there "
            "is only one outcome class and no predictor can be trained. "
            + ("Add harder pairs." if outcome.rate else "Check that the pairs are co-registered.")
        )
    if not outcome.learned.surface:
        return f"{outcome.name} gives positions, not surfaces, so it has no surface predictor."
    return None


def standing(assessment: Assessment[Any]) -> str:
    """Whether a predictor is any better than always naming the commoner outcome."""
    if assessment.unseen is None:
        return "was never tested on an unseen scene"
    accuracy, majority = assessment.unseen.accuracy, assessment.unseen.majority
    figures = f"{accuracy:.1%} against {majority:.1%}"
    if accuracy <= majority:
        return f"does not beat the majority rate ({figures})"
    if assessment.beats_majority:
        return f"beats the majority rate ({figures})"
    return f"is above the majority rate, but not significantly ({figures})"


def forecast_headline(forecast: Forecast) -> str:
    cases = forecast.cases
    return (
        f"Predictions for {count_of(len(cases), 'case')} of {cases.pairs.title}, as learned from "
        f"{forecast.trained.pairs}."
    )


def forecast_notes(forecast: Forecast) -> list[str]:
    predicted = {prospect.name for prospect in forecast.prospects}
    return [
        *forecast.cases.notes,
        *(
            f"{name} has no predictor, for its matches were all right or all wrong."
            for name in forecast.trained.matchers
            if name not in predicted
        ),
        *(
            f"Caution: the {PREDICTORS[name]} of {prospect.name} {standing(assessment)}."
            for prospect in forecast.prospects
            for name, assessment in prospect.learned.predictors.items()
            if assessment and not assessment.beats_majority
        ),
    ]


def _comparison(comparison: Comparison) -> str:
    better, worse = comparison.challenger, comparison.baseline
    wins, losses = comparison.wins, comparison.losses
    if comparison.mean_difference < 0:
        better, worse, wins, losses = worse, better, losses, wins
    evidence = (
        f"{better} wins {count_of(wins, 'scene')} and loses {losses}; p = {format_p(comparison.p)}"
    )
    if comparison.verdict == "undecided":
        return f"{better} against {worse} is undecided ({evidence})."
    return f"{better} is right more often than {worse} ({evidence})."


def _tuning(outcome: Outcome) -> list[str]:
    setting, gain = outcome.learned.setting, outcome.against_defaults
    if gain is None:
        return []
    if setting == outcome.matcher.defaults:
        sentences = [f"Tuning found nothing better than the defaults of {outcome.name}."]
    else:
        sentences = [
            f"Tuned to {format_setting(setting)}, {outcome.name} is right in {outcome.rate:.1%}, "
            f"against {outcome.rate - gain.mean_difference:.1%} at its defaults "
            f"(p = {format_p(gain.p)})."
        ]
    if len(setting) > MOST_PARAMETERS:
        sentences.append(f"Only its first {MOST_PARAMETERS} parameters were tuned.")
    return sentences


def _predictors(outcome: Outcome) -> str | None:
    clauses = [
        f"the {PREDICTORS[name]} {standing(assessment)}"
        for name, assessment in outcome.learned.predictors.items()
        if assessment and assessment.unseen
    ]
    return f"For {outcome.name}, on unseen scenes, {'; '.join(clauses)}." if clauses else None
