"""The real protocol without MLflow, with all counts kept on disk so that none is computed twice."""

import os
from collections.abc import Callable
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import Mock

from segtune.api.plan import make_plan
from segtune.config.datasets import load_dataset
from segtune.config.files import group_config
from segtune.evaluation.engine import Engine
from segtune.evaluation.evaluator import Evaluator
from segtune.evaluation.journal import Journal
from segtune.progress import Progress
from segtune.protocol.run import run_protocol
from segtune.protocol.splits import images_in_use
from segtune.protocol.training import Trainer
from segtune.record import Record


def _small_nuclei():
    """The few large images would take three quarters of the time."""
    folder = Path(os.environ["SEGTUNE_DATA"], "nuclei")
    keys = {"name": "nuclei", "images": str(folder / "images"), "labels": str(folder / "labels")}
    dataset, _ = load_dataset(keys)
    small = [item for item in dataset.items if max(item.load().truth.shape) <= 360]
    return replace(dataset, items=tuple(small))


class Problem(NamedTuple):
    title: str
    dataset: Callable


PROBLEMS = {
    "ub": Problem("ABW", lambda: "abw"),
    "watershed": Problem("nuclei", _small_nuclei),
    "yar": Problem("ABW", lambda: "abw"),
    "ub_curved": Problem(
        "sim_curved (simulated)", lambda: group_config("dataset", "sim_curved") | {"size": 256}
    ),
}
SEEDS = (0, 1, 2)


class CountingEvaluator(Evaluator):
    """Notes the calls that a job would make if it started with nothing saved."""

    calls: set

    def evaluate(self, requests, **options):
        for setting, images in requests:
            self.calls.update((image, frozenset(setting.items())) for image in images)
        return super().evaluate(requests, **options)


@contextmanager
def tuner(problem, folder):
    """Gives a function that runs one job on this problem, and returns its record."""
    first = make_plan(PROBLEMS[problem].dataset(), problem, "hill_climb", None, 0)
    dataset, segmenter = first.dataset, first.segmenter

    def tune(sampler, protocol, seed):
        plan = make_plan(dataset, segmenter, sampler, protocol, seed)
        objective = plan.protocol.objective
        evaluator.calls = set()
        evaluator.try_defaults(images_in_use(plan.splits))
        trainer = Trainer(evaluator, plan.splits, plan.sampler, objective, seed, log=Mock())
        outcome = run_protocol(plan.protocol, trainer)
        return Record(
            run_id=plan.sampler.name,
            dataset=dataset.name,
            simulated=dataset.simulated,
            fingerprint=problem,
            segmenter=problem,
            sampler=plan.sampler.name,
            seed=seed,
            objective=objective,
            splits=plan.splits,
            evaluations=len(evaluator.calls),
            **vars(outcome),
        )

    journal = Journal(folder / f"{problem}.counts")
    engine = Engine(workers=1, cache_mb=1024)
    try:
        with CountingEvaluator(dataset, segmenter, engine, Progress()) as evaluator:
            evaluator.keep_journal(journal)
            yield tune
    finally:
        journal.close(delete=False)
