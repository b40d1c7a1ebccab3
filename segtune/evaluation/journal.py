"""Counts saved as they arrive, so that an interrupted job loses none."""

import json
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from segtune.errors import UserError
from segtune.parameters import Value

Key = tuple[Value, ...]
"""A setting's values, in the order of the segmenter's parameters."""


@dataclass(frozen=True)
class Entry:
    """One finished batch."""

    image: str
    keys: list[Key]
    rows: list[list[int]]
    seconds: float
    failures: list[tuple[int, Literal["exception", "crash", "timeout"], str]]
    """Each failed setting's index, and the kind and cause of its failure."""


class Journal:
    """A file with one line of JSON per batch, which one live job holds at a time."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writing = threading.Lock()
        self._holder = FileLock(path.with_suffix(".lock"), blocking=False, thread_local=False)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._holder.acquire()
            self._file = path.open("a+b", buffering=0)
        except Timeout:
            raise UserError(f"run {path.stem} is still going in another process.") from None
        except OSError as error:
            raise self._unwritable(error) from error

    def replay(self) -> Iterator[Entry]:
        """The entries so far. Whatever a kill or a full disk cut short is removed."""
        whole = 0
        with self._path.open("rb") as file:
            for line in file:
                try:
                    fields = json.loads(line if line.endswith(b"\n") else b"")
                except ValueError:
                    break
                whole += len(line)
                yield Entry(**fields | {"keys": [tuple(key) for key in fields["keys"]]})
        self._file.truncate(whole)

    def append(self, entry: Entry) -> None:
        line = json.dumps(vars(entry), separators=(",", ":")).encode() + b"\n"
        try:
            with self._writing:
                while line:
                    line = line[self._file.write(line) :]
        except OSError as error:
            raise self._unwritable(error) from error

    def close(self, *, delete: bool) -> None:
        self._file.close()
        if delete:
            self._path.unlink()
        self._holder.release()
        if delete:
            self._path.with_suffix(".lock").unlink(missing_ok=True)

    def _unwritable(self, error: OSError) -> UserError:
        return UserError(f"cannot save counts in {self._path.parent}: {error.strerror}.")
