"""The parent run of a tuning job: what it stores, and how it is found again."""

import json
import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import yaml
from pydantic import TypeAdapter

from segtune.errors import UserError, suggestion
from segtune.parameters import format_setting
from segtune.record import POOLS, Record, Splits
from segtune.tracking.metrics import curve_points
from segtune.tracking.store import Point, Run, Store, key_of

KIND = "tuning"

_LIBRARIES = ("segtune", "numpy", "numba", "optuna", "mlflow", "scipy", "scikit-image")
_IDENTITY_TAG = "segtune.identity"


@dataclass(frozen=True)
class Job:
    """What is known of a tuning run before it starts."""

    dataset: str
    simulated: bool
    experiment: str
    segmenter: str
    config: Mapping[str, Any]
    """Enough to start it again, as far as it came from files and keys."""
    identity: Mapping[str, Any]
    """All that decides its results."""
    splits: Splits

    @property
    def params(self) -> dict[str, str]:
        return {name: str(value) for name, value in flattened(self.identity)}

    @property
    def key(self) -> str:
        return key_of(json.dumps(self.params))


def flattened(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def versions() -> dict[str, str]:
    """As tags."""
    found = {f"version.{name}": version(name) for name in _LIBRARIES}
    return found | {"version.python": platform.python_version()}


def start_job(store: Store, job: Job) -> Run:
    tags = {
        **_name_tags(job.dataset, job.segmenter),
        **versions(),
        _IDENTITY_TAG: job.key,
        "dataset": job.dataset,
        "segmenter": job.segmenter,
        "simulated": str(job.simulated).lower(),
    }
    experiment = store.experiment(job.experiment)
    return store.start_run(experiment, job.segmenter, kind=KIND, tags=tags)


def log_start(run: Run, job: Job) -> None:
    config = yaml.safe_dump(dict(job.config), sort_keys=False, allow_unicode=True)
    splits = _adapter(Splits).dump_json(job.splits, indent=1)
    run.save({"config.yaml": config.encode(), "splits.json": splits})
    run.log(params=job.params)


def run_to_resume(store: Store, reference: str, job: Job, *, alone: bool) -> Run | None:
    """The run that ``job`` continues; None if it was killed before it had one.

    A job that is not ``alone`` is part of a sweep, whose other unfinished runs are not its own.
    """
    if reference != "last":
        run = job_by_id(store, reference, "resume")
    elif same := store.runs(kind=KIND, tags={_IDENTITY_TAG: job.key}):
        return next((run for run in same if not run.finished), same[0])
    elif alone and (others := store.runs(kind=KIND, finished=False, limit=1)):
        run = others[0]
    else:
        return None
    if run.tags[_IDENTITY_TAG] != job.key:
        raise UserError(
            f"resume: run {run.id} cannot go on, because {_changes(run.params, job.params)}. "
            "Undo the change, or leave out resume to start a new run."
        )
    if run.deleted:
        raise UserError(f"resume: run {run.id} is deleted. Restore it in the MLflow UI first.")
    return run


def last_job(store: Store) -> Run:
    """The latest unfinished run or, failing that, the latest."""
    for run in store.runs(kind=KIND, finished=False, limit=1) or store.runs(kind=KIND, limit=1):
        return run
    raise UserError(f"resume: {store.location} holds no tuning run. Give the first command again.")


def job_by_id(store: Store, run_id: str, key: str) -> Run:
    if run := store.run(run_id, kind=KIND):
        return run
    raise UserError(f"{key}: {store.location} holds no run with the id {run_id}.")


def finished_job(store: Store, reference: str, *, dataset: str | None, key: str) -> Run:
    """By id, or the latest finished run of the segmenter so named, or ``last`` of any."""
    if run := store.run(reference, kind=KIND):
        if not run.finished:
            raise UserError(f"{key}: run {run.id} is unfinished. Finish it with resume={run.id}.")
        return run
    tags = _name_tags(dataset, None if reference == "last" else reference)
    for run in store.runs(kind=KIND, tags=tags, finished=True, limit=1):
        return run
    names = {run.tags["segmenter"] for run in finished_jobs(store, dataset)}
    raise UserError(
        f"{key}: {reference} is neither a run's id nor a segmenter with a finished run"
        f"{f' on {dataset}' if dataset else ''}. {suggestion(reference, names)}"
    )


def finished_jobs(store: Store, dataset: str | None) -> list[Run]:
    """The newest first; never none."""
    if runs := store.runs(kind=KIND, tags=_name_tags(dataset, None), finished=True):
        return runs
    if dataset is None:
        raise UserError(f"{store.location} holds no finished tuning run. Tune first.")
    names = {run.tags["dataset"] for run in finished_jobs(store, None)}
    raise UserError(f"dataset: there is no finished run on {dataset}. {suggestion(dataset, names)}")


def log_record(
    run: Run, record: Record, decisions: Sequence[Point], reason: str, files: Mapping[str, bytes]
) -> None:
    splits, objective = record.splits, record.objective
    run.save({"record.json": _adapter(Record).dump_json(record), **files})
    points: list[Point] = [
        ("test_auc", float(record.test_auc.mean()), 0),
        ("default_test_auc", record.default_test_auc, 0),
        ("n_params", record.n_params, 0),
        ("trials", record.trials, 0),
        ("evaluations", record.evaluations, 0),
        ("failures", len(record.failures), 0),
        *curve_points("tuned", splits.by_set("test", record.test), objective),
        *curve_points("default", splits.by_set("test", record.default_test), objective),
        *decisions,
    ]
    for training in record.trainings:
        n, validation = len(training.names), splits.by_set("validation", training.validation)
        points.append(("by_n/train_auc", float(training.train.auc(objective).mean()), n))
        points.append(("by_n/validation_auc", float(validation.auc(objective).mean()), n))
    run.log(
        metrics=points,
        params={f"recommended.{name}": value for name, value in record.recommended.items()}
        | {f"images.{pool}": len(splits.pools[pool]) for pool in POOLS},
        description=f"{reason} Recommended: {format_setting(record.recommended)}",
        timestamp=run.started,
    )


def read_record(run: Run) -> Record:
    record: Record = _adapter(Record).validate_json(run.read("record.json"))
    return record


def read_config(run: Run) -> dict[str, Any]:
    return dict(yaml.safe_load(run.read("config.yaml")))


def example_files(pictures: Mapping[str, bytes]) -> dict[str, bytes]:
    """Pictures by image name, as artifacts. They are numbered, for a name may be any text."""
    files = {f"examples/{number}.png": png for number, png in enumerate(pictures.values(), 1)}
    return files | {"examples/names.json": json.dumps(list(pictures)).encode()}


def read_examples(run: Run) -> dict[str, bytes]:
    names = json.loads(run.read("examples/names.json"))
    return {name: run.read(f"examples/{number}.png") for number, name in enumerate(names, 1)}


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _name_tags(dataset: str | None, segmenter: str | None) -> dict[str, str]:
    names = {"segtune.dataset_key": dataset, "segtune.segmenter_key": segmenter}
    return {tag: key_of(name) for tag, name in names.items() if name is not None}


def _changes(before: Mapping[str, str], now: Mapping[str, str]) -> str:
    plain = {
        "dataset.fingerprint": "the images or their labels have changed",
        "dataset.splits": "the pools or sets have changed",
        "segmenter.source": "the segmenter's code has changed",
    }
    changes = [
        plain.get(name, f"{name} was {before.get(name, 'unset')} and is now {value}")
        for name, value in now.items()
        if before.get(name) != value
    ]
    return "; ".join(changes[:5]) if before and changes else "it was started with another config"
