"""Progress on standard error: a live bar on a terminal, plain lines otherwise."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from segtune.config.launch import Call
from segtune.errors import redacted
from segtune.progress import Progress

_SECONDS_BETWEEN_LINES = 5


class Terminal(Progress):
    """Plain lines, at a pace that suits a log file."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._lock = threading.Lock()
        self._title, self._total, self._done = "", 1.0, 0.0
        self._began = self._shown = time.monotonic()

    def begin(self, title: str, total: float) -> None:
        self._title, self._total, self._done = self._prefix + title, total, 0
        self._began = self._shown = time.monotonic()
        self._announce()

    def advance(self, amount: float) -> None:
        with self._lock:
            self._done += amount
            # The total may be an estimate.
            share = min(self._done / self._total, 0.99) if self._total else 0
            if share:
                self._show(share, (time.monotonic() - self._began) * (1 - share) / share)

    def say(self, sentence: str) -> None:
        print(self._prefix + redacted(sentence), file=sys.stderr, flush=True)

    def result(self, *lines: str) -> None:
        """Print the outcome on standard output."""
        print("\n".join(lines), flush=True)

    def _announce(self) -> None:
        print(self._title, file=sys.stderr, flush=True)

    def _show(self, share: float, seconds_left: float) -> None:
        now = time.monotonic()
        if now - self._shown > max(_SECONDS_BETWEEN_LINES, (now - self._began) / 10):
            self._shown = now
            line = f"{self._title}: {share:.0%}, about {duration(seconds_left)} left"
            print(line, file=sys.stderr, flush=True)


class _LiveTerminal(Terminal):
    def __init__(self, prefix: str) -> None:
        from rich import progress
        from rich.console import Console

        super().__init__(prefix)
        self.bar = progress.Progress(
            progress.SpinnerColumn(),
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
        )
        self._task = self.bar.add_task("", total=1, left="")

    def result(self, *lines: str) -> None:
        self.bar.stop()
        super().result(*lines)

    def _announce(self) -> None:
        self.bar.update(self._task, description=self._title, completed=0, left="")
        self.bar.start()

    def _show(self, share: float, seconds_left: float) -> None:
        left = f"{share:.0%}, about {duration(seconds_left)} left"
        self.bar.update(self._task, completed=share, left=left)


@contextmanager
def terminal_progress(call: Call) -> Iterator[Terminal]:
    prefix = f"[{call.number + 1}/{call.jobs}] " if call.jobs > 1 else ""
    if not sys.stderr.isatty() or call.at_once > 1:
        yield Terminal(prefix)
        return
    terminal = _LiveTerminal(prefix)
    try:
        yield terminal
    finally:
        terminal.bar.stop()


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
