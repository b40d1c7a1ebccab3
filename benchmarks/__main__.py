"""Runs every timing benchmark in turn. Give it the machine to itself."""

import subprocess
import sys

NAMES = ("protocol", "scoring", "interfaces", "scale", "planes", "matching")

missed = [
    name
    for name in NAMES
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"]).returncode
]
sys.exit(f"Missed a target: {', '.join(missed)}" if missed else 0)
