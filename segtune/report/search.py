"""Where the search went on the first training set."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from segtune.parameters import Parameter, Setting, Value, format_value
from segtune.record import Record, Training, Visit
from segtune.report.chart import Chart
from segtune.report.style import BLUE, GREY, ORANGE
from segtune.report.text import shorten

_AUC = "Training AUC"
_TICKS = 5
_MOST_DOTS = 1500
_BEST: dict[str, Any] = {
    "label": "best",
    "color": ORANGE,
    "linestyle": "",
    "marker": "o",
    "markersize": 10,
    "fillstyle": "none",
    "markeredgewidth": 1.5,
}


def search_charts(prefix: str, record: Record) -> list[Chart]:
    training = record.kept
    if not training.visits:
        return []
    by_name = {parameter.name: parameter for parameter in record.parameters}
    first, *others = (by_name[name] for name in training.names)
    name, title = f"{prefix}search", "Where the search went"
    if others:
        draw = partial(_draw_plane, training, first, others[0])
        where = Chart(name, title, first.name, others[0].name, draw, left=0.8, right=0.78)
    else:
        draw = partial(_draw_line, training, first)
        where = Chart(name, title, first.name, _AUC, draw, left=0.75, right=0.25)
    climb = partial(_climb, training.visits)
    return [where, Chart(f"{prefix}progress", "How it climbed", "Trial", _AUC, climb, left=0.75)]


def _draw_line(training: Training, parameter: Parameter, axes: Axes) -> None:
    visits = training.visits
    x = np.array([_place(parameter, visit.setting[parameter.name]) for visit in visits])
    y = np.array([visit.value for visit in visits])
    first = np.array([visit.generation == visits[0].generation for visit in visits])
    axes.plot(x[first], y[first], "s", color=GREY, markersize=5, label="first round")
    if not first.all():
        axes.plot(x[~first], y[~first], "o", color=BLUE, markersize=5, label="later")
    axes.plot(_place(parameter, training.settings[0][parameter.name]), y.max(), **_BEST)
    axes.margins(0.08)
    axes.set_xticks(*_ticks(parameter))


def _draw_plane(training: Training, across: Parameter, up: Parameter, axes: Axes) -> None:
    def place(setting: Setting) -> tuple[float, float]:
        return _place(across, setting[across.name]), _place(up, setting[up.name])

    rising = sorted(training.visits, key=lambda visit: visit.value)
    best_at = {place(visit.setting): visit.value for visit in rising}
    x, y = np.array(list(best_at)).T
    dots = axes.scatter(x, y, c=list(best_at.values()), s=22, cmap="viridis_r", linewidths=0)
    axes.plot(*place(training.settings[0]), **_BEST)
    beside, ticks = axes.inset_axes((1.04, 0, 0.045, 1)), MaxNLocator(4, steps=[1, 2, 5, 10])
    axes.figure.colorbar(dots, cax=beside, ticks=ticks, label=_AUC)
    axes.margins(0.08)
    axes.set_xticks(*_ticks(across))
    axes.set_yticks(*_ticks(up))


def _climb(visits: Sequence[Visit], axes: Axes) -> None:
    values = np.array([visit.value for visit in visits])
    trials = np.arange(1, len(values) + 1)
    every = math.ceil(len(values) / _MOST_DOTS)
    label = "trial" if every == 1 else f"one trial in {every}"
    axes.plot(trials[::every], values[::every], ".", color=GREY, label=label)
    best = np.fmax.accumulate(values)
    axes.plot(trials, best, color=BLUE, drawstyle="steps-post", label="best so far")
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _place(parameter: Parameter, value: Value) -> float:
    """A value's position along its axis."""
    if parameter.is_numeric:
        return float(np.log(float(value)) if parameter.log else value)
    return parameter.options.index(value)


def _ticks(parameter: Parameter) -> tuple[list[float], list[str]]:
    """Places and labels from one end of the range to the other."""
    values: Sequence[Value]
    if parameter.low is None or parameter.high is None:
        values = parameter.options[:: math.ceil(len(parameter.options) / _TICKS)]
        labels = [shorten(format_value(value), 6 if values[3:] else 8) for value in values]
    else:
        spread = np.geomspace if parameter.log else np.linspace
        numbers = spread(parameter.low, parameter.high, _TICKS)
        values = np.unique(numbers.round() if parameter.type == "int" else numbers).tolist()
        labels = [f"{value:.0f}" if float(value) >= 100 else f"{value:.3g}" for value in values]
    return [_place(parameter, value) for value in values], labels
