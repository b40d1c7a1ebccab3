"""Experiments and runs, with every failure of the store as a message that users can act on.

MLflow takes two seconds to import, so that waits until a store is opened.
"""

import hashlib
import itertools
import re
import shlex
import sqlite3
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from segtune.errors import UserError, redacted
from segtune.tracking import database
from segtune.tracking.location import Location, sqlite_uri

Status = Literal["RUNNING", "FINISHED", "FAILED", "KILLED"]
Point = tuple[str, float, int]
"""A metric's name, value and step."""

FORMAT = 1
"""The version of what runs store. A release opens every version up to its own."""
PARENT_TAG = "mlflow.parentRunId"

_METRICS_PER_BATCH = 1000
_PARAMS_PER_BATCH = 100


class StoreError(UserError):
    """The store cannot be reached, read or written."""


class Store:
    """An open MLflow store. Commands that only read do not ``create`` one."""

    def __init__(self, location: Location, *, create: bool = False) -> None:
        self.location = location
        if location.database and not create and not location.database.exists():
            raise UserError(
                f"there are no runs here: {location} does not exist. Tune first, change to the "
                "folder that holds mlruns/, or set tracking.uri."
            )
        from mlflow import MlflowClient

        self.is_read_only = False
        with self.explaining():
            if file := location.database:
                database.create_if_absent(file)
                opened = file if create else database.writable(file)
                self.is_read_only = opened != file
                self.client = MlflowClient(sqlite_uri(opened))
                database.follow_move(opened, location.folder)
            else:
                with nullcontext() if location.is_server else database.sole_opener(location.uri):
                    self.client = MlflowClient(location.uri)

    @contextmanager
    def explaining(self) -> Iterator[None]:
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, ImportError) as error:
            # Without its cause, whose text may hold credentials.
            raise StoreError(f"the MLflow store {self.location} {self._trouble(error)}") from None

    def experiment(self, name: str) -> str:
        """The id of the experiment, made if need be. A deleted one keeps its name and its runs."""
        titles = itertools.chain([name], (f"{name} ({number})" for number in itertools.count(2)))
        with self.explaining():
            while True:
                title = next(titles)
                if self.client.get_experiment_by_name(title) is None:
                    self._create_experiment(title)
                experiment = self.client.get_experiment_by_name(title)
                if experiment and experiment.lifecycle_stage == "active":
                    return str(experiment.experiment_id)

    def start_run(
        self, experiment_id: str, name: str, *, kind: str, tags: Mapping[str, str] | None = None
    ) -> "Run":
        if self.is_read_only:
            raise StoreError(f"the MLflow store {self.location} is read-only.")
        own = {"segtune.kind": kind, "segtune.format": str(FORMAT), **(tags or {})}
        with self.explaining():
            return self._view(self.client.create_run(experiment_id, tags=own, run_name=name))

    def run(self, run_id: str, *, kind: str) -> "Run | None":
        """The run of this kind with this id, even a deleted one."""
        if not re.fullmatch("[0-9a-f]{32}", run_id):
            return None
        run = None
        with self.explaining(), _ignoring("RESOURCE_DOES_NOT_EXIST"):
            run = self._view(self.client.get_run(run_id))
        if run and run.tags.get("segtune.kind") != kind:
            raise UserError(f"run {run_id} ({run.name}) is not a {kind} run.")
        return run

    def runs(
        self,
        *,
        kind: str | None,
        tags: Mapping[str, str] | None = None,
        finished: bool | None = None,
        limit: int | None = None,
    ) -> list["Run"]:
        """Undeleted runs, the newest first. Users' text must go through ``key_of``."""
        wanted = {"segtune.kind": kind, **(tags or {})}
        conditions = [f"tags.`{name}` = '{value}'" for name, value in wanted.items() if value]
        if finished is not None:
            conditions.append(f"attributes.status {'=' if finished else '!='} 'FINISHED'")
        with self.explaining():
            experiments = [each.experiment_id for each in _pages(self.client.search_experiments)]
            found = _pages(
                self.client.search_runs,
                experiment_ids=experiments,
                filter_string=" and ".join(conditions),
                max_results=limit or 1000,
            )
            return [self._view(run) for run in itertools.islice(found, limit)]

    def _view(self, run: Any) -> "Run":
        info, data = run.info, run.data
        return Run(
            store=self,
            id=info.run_id,
            name=info.run_name,
            experiment_id=info.experiment_id,
            finished=info.status == "FINISHED",
            deleted=info.lifecycle_stage != "active",
            started=info.start_time,
            tags=data.tags,
            params=data.params,
        )

    def _create_experiment(self, name: str) -> None:
        folder = f"artifacts/{re.sub(r'[^A-Za-z0-9]+', '-', name)[:40]}-{key_of(name)[:6]}"
        # Without this kind, the UI shows runs among the tools for language models.
        place, tags = None, {"mlflow.experimentKind": "custom_model_development"}
        if self.location.artifacts:
            place = f"{self.location.artifacts.rstrip('/')}/{Path(folder).name}"
        elif not self.location.is_server:
            place = (self.location.folder / folder).as_uri()
            tags[database.ARTIFACT_FOLDER_TAG] = folder
        with _ignoring("RESOURCE_ALREADY_EXISTS"):  # another job was quicker
            self.client.create_experiment(name, place, tags)

    def _trouble(self, error: Exception) -> str:
        if "out-of-date database schema" in str(error):
            address = self.location.uri if self.location.database else "YOUR_TRACKING_URI"
            return (
                "comes from another version of MLflow. Back it up, then run: "
                f"mlflow db upgrade {shlex.quote(address)}"
            )
        if isinstance(error, ImportError):
            return f"needs the package {error.name}. For PostgreSQL: pip install '.[postgres]'"
        cause: BaseException = error
        while not isinstance(cause, OSError) and cause.__cause__:
            cause = cause.__cause__
        mend = "is writable, with room on its disk" if self.location.database else "can be reached"
        said = redacted(str(cause)).strip().partition("\n")[0][:400].rstrip(".")
        return f"failed: {said}. See that it {mend}."


