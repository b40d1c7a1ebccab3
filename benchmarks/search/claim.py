"""python -m benchmarks.search.claim FOLDER

Hill climbing against the exhaustive grid at the resolution of its first refinement, on ABW.
"""

import sys
from pathlib import Path

from benchmarks.search.runs import SEEDS, tuner
from segtune.posthoc.compare import compare_records


def main(folder):
    print("Differences and wins are hill climbing's, against the grid.")
    for problem in ("ub", "yar"):
        with tuner(problem, Path(folder)) as tune:
            for n_params in (2, 3):
                for seed in SEEDS:
                    protocol = {"n_params": n_params}
                    grid, climb = (tune(name, protocol, seed) for name in ("grid", "hill_climb"))
                    print(f"{problem}, D = {n_params}, seed {seed}: {difference(grid, climb)}")


def difference(grid, climb):
    gains, test = climb.train_auc - grid.train_auc, compare_records(grid, climb)
    return (
        f"{climb.trials:,} trials against {grid.trials:,}; "
        f"training AUC {gains.mean():+.4f}, as high in {(gains >= 0).sum()} sets; "
        f"test AUC {test.mean_difference:+.4f}; {test.wins} won, {test.losses} lost, "
        f"sign p {test.sign_p:.2g}; image p {test.image_p:.2g}, {test.verdict}"
    )


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if sys.argv[1:] else __doc__)
