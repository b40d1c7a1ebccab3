"""Workers on a Dask cluster.

Each thread of a Dask worker relays to a local worker process of its own, so a crash or a hang in
a segmenter is handled just as on one machine, and never harms the cluster.
"""

import multiprocessing
import threading
import uuid
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from segtune.errors import UserError
from segtune.evaluation.local import LocalWorker
from segtune.evaluation.messages import Batch, Death, Missing, Result, Worker

try:
    import distributed
except ImportError as error:
    raise UserError(
        "engine=dask needs Dask. In segtune's folder, run: pip install '.[dask]'"
    ) from error

_CONNECT_SECONDS = 10
_WAIT_FOR_WORKERS_SECONDS = 120
_IDLE_SECONDS = 300  # frees the processes of a job that was killed

_processes: dict[tuple[str, int], tuple[LocalWorker, threading.Lock]] = {}
_processes_lock = threading.Lock()


@dataclass(frozen=True, eq=False)
class _Seat:
    """One thread of one Dask worker."""

    client: Any
    job: str
    address: str
    thread: int

    def run(self, batch: Batch, time_limit: float) -> Result | Missing | Death:
        try:
            reply: Result | Missing | Death = self.client.submit(
                _relay,
                _Errand(self.job, self.thread, batch, time_limit),
                workers=[self.address],
                allow_other_workers=True,  # should this one die
                pure=False,
            ).result()
        except distributed.KilledWorker:
            return Death("crash", "the Dask workers that ran it died")
        except (OSError, CancelledError, distributed.client.ClosedClientError) as error:
            raise UserError(f"the Dask cluster failed: {error}") from error
        return reply


@dataclass(frozen=True)
class _Errand:
    job: str
    thread: int
    batch: Batch
    time_limit: float


class DaskWorkers:
    batch_seconds = 1.0

    def __init__(self, address: str) -> None:
        self._job = uuid.uuid4().hex
        self._seats: dict[tuple[str, int], _Seat] = {}
        client_class: Any = distributed.Client
        try:
            self._client = client_class(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UserError(
                f"engine.address: no Dask scheduler answers at {address}. Start one with "
                "`dask scheduler`, and give the address that it prints."
            ) from error

    def available(self) -> list[Worker]:
        try:
            if not (threads := self._client.nthreads()):
                self._client.wait_for_workers(1, timeout=_WAIT_FOR_WORKERS_SECONDS)
                threads = self._client.nthreads()
        except OSError as error:
            raise UserError(
                "the Dask scheduler is gone or has no workers. Start some with `dask worker`."
            ) from error
        seats = [(address, thread) for address in threads for thread in range(threads[address])]
        return [self._seats.setdefault(at, _Seat(self._client, self._job, *at)) for at in seats]

    def close(self) -> None:
        with suppress(OSError):
            if self._client.status == "running":
                self._client.run(_release, self._job, on_error="ignore")
        self._client.close()


def _relay(errand: _Errand) -> Result | Missing | Death:
    with _processes_lock:
        if (errand.job, errand.thread) not in _processes:
            # A daemon may have no children, lest they be orphaned; ours die with their parent.
            multiprocessing.current_process().daemon = False
            process = LocalWorker(idle_limit=_IDLE_SECONDS)
            _processes[errand.job, errand.thread] = process, threading.Lock()
        process, turn = _processes[errand.job, errand.thread]
    with turn:
        return process.run(errand.batch, errand.time_limit)


def _release(job: str) -> None:
    with _processes_lock:
        for key in [key for key in _processes if key[0] == job]:
            _processes.pop(key)[0].close()
