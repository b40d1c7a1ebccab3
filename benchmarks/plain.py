"""The protocol the plain way: Optuna and MLflow as their tutorials use them, on every core.

It has segtune's sampler, segmenter and scorer. Each trial segments its six images and logs one
MLflow run with one batch. Usage: python plain.py DATASET, which writes plain.json.
"""

import json
import sys
import time
from functools import cache
from pathlib import Path

import optuna
from joblib import Parallel, delayed

import segtune.tracking
from segtune.config.datasets import load_dataset
from segtune.config.segmenters import load_segmenter
from segtune.counts import OUTCOMES, Counts
from segtune.protocol.space import space_of
from segtune.protocol.splits import draw_splits
from segtune.samplers import HillClimbSampler

UB = load_segmenter("ub")[0]
URI = "sqlite:///plain.db"


@cache
def load(dataset, name):
    sample = next(item for item in load_dataset(dataset)[0].items if item.name == name).load()
    return sample.frame.as_input("points"), sample.truth


def counts_of(dataset, names, setting):
    return Counts.stack(
        segtune.score(truth, UB.function(points, **UB.defaults | setting)).counts
        for points, truth in (load(dataset, name) for name in names)
    ).sum()


def study(dataset, n, names, splits):
    from mlflow import MlflowClient
    from mlflow.entities import Metric, Param

    client, space = MlflowClient(URI), space_of(UB.parameters[:n])

    def objective(trial):
        setting = {
            name: (trial.suggest_int if isinstance(bounds.low, int) else trial.suggest_float)(
                name, bounds.low, bounds.high
            )
            for name, bounds in space.items()
        }
        counts, now = counts_of(dataset, names, setting), int(time.time() * 1000)
        run_id = client.create_run("0").info.run_id
        metrics = [Metric(name, float(counts.auc(name)), now, 0) for name in OUTCOMES]
        client.log_batch(run_id, metrics, [Param(key, str(each)) for key, each in setting.items()])
        client.set_terminated(run_id)
        return float(counts.auc())

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    sampler = HillClimbSampler(space, defaults=UB.defaults)
    search = optuna.create_study(direction="maximize", sampler=sampler)
    search.optimize(objective)
    best = sampler.best_trial(search)
    counts_of(dataset, splits.pools["validation"], best.params)
    return {"n": n, "trials": len(search.trials), "train_auc": best.value}


def main(dataset):
    from mlflow import MlflowClient

    MlflowClient(URI)
    splits = draw_splits(load_dataset(dataset)[0], seed=0, sets=10, set_size=6)
    # It leaves out the rule, the test and the report, which only favours it.
    studies = Parallel(n_jobs=-1)(
        delayed(study)(dataset, n, names, splits)
        for n in (4, 3, 2, 1)
        for names in splits.sets["train"]
    )
    Path("plain.json").write_text(json.dumps(studies))


if __name__ == "__main__":
    import plain  # By name, so that each worker keeps its images from task to task.

    plain.main(sys.argv[1])
