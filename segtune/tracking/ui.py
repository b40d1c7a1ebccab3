"""MLflow's own browser interface, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

from segtune.errors import UserError, redacted
from segtune.tracking.store import Store

_HOST = "127.0.0.1"


def runs_link(base: str, experiment_id: str) -> str:
    # Without the workflow type, MLflow opens on a view of traces with no run in sight.
    return f"{base.rstrip('/')}/#/experiments/{experiment_id}/runs?workflowType=machine_learning"


def serve(store: Store, port: int, on_ready: Callable[[str], None]) -> None:
    """Block until interrupted. ``on_ready`` gets the link to the latest experiment's runs."""
    latest = store.runs(kind=None, limit=1)
    experiment_id = latest[0].experiment_id if latest else "0"
    if store.location.is_server:
        on_ready(runs_link(str(store.location), experiment_id))
        return
    if _answers(port):
        raise UserError(f"port: {port} is in use. Choose another, such as port={port + 1}.")
    # The address goes by the environment, where other users cannot see its credentials.
    environment = os.environ | {
        "MLFLOW_BACKEND_STORE_URI": store.location.uri,
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    command = [sys.executable, "-m", "mlflow", "server", f"--host={_HOST}", f"--port={port}"]
    command += ["--workers=1", "--no-serve-artifacts"]
    command += [f"--default-artifact-root={(store.location.folder / 'artifacts').as_uri()}"]
    with tempfile.TemporaryFile() as output:
        server = subprocess.Popen(
            command, env=environment, stdout=output, stderr=output, start_new_session=True
        )
        try:
            while server.poll() is None and not _answers(port):
                time.sleep(0.1)
            if server.returncode is None:
                on_ready(runs_link(f"http://{_HOST}:{port}", experiment_id))
            server.wait()
        finally:
            if server.returncode is None:
                os.killpg(server.pid, signal.SIGTERM)
                server.wait()
        output.seek(0)
        said = output.read().decode(errors="replace")[-1000:]
    raise UserError(f"the MLflow server stopped:\n{redacted(said)}")


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((_HOST, port)) == 0
