"""Running segtune as users do."""

import io
import json
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import psutil

from segtune.cli import main

COMMAND = (sys.executable, "-m", "segtune")


class Ran(NamedTuple):
    code: int
    out: str
    err: str


def run(*arguments, cwd="."):
    """In this process, which saves the imports; the workers are real processes all the same."""
    out, err = io.StringIO(), io.StringIO()
    with chdir(cwd), redirect_stdout(out), redirect_stderr(err):
        code = main([str(argument) for argument in arguments])
    return Ran(code, out.getvalue(), err.getvalue())


def result_of(*arguments, cwd="."):
    """The JSON of a command that must succeed."""
    with tempfile.TemporaryDirectory() as scratch:
        ran = run(*arguments, f"json={scratch}/result.json", cwd=cwd)
        assert ran.code == 0, ran.err
        return json.loads(Path(scratch, "result.json").read_text())


def refusal_of(*arguments, cwd="."):
    """The message of a command that must refuse."""
    ran = run(*arguments, cwd=cwd)
    assert ran.code == 2, ran
    assert "Traceback" not in ran.err
    return ran.err


def start(*arguments, cwd="."):
    """As a process of its own."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        cwd=cwd,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )


def without_id(result):
    return {key: value for key, value in result.items() if key != "run_id"}


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return value


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