@dataclass(frozen=True)
class Run:
    """A run as it was when looked up, and the means to write to it."""

    store: Store
    id: str
    name: str
    experiment_id: str
    finished: bool
    deleted: bool
    started: int
    """In milliseconds since 1970."""
    tags: Mapping[str, str]
    params: Mapping[str, str]

    def log(
        self,
        *,
        metrics: Iterable[Point] = (),
        params: Mapping[str, object] | None = None,
        tags: Mapping[str, str] | None = None,
        description: str | None = None,
        timestamp: int | None = None,
    ) -> None:
        """A point logged again with the same ``timestamp`` is not stored twice."""
        from mlflow.entities import Metric, Param, RunTag

        now = timestamp or int(time.time() * 1000)
        points = [Metric(name, value, now, step) for name, value, step in metrics]
        pairs = [
            Param(re.sub(r"[^\w./ -]", "_", name), str(value)[:6000])
            for name, value in (params or {}).items()
        ]
        labels = [RunTag(name, value) for name, value in (tags or {}).items()]
        if description:  # It is Markdown, in which users' names must stay text.
            labels.append(
                RunTag(
                    "mlflow.note.content", re.sub(r"([\\`*_\[\]<>&#~|!$])", r"\\\1", description)
                )
            )
        with self.store.explaining():
            while points or pairs or labels:
                some_pairs, pairs = pairs[:_PARAMS_PER_BATCH], pairs[_PARAMS_PER_BATCH:]
                room = _METRICS_PER_BATCH - len(some_pairs) - len(labels)
                self.store.client.log_batch(self.id, points[:room], some_pairs, labels)
                points, labels = points[room:], []

    def log_steps(self, series: Mapping[str, Sequence[float]], start: int) -> None:
        """Equally long series of finite values. After a kill, each has the same first steps."""
        rows = enumerate(zip(*series.values(), strict=True), start)
        points = [(*each, step) for step, row in rows for each in zip(series, row, strict=True)]
        now = int(time.time() * 1000)
        if file := self.store.location.database:
            # The last step goes through MLflow, which keeps each metric's latest value.
            earlier, points = points[: -len(series)], points[-len(series) :]
            with self.store.explaining():
                database.insert_history(file, self.id, now, earlier)
        size = _METRICS_PER_BATCH // len(series) * len(series)
        for first in range(0, len(points), size):
            self.log(metrics=points[first : first + size], timestamp=now)

    def steps(self, metric: str) -> int:
        """How many points of this metric are stored."""
        with self.store.explaining():
            return len(self.store.client.get_metric_history(self.id, metric))

    def save(self, files: Mapping[str, bytes]) -> None:
        """Store artifacts by relative path, replacing any of the same name."""
        with self.store.explaining(), tempfile.TemporaryDirectory() as scratch:
            for name, content in files.items():
                Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, name).write_bytes(content)
            self.store.client.log_artifacts(self.id, scratch)

    def read(self, name: str) -> bytes:
        if int(self.tags["segtune.format"]) > FORMAT:
            raise UserError(f"run {self.id} was stored by a newer segtune. Upgrade to open it.")
        with self.store.explaining(), tempfile.TemporaryDirectory() as scratch:
            return Path(self.store.client.download_artifacts(self.id, name, scratch)).read_bytes()

    def rename(self, name: str) -> None:
        with self.store.explaining():
            self.store.client.update_run(self.id, name=name)

    def set_status(self, status: Status) -> None:
        with self.store.explaining():
            if status == "RUNNING":
                self.store.client.update_run(self.id, status)
            else:
                self.store.client.set_terminated(self.id, status)

    @contextmanager
    def running(self) -> Iterator[None]:
        """The run is finished if this block ends normally, and failed or killed if not."""
        try:
            self.set_status("RUNNING")
            yield
        except BaseException as error:
            with suppress(StoreError):
                self.set_status("FAILED" if isinstance(error, Exception) else "KILLED")
            raise
        self.set_status("FINISHED")


def key_of(text: str) -> str:
    """A stand-in for users' text that is safe in a query."""
    return hashlib.sha256(text.encode(errors="surrogateescape")).hexdigest()[:32]


@contextmanager
def _ignoring(error_code: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if getattr(error, "error_code", None) != error_code:
            raise


def _pages(search: Any, **arguments: Any) -> Iterator[Any]:
    page = search(**arguments)
    yield from page
    while page.token:
        page = search(**arguments, page_token=page.token)
        yield from page
