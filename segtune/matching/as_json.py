"""Results as plain data, with null where a figure does not exist."""

from dataclasses import asdict, fields
from typing import Any

from segtune.matching import sentences
from segtune.matching.assessment import Figures, majority_rate
from segtune.matching.cases import Cases
from segtune.matching.comparison import Comparison
from segtune.matching.forecast import Forecast
from segtune.matching.study import Outcome, Study
from segtune.matching.tables import prediction_rows
from segtune.stats import finite_interval

Json = dict[str, Any]


def study_json(study: Study) -> Json:
    """The first matcher's keys stand at the top, and every matcher's under ``matchers``."""
    matchers = {outcome.name: _outcome(outcome) for outcome in study.outcomes}
    return {
        **_cases(study.cases),
        **matchers[study.outcomes[0].name],
        "matchers": matchers,
        "comparisons": [_comparison(comparison) for comparison in study.comparisons],
        "tuning_scenes": list(study.tuning_scenes),
        "notes": sentences.notes(study),
    }


def forecast_json(forecast: Forecast) -> Json:
    counts = {
        prospect.name: {
            predictor: dict(zip(("right", "wrong"), prospect.counts(predictor), strict=True))
            for predictor in prospect.scores
        }
        for prospect in forecast.prospects
    }
    return {
        **_cases(forecast.cases),
        "learned_from": forecast.trained.pairs,
        "predicted": counts,
        "predictions": prediction_rows(forecast),
        "notes": sentences.forecast_notes(forecast),
    }


def _cases(cases: Cases) -> Json:
    pairs = cases.pairs
    about = {"pairs": pairs.name, "simulated": pairs.simulated}
    return about | {"scenes": cases.scenes, "cases": len(cases)}


def _outcome(outcome: Outcome) -> Json:
    untested = dict.fromkeys(field.name for field in fields(Figures))
    untested["majority"] = majority_rate(outcome.right)
    predictors = {
        name: {
            **(asdict(each.unseen) if each and each.unseen else untested),
            "beats_majority": bool(each and each.beats_majority),
            "majority_p": each and each.majority_p,
            "random_split": each and asdict(each.random_split),
        }
        for name, each in outcome.learned.predictors.items()
    }
    return {
        "matcher": outcome.name,
        "setting": outcome.learned.setting,
        "right_rate": outcome.rate,
        "predictors": predictors,
        "against_defaults": outcome.against_defaults and _comparison(outcome.against_defaults),
    }


def _comparison(comparison: Comparison) -> Json:
    interval = finite_interval(comparison.interval)
    return asdict(comparison) | {"interval": interval, "verdict": comparison.verdict}
