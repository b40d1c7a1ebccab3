"""The leaderboard: its answer, table, chart and files."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes

from segtune.posthoc import Comparison, Standing
from segtune.posthoc.phrases import (
    format_difference,
    format_interval,
    format_level,
    format_p,
)
from segtune.report.chart import Chart
from segtune.report.page import Answer, Charts
from segtune.report.run import answer_of
from segtune.report.style import BASELINE, BLUE, MUTED, ORANGE
from segtune.report.table import Column, Table, decimals, words
from segtune.report.text import shorten

_WORDS = {"challenger": "better", "baseline": "worse", "undecided": "undecided"}
_MARKS = {"challenger": (BLUE, ">"), "baseline": (ORANGE, "<"), "undecided": (MUTED, "o")}


def overall_answer(standings: Sequence[Standing]) -> Answer:
    comparisons = _comparisons(standings)
    first = comparisons[0]
    if len(comparisons) == 1:
        return answer_of(first)
    findings = []
    for verdict, word in _WORDS.items():
        if names := [each.challenger for each in comparisons if each.verdict == verdict]:
            who = " and ".join(names) if len(names) <= 2 else f"{len(names)} runs"
            findings.append(f"{who} {'is' if len(names) == 1 else 'are'} {word}")
    return Answer(
        f"Against {first.baseline}, on {first.pool}: {'; '.join(findings)}.",
        [
            f"{standings[0].name} has the highest AUC, {standings[0].auc:.3f}. Each run is tested "
            "against the baseline only, so the order of the others is no verdict.",
            "Verdicts speak of these tuned settings on new images of the same kind.",
        ],
    )


def leaderboard_table(standings: Sequence[Standing]) -> Table:
    """For people, on the page and in LaTeX."""
    comparisons = _comparisons(standings)
    first = comparisons[0]
    columns = [
        words("Segmenter"),
        words("Verdict"),
        decimals("AUC"),
        Column("Difference", format_difference),
        Column(f"{format_level(first.alpha)} interval", format_interval),
        Column("p", format_p),
        Column("Holm p", format_p),
        Column("Sign p", format_p),
    ]
    rows = [
        [each.name, _WORDS[it.verdict], each.auc, *_evidence(it)]
        if (it := each.comparison)
        else [each.name, "baseline", each.auc, *[None] * 5]
        for each in standings
    ]
    record = standings[0].record
    holm = (
        f"Verdicts follow Holm's correction for {len(comparisons)} comparisons; intervals do not. "
        if len(comparisons) > 1
        else ""
    )
    caption = (
        f"AUC of {'F1' if record.objective == 'f1' else 'correct regions'} on {first.pool} of "
        f"{record.dataset}, and its difference from {first.baseline} by a paired permutation test "
        f"at the level {first.alpha:g}. {holm}The last column is the sign test of Min et al. "
        "(2004), which reuses images and so decides nothing."
    )
    return Table(None, columns, rows, caption)


def leaderboard_data(standings: Sequence[Standing]) -> Table:
    """For programs: every figure in a column of its own."""
    titles = ["Segmenter", "Run", "Parameters tuned", "AUC", "Mean of the test sets", "Verdict"]
    titles += ["Difference", "Low", "High", "p", "Holm p", "Won", "Lost", "Tied", "Sign test p"]
    rows = []
    for each in standings:
        run = each.record
        row: list[object] = [each.name, run.run_id, run.n_params, each.auc]
        row.append(float(run.test_auc.mean()))
        if it := each.comparison:
            row += [_WORDS[it.verdict], it.mean_difference, *it.interval, it.image_p]
            row += [it.corrected_p, it.wins, it.losses, it.ties, it.sign_p]
        else:
            row.append("baseline")
        rows.append(row + [None] * (len(titles) - len(row)))
    return Table("leaderboard", [*map(Column, titles)], rows)


def leaderboard_chart(standings: Sequence[Standing]) -> Charts:
    comparisons = _comparisons(standings)
    first = comparisons[0]
    labels = [shorten(each.challenger, 24) for each in comparisons]
    bounded = math.isfinite(first.interval[0])

    def draw(axes: Axes) -> None:
        axes.axvline(0, linewidth=1, **BASELINE)
        for verdict, (colour, marker) in _MARKS.items():
            rows = [row for row, each in enumerate(comparisons) if each.verdict == verdict]
            if not rows:
                continue
            if bounded:
                lows, highs = zip(*(comparisons[row].interval for row in rows), strict=True)
                axes.hlines(rows, lows, highs, color=colour)
                axes.plot(lows + highs, rows + rows, "|", color=colour, markersize=7)
            means = [comparisons[row].mean_difference for row in rows]
            axes.plot(means, rows, marker, color=colour, markersize=5, label=_WORDS[verdict])
        axes.set_yticks(range(len(labels)), labels)
        axes.set_ylim(len(labels) - 0.4, -0.6)

    chart = Chart(
        "leaderboard",
        f"Against {first.baseline}",
        "Difference in AUC",
        "",
        draw,
        width=4.4,
        height=0.25 + 0.22 * len(labels),
        left=0.3 + 0.075 * max(map(len, labels)),
    )
    bars = f"with {format_level(first.alpha)} intervals" if bounded else "too uncertain to bound"
    return Charts([chart], f"Differences from the baseline, {bars}.")


def _comparisons(standings: Sequence[Standing]) -> list[Comparison]:
    return [each.comparison for each in standings if each.comparison]


def _evidence(it: Comparison) -> list[object]:
    return [it.mean_difference, it.interval, it.image_p, it.corrected_p, it.sign_p]
