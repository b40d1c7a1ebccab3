"""Performance curves: how each outcome changes with the overlap threshold."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from matplotlib.axes import Axes

from segtune.counts import OUTCOMES, THRESHOLDS, USUAL_THRESHOLD, Counts, Objective, Outcome
from segtune.posthoc.images import total
from segtune.report.chart import Chart, legend_label
from segtune.report.page import Charts
from segtune.report.style import BLUE, OUTCOME_NAMES
from segtune.report.table import Column, Table, decimals, words

_X = "Overlap threshold T"


class Line(NamedTuple):
    name: str
    counts: Counts
    """``(settings, test images)``"""
    style: dict[str, Any]


def curve_charts(lines: Sequence[Line], objective: Objective) -> Charts:
    def draw(measure: Outcome | Objective, axes: Axes) -> None:
        for name, counts, style in lines:
            curve = total(counts).curve(measure)
            axes.plot(THRESHOLDS, curve, label=legend_label(name), clip_on=False, **style)
        _set_limits(axes, measure)

    charts = [
        Chart(f"curve-{measure}", _title(measure), _X, _unit(measure), partial(draw, measure))
        for measure in _measures(objective)
    ]
    return Charts(
        charts,
        "Mean curves over the whole test pool and all the tuned settings. A region must overlap "
        "its match by at least T. The four kinds of error have scales of their own.",
    )


def training_chart(name: str, train: Counts, objective: Objective) -> Chart:
    def draw(axes: Axes) -> None:
        first, *_ = axes.plot(THRESHOLDS, train.curve(objective).T, color=BLUE, alpha=0.55, lw=1)
        first.set_label("one training set, at its best setting")
        _set_limits(axes, objective)

    return Chart(name, "Training curves", _X, _unit(objective), draw)


def outcome_table(lines: Sequence[Line]) -> Table:
    """The form in which the field publishes its results."""

    def row(line: Line) -> list[object]:
        usual = [line.counts.of(outcome)[..., USUAL_THRESHOLD] for outcome in OUTCOMES]
        return [line.name, *(float(each.mean()) for each in (line.counts.truth_regions, *usual))]

    titles = ["True regions", *(OUTCOME_NAMES[outcome].capitalize() for outcome in OUTCOMES)]
    return Table(
        "outcomes",
        [words("Segmenter"), *(decimals(title, 1) for title in titles)],
        [row(line) for line in lines],
        "Mean regions per test image at T = 0.8.",
    )


def curve_table(lines: Sequence[Line], objective: Objective) -> Table:
    measures = _measures(objective)
    rows = []
    for line in lines:
        curves = [total(line.counts).curve(measure).tolist() for measure in measures]
        rows += [[line.name, *values] for values in zip(THRESHOLDS, *curves, strict=True)]
    return Table("curves", [words("Segmenter"), *map(Column, ["T", *measures])], rows)


def _measures(objective: Objective) -> list[Outcome | Objective]:
    return list(dict.fromkeys([objective, *OUTCOMES]))


def _title(measure: Outcome | Objective) -> str:
    if measure == "f1":
        return "F1 (higher is better)"
    better = "higher" if measure == "correct" else "lower"
    return f"{OUTCOME_NAMES[measure].capitalize()} ({better} is better)"


def _unit(measure: Outcome | Objective) -> str:
    return {"f1": "F1", "correct": "Share of true regions"}.get(measure, "Count per true region")


def _set_limits(axes: Axes, measure: Outcome | Objective) -> None:
    is_share = measure in ("correct", "f1")
    axes.set_xlim(0.5, 0.96)
    axes.set_ylim(0, 1 if is_share else max(0.05, 1.05 * axes.dataLim.y1))
