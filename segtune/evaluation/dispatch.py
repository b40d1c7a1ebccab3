"""Keeping every worker busy, and supplied with the segmenter and the images that it lacks."""

from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from dataclasses import replace

import cloudpickle

from segtune.datasets import Dataset
from segtune.errors import UserError
from segtune.evaluation.backlog import Backlog
from segtune.evaluation.engine import Engine
from segtune.evaluation.journal import Key
from segtune.evaluation.messages import Batch, Death, Missing, Result, Setup, Worker
from segtune.sample import Sample
from segtune.segmenters import Segmenter

_LEAST_TIME_LIMIT = 60
_TIME_LIMIT_FACTOR = 20
_FIRST_TIME_LIMIT = 3600  # nothing is known yet, and the first call may compile or download


class Dispatcher:
    """Its workers start with it, and run until ``close``."""

    def __init__(self, dataset: Dataset, segmenter: Segmenter, engine: Engine) -> None:
        self._items = {item.name: item for item in dataset.items}
        self._setup = Setup(_pickled(segmenter), engine.cache_mb * 2**20, engine.share)
        self._given_limit = engine.time_limit
        self._slowest_default: float | None = None
        self._workers = engine.start()
        self._backlog = Backlog(self._workers.batch_seconds)

    def close(self) -> None:
        self._backlog.clear()
        self._workers.close()

    @property
    def workers(self) -> list[Worker]:
        return self._workers.available()

    @property
    def time_limit(self) -> float:
        if self._given_limit is not None:
            return self._given_limit
        if self._slowest_default is None:
            return _FIRST_TIME_LIMIT
        return max(_LEAST_TIME_LIMIT, _TIME_LIMIT_FACTOR * self._slowest_default)

    def note_default_time(self, seconds: float) -> None:
        self._slowest_default = max(self._slowest_default or 0, seconds)

    def load(self, image: str) -> Sample:
        return self._items[image].load()

    def run(
        self, tasks: Mapping[str, list[Key]], handle: Callable[[Worker, str, list[Key]], None]
    ) -> None:
        """Call ``handle`` on each batch of each image's tasks, from one thread per worker."""

        def drive(worker: Worker) -> None:
            while taken := self._backlog.take(worker):
                handle(worker, *taken)

        workers = self.workers
        self._backlog.fill(tasks, workers)
        threads = ThreadPoolExecutor(len(workers))
        try:
            drivers = [threads.submit(drive, worker) for worker in workers]
            for driver in wait(drivers, return_when=FIRST_EXCEPTION).done:
                driver.result()
        finally:
            self._backlog.clear()
            threads.shutdown(wait=False)

    def send(self, worker: Worker, batch: Batch) -> Result | Death:
        while isinstance(reply := worker.run(batch, self.time_limit), Missing):
            if reply is Missing.SETUP:
                batch = replace(batch, setup=self._setup)
            else:
                batch = replace(batch, sample=self.load(batch.image))
        if isinstance(reply, Result):
            self._backlog.note_time(batch.image, len(batch.settings), reply.seconds)
        return reply


def _pickled(segmenter: Segmenter) -> bytes:
    try:
        return bytes(cloudpickle.dumps(segmenter))
    except Exception as error:
        raise UserError(
            f"the segmenter {segmenter.name} cannot be sent to worker processes ({error}). "
            "Create what cannot be pickled inside the function, or put the function in a file."
        ) from error
