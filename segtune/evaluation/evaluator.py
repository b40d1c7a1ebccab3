"""Evaluates each distinct (image, setting) once, whatever the segmenter does."""

import threading
import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from segtune.counts import Counts
from segtune.datasets import Dataset
from segtune.errors import UserError
from segtune.evaluation.dispatch import Dispatcher
from segtune.evaluation.engine import Engine
from segtune.evaluation.journal import Entry, Journal, Key
from segtune.evaluation.ledger import Ledger
from segtune.evaluation.messages import Batch, Result, Worker
from segtune.parameters import Setting, format_setting
from segtune.progress import Progress
from segtune.segmenters import Segmenter

_RECHECK_SECONDS = 5


class SegmenterUnfit(UserError):
    """The job cannot go on with the segmenter as it is, so resuming would not help."""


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
        self._share, self._recheck = engine.share, engine.recheck
        self._names = tuple(segmenter.defaults)
        self._default_key = self._key(segmenter.defaults)
        read = [name for stage in segmenter.stages for name in stage.reads if name in self._names]
        self._stage_order = [self._names.index(name) for name in read]
        self._journal: Journal | None = None
        self._recording = threading.Lock()
        self._closed = False
        self.ledger = Ledger(self._names)
        self.dispatcher = Dispatcher(dataset, segmenter, engine)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._recording:
            self._closed = True
        self.dispatcher.close()

    def keep_journal(self, journal: Journal) -> None:
        """Take up the journal's results, and save all further ones there."""
        for entry in journal.replay():
            self._record(entry)
        self._journal = journal

    def first_change(self) -> str | None:
        """Repeat a few past evaluations, and name one that now gives other counts, if any does."""
        deadline = time.monotonic() + _RECHECK_SECONDS
        for image, key in self.ledger.spread(self._recheck):
            setting = dict(zip(self._names, key, strict=True))
            batch = Batch(image, (setting,), keep=True)
            reply = self.dispatcher.send(self.dispatcher.workers[0], batch)
            if not isinstance(reply, Result) or Counts(reply.rows) != self.ledger.counts(
                key, [image]
            ):
                return f"{image} with {format_setting(setting)}"
            if time.monotonic() > deadline:
                break
        return None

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
        tasks = self._tasks(keyed)
        total = sum(map(len, tasks.values()))

        def count(worker: Worker, image: str, keys: list[Key]) -> None:
            self._count(worker, image, keys)
            self.progress.advance(progress_units * len(keys) / total)

        if total:
            self.dispatcher.run(tasks, count)
        else:
            self.progress.advance(progress_units)
        return [self.ledger.counts(key, images) for key, images in keyed]

    def _key(self, setting: Setting) -> Key:
        return tuple([setting[name] for name in self._names])

    def _tasks(self, keyed: list[tuple[Key, Sequence[str]]]) -> dict[str, list[Key]]:
        """What each image still needs, ordered so that neighbours share early stages."""
        tasks = defaultdict(list)
        for key, images in keyed:
            for image in self.ledger.lacking(key, images) if self._share else images:
                tasks[image].append(key)
        return {
            image: sorted(
                dict.fromkeys(keys) if self._share else keys,
                key=lambda key: [repr(key[index]) for index in self._stage_order],
            )
            for image, keys in tasks.items()
        }

    def _count(self, worker: Worker, image: str, keys: list[Key], *, retry: bool = False) -> None:
        settings = tuple(dict(zip(self._names, key, strict=True)) for key in keys)
        reply = self.dispatcher.send(worker, Batch(image, settings))
        if isinstance(reply, Result):
            entry = Entry(image, keys, reply.rows.tolist(), reply.seconds, [])
            entry.failures.extend((at, "exception", cause) for at, cause in reply.errors.items())
            self._record(entry)
        elif self._closed:
            return
        elif retry or (reply.kind == "timeout" and len(keys) == 1):
            failure = (0, reply.kind, reply.cause)
            self._record(Entry(image, keys, [self._nothing_found(image)], 0, [failure]))
        else:
            # A neighbour in the batch, or the system, may be to blame.
            for key in keys:
                self._count(worker, image, [key], retry=True)

    def _nothing_found(self, image: str) -> list[int]:
        from segtune.scoring import score  # Numba is slow to import, and seldom needed here.

        sample = self.dispatcher.load(image)
        counts = score(sample.truth, np.zeros_like(sample.truth), ignore=sample.ignore).counts
        return [int(count) for count in counts.rows]

    def _record(self, entry: Entry) -> None:
        with self._recording:
            if self._closed:  # We ended that worker ourselves.
                return
            for index, _, cause in entry.failures:
                if entry.keys[index] == self._default_key:
                    raise SegmenterUnfit(
                        f"{self.segmenter.name} fails at its defaults on {entry.image}: {cause}"
                    )
            if entry.keys == [self._default_key]:
                self.dispatcher.note_default_time(entry.seconds)
            if self._journal is not None:
                self._journal.append(entry)
            self.ledger.add(entry)
