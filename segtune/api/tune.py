"""The main job."""

from typing import Any

from segtune.api.job import run_job
from segtune.api.plan import make_plan
from segtune.api.runs import TunedRun, open_store
from segtune.config.datasets import DatasetLike
from segtune.config.engine import load_engine
from segtune.config.files import Keys, Reference
from segtune.config.segmenters import SegmenterLike, described
from segtune.config.tracking import load_tracking
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator
from segtune.progress import Progress
from segtune.sample import InputKind
from segtune.tracking.jobs import read_config
from segtune.tracking.lookup import job_by_id, last_job
from segtune.tracking.store import Store


def tune(
    dataset: DatasetLike = "sim_planar",
    segmenter: SegmenterLike = "ub",
    *,
    parameters: Keys = None,
    input: InputKind | None = None,
    sampler: Reference = "hill_climb",
    protocol: Keys = None,
    seed: int = 0,
    workers: int | None = None,
    engine: Keys = None,
    tracking: Keys = None,
    resume: str | None = None,
    progress: Progress | None = None,
    in_sweep: bool = False,
) -> TunedRun:
    """Train a segmenter, choose its number of parameters, test it, and log all of it to MLflow.

    ``dataset`` is a name, a YAML file, its keys, a ``Dataset``, or ``(images, truths)``.
    ``segmenter`` is a name, a YAML file, its keys, a ``Segmenter``, or a plain function with its
    ``parameters`` and ``input`` as in a YAML file. The rest are the command line's keys::

        run = segtune.tune(
            (images, truths),
            segment,
            parameters={"level": {"type": "float", "default": 0.5, "low": 0.1, "high": 0.9}},
            input="gray",
            protocol={"objective": "f1"},
        )
        labels = segment(gray_image, **run.recommended)
    """
    plan = make_plan(dataset, described(segmenter, parameters, input), sampler, protocol, seed)
    machines, log = load_engine(engine, workers), load_tracking(tracking)
    progress = progress or Progress()
    with Evaluator(plan.dataset, plan.segmenter, machines, progress) as evaluator:
        survey = plan.survey(machines.workers, progress)
        store = Store(log.location, create=True)
        record = run_job(
            plan, survey, evaluator, store, resume, trial_runs=log.trial_runs, in_sweep=in_sweep
        )
    return TunedRun.of(record, store.location)


def resume_as_logged(
    run: str, *, workers: int | None, engine: Keys, tracking: Keys, progress: Progress
) -> TunedRun:
    """Finish an interrupted run, or the ``last``, with the config that it was started with."""
    store = open_store(tracking)
    logged = last_job(store) if run == "last" else job_by_id(store, run, "resume")
    config = read_config(logged) if logged.params else None
    if config is None or None in config.values():
        raise UserError(
            f"resume: the log does not say how to start run {logged.id}. "
            f"Repeat the command or call that started it, adding resume={logged.id}"
        )
    del config["sizes"]
    tracking = {**(tracking or {}), **config.pop("tracking")}
    options: dict[str, Any] = {"workers": workers, "engine": engine, "tracking": tracking}
    return tune(**config, **options, resume=logged.id, progress=progress)
