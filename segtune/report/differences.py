"""The paired differences behind a verdict."""

import math

import numpy as np
from matplotlib.axes import Axes

from segtune.posthoc import Comparison
from segtune.posthoc.phrases import count_of, format_level, format_p
from segtune.record import Record
from segtune.report.chart import Chart
from segtune.report.page import Charts
from segtune.report.style import BLUE, GREY, INK, ORANGE
from segtune.report.text import shorten
from segtune.stats import TIE, Floats, sign_test

_BINS = 16
_WIDTH = 4.4
_MARKED_IMAGES = 60


def difference_charts(
    prefix: str, baseline: Record, challenger: Record, comparison: Comparison
) -> Charts:
    gain = f"{shorten(comparison.challenger, 18)} \N{MINUS SIGN} {shorten(comparison.baseline, 18)}"
    by_image = Chart(
        f"{prefix}differences-by-image",
        f"Each image: {gain}",
        "Test images, in order of difference",
        "Difference in AUC",
        lambda axes: _draw_images(axes, image_aucs(challenger) - image_aucs(baseline), comparison),
        width=_WIDTH,
        left=0.85,
    )
    pairs = challenger.test_auc - baseline.test_auc
    by_set = histogram(f"{prefix}differences-by-set", f"Each pair: {gain}", pairs, "test", _WIDTH)
    return Charts(
        [by_image, by_set],
        f"The verdict rests on the first chart: {comparison.pool}, weighted by their numbers of "
        f"regions. The second shows the {count_of(pairs.size, 'pair')} of a training set "
        f"and a test set (sign test: p = {format_p(comparison.sign_p)}). They share their images, "
        "so they look more alike than independent trials would.",
    )


def image_aucs(record: Record) -> Floats:
    """Each test image's AUC over all the tuned settings."""
    return record.test.sum(axis=0).auc(record.objective)


def histogram(name: str, title: str, differences: Floats, pool: str, width: float = 3.5) -> Chart:
    """Zero is always a bin's edge, so each bar holds only wins or only losses."""

    def draw(axes: Axes) -> None:
        signs = sign_test(differences)
        step = (max(differences.max(), 0) - min(differences.min(), 0)) / _BINS or 0.01
        for side, colour, label in [
            (-1, ORANGE, f"{signs.losses} lost"),
            (1, BLUE, f"{signs.wins} won"),
        ]:
            sizes = side * differences[side * differences >= TIE]
            bins = np.ceil(sizes / step - 1e-9).clip(1).astype(int) - 1
            heights = np.bincount(bins, minlength=1)
            edges = side * step * np.arange(len(heights) + 1)
            axes.stairs(heights, edges, fill=True, color=colour, label=label, linewidth=0)
        if signs.ties:
            axes.plot(0, signs.ties, "o", color=INK, label=f"{signs.ties} tied", clip_on=False)
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_ylim(bottom=0)
        axes.locator_params(axis="y", integer=True)

    return Chart(name, title, f"Difference in {pool} AUC", "Pairs", draw, width=width)


def _draw_images(axes: Axes, differences: Floats, comparison: Comparison) -> None:
    ranks, ordered = np.arange(1, len(differences) + 1), np.sort(differences)
    axes.axhline(0, color=GREY, linewidth=0.8)
    marker = "o" if len(ranks) <= _MARKED_IMAGES else ""
    axes.plot(ranks, ordered, color=INK, marker=marker, ls="" if marker else "-", label="image")
    axes.axhline(comparison.mean_difference, color=BLUE, label="pooled")
    if math.isfinite(comparison.interval[0]):
        label = f"{format_level(comparison.alpha)} interval"
        axes.axhspan(*comparison.interval, color=BLUE, alpha=0.15, linewidth=0, label=label)
    axes.set_xlim(0.5, len(ranks) + 0.5)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)
