"""Writing the files that users ask for."""

from pathlib import Path
from typing import TYPE_CHECKING

from segtune.errors import UserError

if TYPE_CHECKING:
    from segtune.report import Report


def write_file(path: Path, content: bytes, key: str) -> None:
    """``key`` is the option that named the file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"{key}: cannot write {path}: {error.strerror}.") from error


def write_report(report: "Report", page: Path) -> Path:
    """Returns the folder, beside the page, that holds its figures and tables."""
    write_file(page, report.html.encode(), "output")
    folder = page.with_name(f"{page.stem}_files")
    for name, content in report.files.items():
        write_file(folder / name, content, "output")
    return folder
