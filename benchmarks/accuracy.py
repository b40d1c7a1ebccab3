"""Every range segmenter through the protocol: the tables in docs/segmenters.md.

With --picture it also redraws the README's picture.
"""

import io
import sys
from functools import partial
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import segtune
from benchmarks.measure import at_least, best_seconds, real_datasets, scratch
from segtune.config.datasets import load_dataset
from segtune.config.segmenters import load_segmenter
from segtune.counts import OUTCOMES, THRESHOLDS, USUAL_THRESHOLD, Counts
from segtune.report.examples import draw_example
from segtune.report.style import series

SEEDS = (0, 1, 2)
SEGMENTERS = {
    "abw": ("ub", "yar", "planes", "ub_curved", "opencv_planes"),
    "sim_curved": ("ub", "ub_curved"),
}
PICTURE = Path(__file__).parents[1] / "docs/images/comparison.png"


def milliseconds(run):
    """For all stages at the recommended setting, on one core, over the test images."""
    method = load_segmenter(run.segmenter)[0]
    items = [each for each in load_dataset(run.dataset)[0].items if each.name in run.pools["test"]]
    inputs = [item.load().frame.as_input(method.input) for item in items]
    calls = [partial(method.function, each, **run.recommended) for each in inputs]
    return 1000 * np.mean([best_seconds(call, 1) for call in calls])


def row(runs):
    counts = Counts.stack(run.record.test for run in runs)
    at_usual = [counts.of(outcome)[..., USUAL_THRESHOLD].mean() for outcome in OUTCOMES]
    regions = counts.truth_regions.mean()
    cells = [
        f"`{runs[0].segmenter}`",
        *(f"{mean:.1f}" for mean in (regions, *at_usual)),
        f"{at_usual[0] / regions:.1%}",
        f"{np.mean([run.test_auc for run in runs]):.3f}",
        f"{np.mean([run.default_test_auc for run in runs]):.3f}",
        f"{np.mean([milliseconds(run) for run in runs]):.1f}",
    ]
    return f"| {' | '.join(cells)} |"


def table(dataset, store):
    runs = {
        name: [segtune.tune(dataset, name, seed=seed, tracking={"uri": store}) for seed in SEEDS]
        for name in SEGMENTERS[dataset]
    }
    print(f"{runs['ub'][0].record.dataset_title}, seeds {SEEDS}")
    print(f"| | regions | {' | '.join(OUTCOMES)} | share | tuned AUC | default AUC | ms |")
    for own in runs.values():
        print(row(own))
    for name in SEGMENTERS[dataset][1:]:
        for baseline, challenger in zip(runs["ub"], runs[name], strict=True):
            print(" ", segtune.compare(baseline, challenger).explanation[0])
    return runs


def draw_picture(runs):
    """Real curves, beside a simulated scene: the ABW images may not be redistributed."""
    figure = Figure((11, 3.1), dpi=130, layout="constrained")
    curves, scene = figure.subplots(1, 2, width_ratios=(1, 2.4))
    for index, name in enumerate(("ub", "yar", "planes")):
        record = runs[name][0].record
        mean = record.test.sum().curve().mean(axis=0)
        curves.plot(
            THRESHOLDS, mean, label=f"{name}, AUC {record.test_auc.mean():.3f}", **series(index)
        )
    curves.set(xlabel="Overlap threshold T", ylabel="Share of regions correct", ylim=(0, 1))
    curves.set_title(f"Tuned, on {record.test.shape[1]} real ABW test images", fontsize=10)
    curves.spines[["top", "right"]].set_visible(False)
    curves.legend(frameon=False)

    ub = load_segmenter("ub")[0]
    samples = [item.load() for item in load_dataset("sim_planar")[0].items]
    results = [ub.function(each.frame.as_input("points"), **ub.defaults) for each in samples]
    worst = min(
        zip(samples, results, strict=True),
        key=lambda pair: segtune.score(pair[0].truth, pair[1]).auc,
    )
    scene.imshow(Image.open(io.BytesIO(draw_example(*worst, simulated=True))))
    scene.set_title("Where ub goes wrong, on a simulated scene", fontsize=10)
    scene.set_axis_off()
    figure.savefig(PICTURE)


def lead(runs, name):
    return np.mean([run.test_auc for run in runs[name]]) / np.mean(
        [run.test_auc for run in runs["ub"]]
    )


def main():
    with scratch() as store:
        met = [
            at_least("ub_curved's AUC over ub's", lead(table("sim_curved", store), "ub_curved"), 1)
        ]
        for dataset in real_datasets():
            runs = table(dataset, store)
            met.append(at_least("planes' AUC over ub's", lead(runs, "planes"), 1))
            if "--picture" in sys.argv:
                draw_picture(runs)
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
