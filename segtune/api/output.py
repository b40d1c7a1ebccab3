"""Writing the files that users ask for."""

from pathlib import Path

from segtune.errors import UserError


def write_file(path: Path, content: bytes, key: str) -> None:
    """``key`` is the option that named the file."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise UserError(f"{key}: cannot write {path}: {error.strerror}.") from error
