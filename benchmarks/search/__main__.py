"""python -m benchmarks.search FOLDER [PROBLEM ...]

FOLDER keeps the counts and results, so a second run goes on where the first stopped. Give a new
one after changing the code. The picture is written there too.
SEGTUNE_DATA must hold abw and nuclei.
"""

import json
import os
import sys
from pathlib import Path
from statistics import mean

from benchmarks.measure import at_least, at_most
from benchmarks.search.plot import draw
from benchmarks.search.runs import PROBLEMS, SEEDS, tuner
from segtune.config.files import group_config
from segtune.config.segmenters import load_segmenter

SIZES = {
    "auto": (20, 40, 80),
    "tpe": (25, 50, 100),
    "random": (25, 50, 100),
    "hill_climb": (1, 2, 3, 4),
}
"""Parameters for hill climbing; for the others, trials a study, on all parameters at once."""


def measure(problem, folder):
    """For each sampler and size, the figures' means over the seeds."""
    segmenter, _ = load_segmenter(problem)

    def figures(sampler, size, seed):
        file = folder / f"{problem}-{sampler}-{size}-{seed}.json"
        if not file.exists():
            keys, n_params = group_config("sampler", sampler), size
            if sampler != "hill_climb":
                keys, n_params = keys | {"trials": size}, len(segmenter.parameters)
            file.write_text(json.dumps(figures_of(tune(keys, {"n_params": n_params}, seed))))
        return json.loads(file.read_text())

    with tuner(problem, folder) as tune:
        return {
            sampler: [means([figures(sampler, size, seed) for seed in SEEDS]) for size in sizes]
            for sampler, sizes in SIZES.items()
        }


def figures_of(record):
    defaults = {parameter.name: parameter.default for parameter in record.parameters}
    return {
        "calls": record.evaluations,
        "train": record.train_auc.mean(),
        "test": record.test_auc.mean(),
        "recommended": record.splits.by_set("test", record.recommended_test).auc().mean(),
        "defaults": record.default_test_auc,
        "untuned": mean(setting == defaults for setting in record.kept.settings),
    }


def means(rows):
    return {key: mean(row[key] for row in rows) for key in rows[0]}


def show(problem, curves):
    print(f"{problem}: test AUC {curves['auto'][0]['defaults']:.3f} at the defaults")
    print("  sampler    size   calls  train   test  recommended  sets at the defaults")
    for sampler, rows in curves.items():
        for size, row in zip(SIZES[sampler], rows, strict=True):
            print(
                f"  {sampler:10} {size:4} {row['calls']:7,.0f}  {row['train']:.3f}  "
                f"{row['test']:.3f} {row['recommended']:12.3f} {row['untuned']:21.0%}"
            )


def matches(curves, rival, *, within, share):
    """Whether auto at its default budget has the rival's final test AUC, from fewer calls."""
    ours, theirs = curves["auto"][-1], curves[rival][-1]
    lead = 1000 * (ours["test"] - theirs["test"])
    good = at_least(f"test AUC less {rival}'s, in thousandths", lead, -within)
    cheap = at_most(f"share of {rival}'s calls", ours["calls"] / theirs["calls"], share)
    return good and cheap


def main(folder, *problems):
    results, near_climbing, reaches_tpe = {}, [], []
    for problem in problems or PROBLEMS:
        curves = results[problem] = measure(problem, Path(folder))
        show(problem, curves)
        near_climbing.append(matches(curves, "hill_climb", within=5, share=0.25))
        reaches_tpe.append(matches(curves, "tpe", within=0, share=0.5))
    draw(results, Path(folder, "samplers.png"))
    return int(not all(near_climbing) or reaches_tpe.count(False) > 1)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] and "SEGTUNE_DATA" in os.environ else __doc__)
