"""Worker processes on this machine.

They are joblib's processes, but driven one by one: ``Parallel`` can neither send a batch to the
worker that holds its image nor end one worker that hangs.
"""

import gc
import multiprocessing
import os
import signal
import subprocess
import tempfile
import threading
from contextlib import suppress
from multiprocessing.connection import Connection

from joblib.externals.loky.backend import get_context

from segtune.errors import UserError
from segtune.evaluation.messages import Batch, Death, Missing, Result, Worker

# Each worker has a core to itself, so its libraries must not start threads of their own.
_THREAD_VARIABLES = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMBA_NUM_THREADS",
    "OPENCV_FOR_THREADS_NUM",
)
_START_UP_SECONDS = 600


class LocalWorker:
    """One process, started anew after it dies."""

    def __init__(self, *, idle_limit: float | None = None) -> None:
        self._idle_limit = idle_limit
        self._lock = threading.RLock()
        self._closed = False
        self._start()

    def run(self, batch: Batch, time_limit: float) -> Result | Missing | Death:
        with self._lock:
            if self._closed:
                return Death("crash", "the job has ended")
            if not self._process.is_alive():
                self._stop()
                self._start()
        try:
            self._connection.send(batch)
            # Imports are no part of the segmenter's time: the worker says when they are over.
            for limit in (_START_UP_SECONDS, time_limit):
                if not self._connection.poll(limit):
                    self._stop()
                    return Death("timeout", f"it ran past the time limit of {limit:.3g} s")
                reply: Result | Missing | UserError = self._connection.recv()
        except (EOFError, OSError):
            self._process.join(1)
            self._stop()
            return Death("crash", f"its process {_ending(self._process.exitcode)}")
        if isinstance(reply, UserError):
            raise reply
        return reply

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._stop()

    def _start(self) -> None:
        context = get_context("loky")
        self._connection, theirs = context.Pipe()
        their_lifeline, self._lifeline = context.Pipe(duplex=False)
        self._scratch = tempfile.TemporaryDirectory(prefix="segtune-", ignore_cleanup_errors=True)
        environment = {name: os.environ.get(name, "1") for name in _THREAD_VARIABLES}
        self._process = context.Process(
            target=_work,
            args=(theirs, their_lifeline, self._idle_limit),
            env=environment | {"TMPDIR": self._scratch.name},
        )
        self._process.start()
        theirs.close()
        their_lifeline.close()

    def _stop(self) -> None:
        with self._lock:
            self._lifeline.close()
            if self._process.is_alive():
                with suppress(ProcessLookupError):
                    os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            self._process.join()
            self._scratch.cleanup()


class LocalWorkers:
    batch_seconds = 0.1

    def __init__(self, count: int) -> None:
        self._workers = [LocalWorker() for _ in range(count)]

    def available(self) -> list[Worker]:
        return list(self._workers)

    def close(self) -> None:
        for worker in self._workers:
            worker.close()


def _ending(exit_code: int) -> str:
    if exit_code < 0:
        return f"was killed by signal {-exit_code} ({signal.strsignal(-exit_code)})"
    return f"exited with {exit_code}"


def _work(connection: Connection, lifeline: Connection, idle_limit: float | None) -> None:
    _die_with_parent(lifeline)
    multiprocessing.set_start_method(None, force=True)  # Python's own, for a segmenter's pools
    from segtune.evaluation.bench import serve, set_up
    from segtune.segmenters.functions import describe

    gc.freeze()
    with suppress(EOFError, ConnectionError):
        while connection.poll(idle_limit):
            batch = connection.recv()
            reply: Result | Missing | UserError
            try:
                set_up(batch)
            except Exception as error:
                reply = UserError(f"a worker could not load the segmenter: {describe(error)}")
                connection.send(None)
            else:
                connection.send(None)
                reply = serve(batch)
            connection.send(reply)


def _die_with_parent(lifeline: Connection) -> None:
    """Kill this process and all that it starts as soon as the parent's end of the pipe closes.

    The watcher is a process, because a thread cannot act while native code holds the GIL.
    """
    if os.name == "posix":
        os.setsid()
        subprocess.Popen(["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=lifeline.fileno())
