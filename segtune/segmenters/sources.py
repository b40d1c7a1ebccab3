"""A user's code as it was when the job began, ready to travel to other machines."""

import atexit
import hashlib
import inspect
import shutil
import tempfile
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, Self


@dataclass(frozen=True)
class Sources:
    folder: Path
    files: tuple[tuple[str, bytes], ...]
    """Each file's path within the folder, and its content."""

    @classmethod
    def read(cls, folder: Path, paths: Iterable[Path]) -> Self:
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        return cls(folder, tuple(sorted(files.items())))

    @property
    def digest(self) -> str:
        digest = hashlib.sha256()
        for name, content in self.files:
            digest.update(name.encode() + hashlib.sha256(content).digest())
        return digest.hexdigest()[:32]

    def local_folder(self) -> Path:
        """The original folder if it is here and unchanged, else a temporary copy of the files."""
        return _local_folder(self)


@cache
def _local_folder(sources: Sources) -> Path:
    with suppress(OSError):
        unchanged = all((sources.folder / name).read_bytes() == old for name, old in sources.files)
        if unchanged and sources.folder.is_dir():
            return sources.folder
    copy = Path(tempfile.mkdtemp(prefix="segtune-"))
    atexit.register(shutil.rmtree, copy, ignore_errors=True)
    for name, content in sources.files:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        (copy / name).write_bytes(content)
        (copy / name).chmod(0o700)
    return copy


def source_digest(function: Callable[..., Any]) -> str:
    """A digest of the code behind a function or its stages."""
    if is_dataclass(function) and isinstance(getattr(function, "sources", None), Sources):
        fields = vars(function)
        text = repr(fields | {"sources": fields["sources"].digest})
    else:
        parts = [stage.function for stage in getattr(function, "stages", ())] or [function]
        text = "".join(map(_source_text, parts))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def _source_text(function: Callable[..., Any]) -> str:
    """Of the function's module, or the whole package that holds it."""
    name: str = getattr(function, "__qualname__", type(function).__qualname__)
    module = inspect.getmodule(function)
    if module and module.__package__ and module.__file__:
        files = sorted(Path(module.__file__).parent.glob("*.py"))
        return name + Sources.read(Path(module.__file__).parent, files).digest
    # A notebook's functions have source but no file; compiled ones have neither.
    for owner in (module if module and module.__name__ != "__main__" else None, function):
        with suppress(OSError, TypeError):
            return name + inspect.getsource(owner)  # type: ignore[arg-type]
    return name
