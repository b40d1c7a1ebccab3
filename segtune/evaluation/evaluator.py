"""Evaluates each distinct (image, setting) once, on all workers, whatever the segmenter does."""

import threading
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import cloudpickle
import numpy as np
from pydantic import NonNegativeInt, PositiveFloat

from segtune.counts import Counts
from segtune.datasets import Dataset
from segtune.errors import UserError
from segtune.evaluation.backlog import Backlog
from segtune.evaluation.journal import Entry, Journal, Key
from segtune.evaluation.ledger import Ledger
from segtune.evaluation.local import LocalWorkers
from segtune.evaluation.messages import Batch, Death, Missing, Result, Setup, Worker, Workers
from segtune.parameters import Setting
from segtune.progress import Progress
from segtune.sample import Labels
from segtune.segmenters import Segmenter

_LEAST_TIME_LIMIT = 60
_TIME_LIMIT_FACTOR = 20
_FIRST_TIME_LIMIT = 3600  # nothing is known yet, and the first call may compile or download


@dataclass(frozen=True)
class Engine:
    """Where and how evaluations run. None of this changes a result."""

    workers: int
    address: str | None = None
    """Of a Dask scheduler; None for this machine."""
    time_limit: PositiveFloat | None = None
    """Seconds for one evaluation; None scales it from the time of the defaults."""
    cache_mb: NonNegativeInt = 256
    share: bool = True

    def start(self) -> Workers:
        if self.address is None:
            return LocalWorkers(self.workers)
        from segtune.evaluation.cluster import DaskWorkers

        return DaskWorkers(self.address)


class DefaultsFailed(UserError):
    """The segmenter cannot even run untuned, so there is nothing to go on with."""


class Request(NamedTuple):
    setting: Setting
    images: Sequence[str]


