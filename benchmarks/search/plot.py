"""One panel a problem, one line a sampler."""

import matplotlib as mpl
from matplotlib.figure import Figure

from benchmarks.search.runs import PROBLEMS
from segtune.report.style import BASELINE, RC, series


@mpl.rc_context(RC)
def draw(results, path):
    figure = Figure(figsize=(8, 5.6), layout="constrained")
    for place, (problem, curves) in enumerate(results.items(), 1):
        axes = figure.add_subplot(2, 2, place, xscale="log", xlim=(70, 30_000))
        axes.set_title(f"{problem} on {PROBLEMS[problem].title}", loc="left")
        for index, (sampler, rows) in enumerate(curves.items()):
            calls, aucs = ([row[key] for row in rows] for key in ("calls", "test"))
            axes.plot(calls, aucs, label=sampler, markersize=5, **series(index))
        axes.axhline(rows[0]["defaults"], label="defaults", zorder=1, **BASELINE)
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.set_xticks([100, 300, 1000, 3000, 10_000])
        axes.grid()
    figure.supxlabel("Segmenter calls", fontsize="medium")
    figure.supylabel("Test AUC, mean of three seeds", fontsize="medium")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(path, dpi=130)
