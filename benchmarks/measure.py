"""Timing whole processes and single calls, and holding ratios to their targets."""

import os
import subprocess
import sys
import tempfile
import time
import timeit
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    """The peak of the resident memory of the process and all its children, summed."""

    def __str__(self):
        return f"{self.seconds:7.2f} s {self.megabytes:6.0f} MB"


def python(*arguments, cwd, code=0):
    """Run Python with these arguments, from start to exit."""
    with tempfile.TemporaryFile() as output:
        began, peak = time.perf_counter(), 0
        command = [sys.executable, *map(str, arguments)]
        process = psutil.Popen(command, cwd=cwd, stdout=output, stderr=output)
        while process.returncode is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            with suppress(psutil.TimeoutExpired, subprocess.TimeoutExpired):
                process.wait(0.2)
        seconds = time.perf_counter() - began
        output.seek(0)
        assert process.returncode == code, output.read().decode()
    return Cost(seconds, peak / 2**20)


def segtune(*arguments, cwd, code=0):
    return python("-m", "segtune", *arguments, cwd=cwd, code=code)


def best_seconds(call, repeats=5):
    """The processor time of one call, once it is warm."""
    timer = timeit.Timer(call, timer=time.process_time)
    number = max(1, round(0.05 / min(timer.repeat(2, 1))))
    return min(timer.repeat(repeats, number)) / number


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def real_datasets():
    return ["abw"] if Path(os.environ.get("SEGTUNE_DATA", "absent"), "abw").is_dir() else []


def at_least(title, value, target):
    return _report(title, value, f"at least {target}", value >= target)


def at_most(title, value, target):
    return _report(title, value, f"at most {target}", value <= target)


def _report(title, value, target, met):
    print(f"  {title}: {value:.2f} ({target}){'' if met else '  MISSED'}", flush=True)
    return met
