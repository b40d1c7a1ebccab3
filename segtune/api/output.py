"""Writing the files that users ask for."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from segtune.errors import UserError

if TYPE_CHECKING:
    from segtune.report import Report


@contextmanager
def replacing(path: Path, key: str) -> Iterator[Path]:
    """A path to write to, which becomes ``path`` once whole. The option ``key`` named it."""
    draft = path.with_name(f".{os.getpid()}.{path.name}")
    try:
        if path.is_symlink() or (path.exists() and not path.is_file()):  # such as /dev/stdout
            yield path
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        draft.replace(path)
    except OSError as error:
        raise UserError(f"{key}: cannot write {path}: {error.strerror}.") from error
    except UserError as error:
        raise UserError(str(error).replace(draft.name, path.name)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def write_file(path: Path, content: bytes, key: str) -> None:
    with replacing(path, key) as draft:
        draft.write_bytes(content)


def check_json_target(path: Path) -> None:
    _check_target(path, "json", lambda: path.suffix == ".json" or _start(path) in b"{[")


def check_report_target(path: Path) -> None:
    _check_target(path, "output", lambda: path.suffix == ".html" or _start(path) == b"<")


def check_preview_target(path: Path) -> None:
    if path.suffix.lower() != ".png":
        raise UserError(f"output: the preview is a PNG, so {path} must end in .png")
    from segtune.formats import is_own_picture  # --help need not wait for NumPy.

    _check_target(path, "output", lambda: is_own_picture(path))


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(1)


def _check_target(path: Path, key: str, is_earlier_result: Callable[[], bool]) -> None:
    """Before the work, so that a mistake costs neither the result nor the file in its way."""
    if path.is_dir():
        raise UserError(f"{key}: {path} is a folder. Give a file's name.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not path.exists() and not (folder.is_dir() and os.access(folder, os.W_OK)):
        raise UserError(f"{key}: cannot write {path}, for {folder} is not a writable folder.")
    if path.is_file() and _start(path) and not is_earlier_result():
        raise UserError(f"{key}: {path} exists, and is no earlier result. Choose another name.")


def write_report(report: "Report", page: Path) -> Path:
    """Returns the folder, beside the page, that holds its figures and tables."""
    write_file(page, report.html.encode(), "output")
    folder = page.with_name(f"{page.stem}_files")
    # An earlier report's table must not pass for this one's, yet the user's own files must stay.
    listing = folder / ".written"
    with suppress(FileNotFoundError, NotADirectoryError):
        stale = set(listing.read_text(encoding="utf-8").splitlines()).difference(report.files)
        for path in list(folder.rglob("*")):
            if path.relative_to(folder).as_posix() in stale:
                path.unlink()
    write_file(listing, "\n".join(report.files).encode(), "output")
    for name, content in report.files.items():
        write_file(folder / name, content, "output")
    return folder
