"""What every reader of many files needs."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from pathlib import Path

_MOST_THREADS = 8


def reading_threads(count: int | None = None) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(min(count or cpu_count() or 1, _MOST_THREADS))


def annotation_notes(files: Iterable[Path], annotation: int | str | None) -> tuple[str, ...]:
    if annotation is not None or all(path.suffix.lower() != ".mat" for path in files):
        return ()
    return ("Of a MAT file's annotations the first was used; annotation=N picks another.",)
