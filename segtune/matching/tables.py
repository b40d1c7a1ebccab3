"""A study's figures as tables, for the terminal, the report and spreadsheets."""

import math
from typing import Any

import numpy as np
from scipy.special import expit

from segtune.matching.assessment import Figures
from segtune.matching.attempts import Attempts
from segtune.matching.cases import Cases
from segtune.matching.descriptors import DESCRIPTORS
from segtune.matching.forecast import Forecast
from segtune.matching.study import Study
from segtune.matching.surface import Features
from segtune.posthoc.phrases import format_difference, format_interval, format_p
from segtune.report.table import Column, Table, decimals, words


def _percent(title: str) -> Column:
    return Column(title, "{:.1%}".format)


def predictors_table(study: Study) -> Table:
    columns = [words("Matcher"), words("Predictor"), _percent("Accuracy"), _percent("Majority")]
    columns += [decimals("ROC-AUC", 2), _percent("60/40 accuracy"), _percent("60/40 majority")]
    rows = []
    for outcome in study.outcomes:
        for name, assessment in outcome.learned.predictors.items():
            if assessment:
                unseen, split = assessment.unseen, assessment.random_split
                honest = (
                    (unseen.accuracy, unseen.majority, unseen.roc_auc) if unseen else [None] * 3
                )
                rows.append([outcome.name, name, *honest, split.accuracy, split.majority])
    caption = (
        "Accuracy, majority rate and ROC-AUC are of scenes that the predictor had not seen. The "
        "paper's random 60/40 split of cases lets it recognise scenes, which can flatter it."
    )
    return Table("predictors", columns, rows, caption)


def confusion_table(name: str, predictors: dict[str, Figures], caption: str) -> Table:
    """As the paper's tables 1 to 4."""
    columns = [words("Predictor"), words("Predicted"), Column("Was right"), Column("Was wrong")]
    rows = [
        [predictor, predicted, *counts]
        for predictor, figures in predictors.items()
        for predicted, counts in zip(("right", "wrong"), figures.confusion, strict=True)
    ]
    return Table(name, columns, rows, caption)


def comparisons_table(study: Study) -> Table:
    columns = [words("Baseline"), words("Challenger"), *map(Column, ("Wins", "Losses", "Ties"))]
    columns += [Column("Difference", format_difference), Column("95% interval", str)]
    columns += [Column("p", format_p), words("Verdict")]
    rows = [
        [
            *(each.baseline, each.challenger, each.wins, each.losses, each.ties),
            *(each.mean_difference, format_interval(each.interval), each.p, each.verdict),
        ]
        for each in study.comparisons
    ]
    caption = (
        "The challenger's scenes won, lost and tied, and its rate less the baseline's. The test "
        "flips the sign of whole scenes. Holm's correction applies to p, and not to the interval."
    )
    return Table("comparisons", columns, rows, caption)


def scenes_table(study: Study) -> Table:
    numbers = study.cases.scene_numbers
    counts = np.bincount(numbers)
    rates = [(np.bincount(numbers, each.right) / counts).tolist() for each in study.outcomes]
    columns = [words("Scene"), Column("Cases"), *(_percent(each.name) for each in study.outcomes)]
    rows = list(zip(study.cases.scenes, counts.tolist(), *rates, strict=True))
    return Table("scenes", columns, rows, "The share of right matches in each scene.")


def counts_table(forecast: Forecast) -> Table:
    """As the paper's tables 5 and 6."""
    columns = [words("Matcher"), words("Predictor")]
    columns += [Column("Predicted right"), Column("Predicted wrong")]
    rows = [
        [prospect.name, predictor, *prospect.counts(predictor)]
        for prospect in forecast.prospects
        for predictor in prospect.scores
    ]
    return Table("predicted_counts", columns, rows)


def case_rows(study: Study) -> list[dict[str, Any]]:
    """One row for each matcher and case, with all that the predictors were given."""
    return [
        _case_row(study.cases, outcome.name, outcome.attempts, index)
        | {"right": bool(outcome.right[index])}
        | dict(zip(DESCRIPTORS, study.descriptors[index].tolist(), strict=True))
        for outcome in study.outcomes
        for index in range(len(study.cases))
    ]


def prediction_rows(forecast: Forecast) -> list[dict[str, Any]]:
    """One row for each matcher and case, with what each predictor expects."""
    rows = []
    for prospect in forecast.prospects:
        by_descriptors, by_surface = prospect.scores["descriptors"], prospect.scores.get("surface")
        for index in range(len(forecast.cases)):
            odds = None if by_surface is None else float(by_surface[index])
            expected = {
                "right_by_descriptors": bool(by_descriptors[index] > 0),
                "right_by_surface": None if odds is None else odds > 0,
                "probability": None if odds is None else float(expit(odds)),
            }
            rows.append(
                _case_row(forecast.cases, prospect.name, prospect.attempts, index) | expected
            )
    return rows


def table_of(name: str, rows: list[dict[str, Any]]) -> Table:
    return Table(name, [Column(key) for key in rows[0]], [list(row.values()) for row in rows])


def _case_row(cases: Cases, matcher: str, attempts: Attempts, index: int) -> dict[str, Any]:
    """Top left corners: the patch's is in the sensed image, and the others in the reference."""
    site = cases.sites[index]
    found = [
        None if math.isnan(at) else at for at in (attempts.found[index] + site.window).tolist()
    ]
    row: dict[str, Any] = {"matcher": matcher, "scene": site.scene}
    for name, place in ("patch", site.patch), ("window", site.window), ("found", found):
        row[f"{name}_row"], row[f"{name}_column"] = place
    if attempts.surface is None:
        return row | dict.fromkeys(Features._fields)
    return row | dict(zip(Features._fields, attempts.surface[index].tolist(), strict=True))
