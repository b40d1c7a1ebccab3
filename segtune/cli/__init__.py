"""The command line: arguments, progress and printing."""

from segtune.cli.main import main, program

__all__ = ["main", "program"]
