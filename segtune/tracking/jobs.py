"""What the parent run of a tuning job stores."""

import json
import platform
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any

import yaml
from pydantic import TypeAdapter

from segtune.parameters import format_setting
from segtune.record import POOLS, Record, Splits
from segtune.tracking.metrics import curve_points
from segtune.tracking.store import Point, Run, Store, key_of

KIND = "tuning"

_LIBRARIES = ("segtune", "numpy", "numba", "optuna", "mlflow", "scipy", "scikit-image")
IDENTITY_TAG = "segtune.identity"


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
        **name_tags(job.dataset, job.segmenter),
        **versions(),
        IDENTITY_TAG: job.key,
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


def name_tags(dataset: str | None, segmenter: str | None) -> dict[str, str]:
    names = {"segtune.dataset_key": dataset, "segtune.segmenter_key": segmenter}
    return {tag: key_of(name) for tag, name in names.items() if name is not None}
