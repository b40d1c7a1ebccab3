"""Every trial, logged in the background: one child run per study, one step per trial."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property

import numpy as np

from segtune.counts import Counts, Objective
from segtune.parameters import Setting, format_setting
from segtune.progress import Progress
from segtune.tracking.metrics import curve_points, measures
from segtune.tracking.store import PARENT_TAG, Run, StoreError

_TABLE = "trials.json"
_TRIALS_PER_BATCH = 160
_SECONDS_BETWEEN_BATCHES = 10


class TrialLog:
    """The studies of one job. Logging the same trials again, after a resume, adds nothing."""

    def __init__(
        self, parent: Run, objective: Objective, progress: Progress, *, trial_runs_in: str | None
    ) -> None:
        self.parent = parent
        self.objective = objective
        self.trial_runs_in = trial_runs_in
        """The experiment in which each trial also gets a run, if any."""
        self._progress = progress
        self._thread = ThreadPoolExecutor(1)
        self._error: Exception | None = None

    def study(self, names: Sequence[str], index: int, images: Sequence[str]) -> "StudyLog":
        return StudyLog(self, f"N={len(names)} set {index + 1:02}", names, images)

    def later(self, action: Callable[[], object]) -> None:
        self._thread.submit(self._attempt, action)

    def flush(self) -> None:
        self._thread.shutdown()
        if self._error is not None:
            raise self._error

    def abandon(self) -> None:
        self._thread.shutdown(cancel_futures=True)
        if self._error is None:
            with suppress(StoreError):
                for run in self._studies(finished=False):
                    run.set_status("KILLED")

    @cached_property
    def earlier(self) -> dict[str, Run]:
        """The study runs from before an interruption, by name."""
        return {run.name: run for run in self._studies(finished=None)}

    def _studies(self, *, finished: bool | None) -> list[Run]:
        children = {PARENT_TAG: self.parent.id}
        return self.parent.store.runs(kind="study", tags=children, finished=finished)

    def _attempt(self, action: Callable[[], object]) -> None:
        if self._error is None:
            try:
                action()
            except Exception as error:
                self._error = error
                self._progress.say(
                    f"Logging has stopped, because {error}\nThe work goes on and is being saved."
                )


class StudyLog:
    def __init__(
        self, job: TrialLog, title: str, names: Sequence[str], images: Sequence[str]
    ) -> None:
        self._job = job
        self._title = f"{job.parent.name} {title}"
        self._names = names
        self._images = images
        self._measures = measures(job.objective)
        self._settings: list[Setting] = []
        self._images_seen: list[int] = []
        self._generations: list[int] = []
        self._counts: list[Counts] = []
        self._logged = 0
        self._logged_at = time.monotonic()

    def add(
        self,
        settings: Sequence[Setting],
        counts: Counts,
        images_seen: Sequence[int],
        generations: Sequence[int],
    ) -> None:
        """Trials, each with its counts summed over the training images that it saw."""

        def add() -> None:
            self._settings += settings
            self._images_seen += images_seen
            self._generations += generations
            self._counts.append(counts)
            waiting = len(self._settings) - self._logged
            overdue = time.monotonic() - self._logged_at > _SECONDS_BETWEEN_BATCHES
            if waiting >= _TRIALS_PER_BATCH or overdue:
                self._log_steps()

        self._job.later(add)

    def finish(self, best: Setting, counts: Counts) -> None:
        self._job.later(lambda: self._finish(best, counts))

    @cached_property
    def _run(self) -> Run:
        parent = self._job.parent
        if earlier := self._job.earlier.get(self._title):
            self._logged = earlier.steps("trial_auc/correct")
            return earlier
        tags = {PARENT_TAG: parent.id}
        return parent.store.start_run(parent.experiment_id, self._title, kind="study", tags=tags)

    @property
    def _all_counts(self) -> Counts:
        return Counts(np.concatenate([counts.rows for counts in self._counts]))

    def _log_steps(self) -> None:
        run = self._run  # First, for it finds how many steps an interrupted job logged.
        new = self._all_counts[self._logged :]
        series = {f"trial_auc/{measure}": new.auc(measure).tolist() for measure in self._measures}
        run.log_steps(series, self._logged)
        self._logged = max(self._logged, len(self._settings))
        self._logged_at = time.monotonic()

    def _finish(self, best: Setting, counts: Counts) -> None:
        run = self._run
        if run.finished:
            return
        self._log_steps()
        if self._job.trial_runs_in is not None:
            self._log_trial_runs(self._job.trial_runs_in)
        # As log_table would, but that appends when a resumed job calls it again.
        run.save({_TABLE: self._table()})
        run.log(
            metrics=curve_points("best", counts, self._job.objective),
            params={f"best.{name}": value for name, value in best.items()}
            | {"images": json.dumps(self._images, ensure_ascii=False)},
            tags={"mlflow.loggedArtifacts": json.dumps([{"path": _TABLE, "type": "table"}])},
            timestamp=run.started,
        )
        run.set_status("FINISHED")

    def _table(self) -> bytes:
        counts = self._all_counts
        columns: dict[str, Sequence[object]] = {
            "trial": range(len(self._settings)),
            "generation": self._generations,
            "images seen": self._images_seen,
        }
        for name in self._names:
            title = f"parameter {name}" if name in columns else name
            columns[title] = [setting[name] for setting in self._settings]
        for measure in self._measures:
            columns[f"auc {measure}"] = counts.auc(measure).round(6).tolist()
        for measure in self._measures:
            columns[f"curve {measure}"] = counts.curve(measure).round(6).tolist()
        rows = list(zip(*columns.values(), strict=True))
        return json.dumps({"columns": list(columns), "data": rows}).encode()

    def _log_trial_runs(self, experiment_id: str) -> None:
        store, counts = self._run.store, self._all_counts
        tags = {"segtune.job": self._job.parent.id, "segtune.study": self._run.id}
        earlier = {
            int(run.tags["segtune.trial"]): run for run in store.runs(kind="trial", tags=tags)
        }
        for number, setting in enumerate(self._settings):
            run = earlier.get(number) or store.start_run(
                experiment_id,
                f"{self._title} {format_setting(setting)}"[:250],
                kind="trial",
                tags=tags | {"segtune.trial": str(number)},
            )
            if not run.finished:
                points = curve_points("trial", counts[number], self._job.objective)
                run.log(metrics=points, params=setting, timestamp=run.started)
                run.set_status("FINISHED")
