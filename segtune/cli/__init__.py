"""The command line: arguments, progress and printing."""

from segtune.cli.main import main

__all__ = ["main"]
