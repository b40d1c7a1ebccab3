"""Real servers for the integration tests, all on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from tests.commands import answers, wait_until


def program(name, *more_folders):
    """Its path. Without it the test is skipped, except in CI, which must install it."""
    path = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, more_folders)]))
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return path


@contextmanager
def running(*command, port=None, **options):
    """A process and all its children, for the length of the block."""
    process = subprocess.Popen([*map(str, command)], start_new_session=True, **options)
    try:
        if port:
            wait_until(lambda: answers(port) or process.poll() is not None)
            assert process.returncode is None
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


def mlflow_server(folder, port):
    return running(
        *(sys.executable, "-m", "mlflow", "server", "--host=127.0.0.1", f"--port={port}"),
        *("--workers=1", f"--backend-store-uri=sqlite:///{Path(folder, 'server.db')}"),
        port=port,
        cwd=folder,
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
    )


def dask_scheduler(port):
    options = (
        "--host=127.0.0.1",
        f"--port={port}",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    )
    return running(sys.executable, "-m", "dask", "scheduler", *options, port=port)


def dask_worker(port, folder):
    options = (
        "--host=127.0.0.1",
        "--nthreads=1",
        "--no-dashboard",
        "--dashboard-address=127.0.0.1:0",
    )
    address = f"tcp://127.0.0.1:{port}"
    return running(sys.executable, "-m", "dask", "worker", address, *options, cwd=folder)