class Evaluator:
    """A context manager: its workers start with it and end with it."""

    def __init__(
        self, dataset: Dataset, segmenter: Segmenter, engine: Engine, progress: Progress
    ) -> None:
        self.segmenter = segmenter
        self.progress = progress
        self._items = {item.name: item for item in dataset.items}
        self._engine = engine
        self._names = tuple(segmenter.defaults)
        self._default_key = self._key(segmenter.defaults)
        read = [name for stage in segmenter.stages for name in stage.reads if name in self._names]
        self._stage_order = [self._names.index(name) for name in read]
        self._setup = Setup(_pickled(segmenter), engine.cache_mb * 2**20, engine.share)
        self.ledger = Ledger(self._names)
        self._journal: Journal | None = None
        self._backlog = Backlog()
        self._slowest_default: float | None = None
        self._recording = threading.Lock()
        self._closed = False
        self._workers = engine.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._recording:
            self._closed = True
        self._backlog.clear()
        self._workers.close()

    def keep_journal(self, journal: Journal) -> None:
        """Take up the journal's results, and save all further ones there."""
        for entry in journal.replay():
            self._record(entry)
        self._journal = journal

    def try_defaults(self, images: Sequence[str]) -> Counts:
        """Evaluate the defaults, which sets the time limit. If they fail, so does the job."""
        self.progress.begin("Trying the defaults", len(images))
        # One image goes first and alone, so that only one worker compiles.
        for some in (images[:1], images[1:]):
            self.evaluate([Request(self.segmenter.defaults, some)], progress_units=len(some))
        return self.ledger.counts(self._default_key, images)

    def evaluate(self, requests: Sequence[Request], *, progress_units: float = 0) -> list[Counts]:
        """Each request's counts per image. A failed evaluation counts as nothing found."""
        keyed = [(self._key(setting), images) for setting, images in requests]
        lacking = [
            (image, key)
            for key, images in keyed
            for image in (self.ledger.lacking(key, images) if self._engine.share else images)
        ]
        tasks = defaultdict(list)
        for image, key in dict.fromkeys(lacking) if self._engine.share else lacking:
            tasks[image].append(key)
        if total := sum(map(len, tasks.values())):
            self._run(tasks, self._count, progress_units / total)
        else:
            self.progress.advance(progress_units)
        return [self.ledger.counts(key, images) for key, images in keyed]

    def segment(self, image: str, setting: Setting) -> Labels | None:
        """The labels themselves, for a picture; None if the segmenter fails."""
        holders = self._backlog.holders(image) or self._workers.available()
        reply = self._send(holders[0], Batch(image, (setting,), keep=True))
        return reply.labels if isinstance(reply, Result) and not reply.errors else None

    def segment_each(
        self, images: Sequence[str], setting: Setting, deliver: Callable[[str, Labels], None]
    ) -> list[str]:
        """Hand each image's labels to ``deliver``, from any thread. Returns what went wrong."""
        problems = []

        def segment(worker: Worker, image: str, _: list[Key]) -> None:
            try:
                reply = self._send(worker, Batch(image, (setting,), keep=True))
                if isinstance(reply, Death) or reply.errors or reply.labels is None:
                    cause = reply.cause if isinstance(reply, Death) else reply.errors[0]
                    raise UserError(f"{image}: {self.segmenter.name} failed: {cause}")
                deliver(image, reply.labels)
            except UserError as error:
                problems.append(str(error))

        self.progress.begin(f"Segmenting {len(images)} images", len(images))
        for some in (images[:1], images[1:]):
            self._run({image: [self._key(setting)] for image in some}, segment, 1)
        return sorted(problems)

    @property
    def worker_count(self) -> int:
        return len(self._workers.available())

    @property
    def time_limit(self) -> float:
        if self._engine.time_limit is not None:
            return self._engine.time_limit
        if self._slowest_default is None:
            return _FIRST_TIME_LIMIT
        return max(_LEAST_TIME_LIMIT, _TIME_LIMIT_FACTOR * self._slowest_default)

    def _key(self, setting: Setting) -> Key:
        return tuple([setting[name] for name in self._names])

    def _run(
        self,
        tasks: dict[str, list[Key]],
        handle: Callable[[Worker, str, list[Key]], None],
        progress_each: float,
    ) -> None:
        def drive(worker: Worker) -> None:
            while taken := self._backlog.take(worker):
                handle(worker, *taken)
                self.progress.advance(progress_each * len(taken[1]))

        for keys in tasks.values():
            keys.sort(key=lambda key: [repr(key[index]) for index in self._stage_order])
        workers = self._workers.available()
        self._backlog.fill(tasks, workers)
        threads = ThreadPoolExecutor(len(workers))
        try:
            drivers = [threads.submit(drive, worker) for worker in workers]
            for driver in wait(drivers, return_when=FIRST_EXCEPTION).done:
                driver.result()
        finally:
            self._backlog.clear()
            threads.shutdown(wait=False)

    def _count(self, worker: Worker, image: str, keys: list[Key], *, retry: bool = False) -> None:
        settings = tuple(dict(zip(self._names, key, strict=True)) for key in keys)
        reply = self._send(worker, Batch(image, settings))
        if isinstance(reply, Result):
            self._backlog.note_time(image, len(keys), reply.seconds)
            errors = reply.errors.items()
            entry = Entry(image, keys, reply.rows.tolist(), reply.seconds, [])
            entry.failures.extend((index, "exception", cause) for index, cause in errors)
        elif retry or (reply.kind == "timeout" and len(keys) == 1):
            nothing = self._nothing_found(image)
            entry = Entry(image, keys, [nothing], 0, [(0, reply.kind, reply.cause)])
        else:
            # A neighbour in the batch, or the system, may be to blame.
            for key in keys:
                self._count(worker, image, [key], retry=True)
            return
        self._record(entry)

    def _send(self, worker: Worker, batch: Batch) -> Result | Death:
        while isinstance(reply := worker.run(batch, self.time_limit), Missing):
            if reply is Missing.SETUP:
                batch = replace(batch, setup=self._setup)
            else:
                batch = replace(batch, sample=self._items[batch.image].load())
        return reply

    def _nothing_found(self, image: str) -> list[int]:
        from segtune.scoring import score

        sample = self._items[image].load()
        counts = score(sample.truth, np.zeros_like(sample.truth), ignore=sample.ignore).counts
        return [int(count) for count in counts.rows]

    def _record(self, entry: Entry) -> None:
        with self._recording:
            if self._closed:  # we killed that worker ourselves
                return
            for index, _, cause in entry.failures:
                if entry.keys[index] == self._default_key:
                    raise DefaultsFailed(
                        f"{self.segmenter.name} fails at its defaults on {entry.image}: {cause}"
                    )
            if entry.keys == [self._default_key]:
                self._slowest_default = max(self._slowest_default or 0, entry.seconds)
            if self._journal is not None:
                self._journal.append(entry)
            self.ledger.add(entry)


def _pickled(segmenter: Segmenter) -> bytes:
    try:
        return bytes(cloudpickle.dumps(segmenter))
    except Exception as error:
        raise UserError(
            f"the segmenter {segmenter.name} cannot be sent to worker processes ({error}). "
            "Create what cannot be pickled inside the function, or put the function in a file."
        ) from error
