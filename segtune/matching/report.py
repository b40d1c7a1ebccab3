"""The HTML reports of a study and of a forecast."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from matplotlib.axes import Axes

from segtune.matching import sentences, tables
from segtune.matching.assessment import MOST_FOLDS
from segtune.matching.forecast import Forecast
from segtune.matching.gallery import examples
from segtune.matching.study import Outcome, Study
from segtune.parameters import format_setting
from segtune.report.chart import Chart, legend_label
from segtune.report.page import (
    Answer,
    Block,
    Charts,
    Facts,
    Notes,
    Numbers,
    Picture,
    Report,
    Section,
    render,
)
from segtune.report.style import BASELINE, series

_FARTHEST = 20  # Pixels, on the chart of offsets.


def study_report(study: Study, run_id: str) -> Report:
    title = study.cases.pairs.title
    predictors = tables.predictors_table(study)
    blocks: list[Block] = [
        Answer(sentences.headline(study), sentences.findings(study)),
        Numbers([(f"{each.rate:.1%}", f"right with {each.name}") for each in study.outcomes]),
        Notes(sentences.notes(study)),
        Section("Matches", list(_matches(study))),
        *([Section("Predictors", [predictors])] if predictors.rows else []),
        *(
            Section(outcome.name, list(_matcher(study, outcome, number)))
            for number, outcome in enumerate(study.outcomes, 1)
        ),
        Section("Method", [_method(study, run_id)]),
    ]
    cases = tables.table_of("cases", tables.case_rows(study))
    return render(f"Scene matching on {title}", blocks, source=title, extra_tables=[cases])


def forecast_report(forecast: Forecast) -> Report:
    title = forecast.cases.pairs.title
    blocks: list[Block] = [
        Answer(sentences.forecast_headline(forecast)),
        tables.counts_table(forecast),
        Notes(sentences.forecast_notes(forecast)),
    ]
    cases = tables.table_of("cases", tables.prediction_rows(forecast))
    return render(f"Predicted matches on {title}", blocks, source=title, extra_tables=[cases])


def _matches(study: Study) -> Iterator[Block]:
    draw = partial(_draw_offsets, study)
    chart = Chart("offsets", "Matches within a distance", "Offset (px)", "Cases (%)", draw, width=5)
    yield Charts(
        [chart],
        "The dashed line is the tolerance. A curve that still climbs beyond it points to "
        "near misses, or to pairs that are poorly registered.",
    )
    if study.comparisons:
        yield tables.comparisons_table(study)
    yield tables.scenes_table(study)


def _draw_offsets(study: Study, axes: Axes) -> None:
    tolerance = study.cases.layout.tolerance
    distances = np.linspace(0, max(_FARTHEST, 2 * tolerance), 101)[1:]
    for index, outcome in enumerate(study.outcomes):
        offsets = np.sort(outcome.attempts.offsets(study.cases.sites))
        shares = 100 * np.searchsorted(offsets, distances) / len(offsets)
        axes.plot(
            distances, shares, label=legend_label(outcome.name), markevery=10, **series(index)
        )
    axes.axvline(tolerance, **BASELINE)
    axes.set(xlim=(0, distances[-1]), ylim=(0, 102))


def _matcher(study: Study, outcome: Outcome, number: int) -> Iterator[Block]:
    if setting := outcome.learned.setting:
        yield f"{'Tuned' if outcome.tuning else 'Default'} setting: {format_setting(setting)}"
    for right in (True, False):
        if drawn := examples(outcome, study.cases, right=right):
            png, shown = drawn
            yield Picture(
                png,
                f"{'Right' if right else 'Wrong'} matches. The reference window, with the true "
                "place in blue and the found one in orange; beside it the sensed patch, above the "
                f"match surface. From the left: {'; '.join(map(str, shown.sites))}.",
            )
    assessed = {name: each for name, each in outcome.learned.predictors.items() if each}
    if unseen := {name: each.unseen for name, each in assessed.items() if each.unseen}:
        yield tables.confusion_table(
            f"confusion_{number}", unseen, "Confusion matrices on unseen scenes."
        )
    if split := {name: each.random_split for name, each in assessed.items()}:
        caption = "The same on the test part of the paper's random 60/40 split."
        yield tables.confusion_table(f"confusion_{number}_random_split", split, caption)


def _method(study: Study, run_id: str) -> Facts:
    layout = study.cases.layout
    left_out = (
        "Each scene" if len(study.cases.scenes) <= MOST_FOLDS else "A twentieth of the scenes"
    )
    facts = {
        "Case": f"A sensed patch of {layout.patch}x{layout.patch} pixels, in a reference window of "
        f"{layout.window}x{layout.window} that holds it at a seeded random place.",
        "Right match": f"Under {layout.tolerance:g} pixels from the true place.",
        "Descriptors": "The predictor of Yang, Chen and Zhang: an RBF SVM on 14 descriptors of the "
        "reference window, with C and gamma from a grid search inside its training part.",
        "Surface": "Logistic regression on the peak's height, sharpness and z-score, and on the "
        "second peak. These exist only after matching.",
        "Unseen scenes": f"{left_out} is left out in turn, and the predictions are pooled.",
        "Majority rate": "The accuracy of always naming the commoner outcome.",
        "Tuning scenes": ", ".join(study.tuning_scenes),
        "Run": f"{run_id}, with seed {study.seed}",
    }
    return Facts([(term, text) for term, text in facts.items() if text])
