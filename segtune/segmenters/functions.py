"""Python functions named in YAML, as ``file.py:name`` or ``package.module:name``."""

import importlib
import inspect
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Collection
from contextlib import chdir
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from modulefinder import ModuleFinder
from pathlib import Path
from types import ModuleType
from typing import Any

from segtune.errors import UserError, suggestion
from segtune.segmenters.contract import Stage
from segtune.segmenters.sources import Sources


@dataclass(frozen=True)
class FileFunction:
    """A function in a user's file. It pickles as source, with the modules that lie beside it."""

    sources: Sources
    file: str
    name: str

    def __call__(self, *arguments: Any, **parameters: Any) -> Any:
        return self.load()(*arguments, **parameters)

    @property
    def stages(self) -> tuple[Stage, ...] | None:
        return getattr(self.load(), "stages", None)

    def load(self) -> Callable[..., Any]:
        return _function_of(_module(self.sources, self.file), self.name, self.file)


_earlier_files: set[str] = set()


@cache
def _module(sources: Sources, file: str) -> ModuleType:
    """Run the file under its own name, by which a process that it starts can import it too."""
    # Two segmenters in one sweep may each have a helper.py.
    for name, module in list(sys.modules.items()):
        if _earlier_files and inspect.getattr_static(module, "__file__", None) in _earlier_files:
            del sys.modules[name]
    root = sources.local_folder()
    _earlier_files.update(str(root / name) for name, _ in sources.files)
    sys.path[:0] = dict.fromkeys(map(str, [(root / file).parent, root]))
    *packages, stem = Path(file).with_suffix("").parts
    name = ".".join([*packages, stem])
    if name in sys.modules or not stem.isidentifier():
        name = f"_{sources.digest}"
    module = sys.modules[name] = ModuleType(name)
    module.__file__, module.__package__ = str(root / file), ".".join(packages)
    exec(compile(dict(sources.files)[file], module.__file__, "exec"), vars(module))
    return module


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that ``reference`` names. A file's path is relative to ``folder``."""
    place, _, name = reference.rpartition(":")
    if not place or not name.isidentifier():
        raise UserError(
            f"function: {reference!r} must look like file.py:segment or package.module:segment."
        )
    try:
        with chdir("."):  # Importing it may change the folder, and so where results go.
            if path := _file_named(place, folder):
                function = _in_file(path, name)
                function.load()
                return function
            return _function_of(importlib.import_module(place), name, place)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"function: importing {place} failed with {describe(error)}") from error


def check_signature(function: Callable[..., Any], names: Collection[str], inputs: int = 1) -> None:
    """Refuse a function that cannot be called with its inputs and these parameters."""
    if isinstance(function, FileFunction):
        function = function.load()
    stages = getattr(function, "stages", None) or ()
    read = {name for stage in stages for name in stage.reads}
    if stages and (unread := set(names) - read):
        raise UserError(
            f"parameters.{min(unread)}: no stage reads it. A stage must name in its signature "
            f"each parameter that it reads, and these name: {', '.join(sorted(read))}."
        )
    calls = [(stage.function, set(stage.reads) & set(names)) for stage in stages]
    for callee, given in calls or [(function, set(names))]:
        try:
            # A decorator may supply arguments, so only the outermost signature counts.
            signature = inspect.signature(getattr(callee, "py_func", callee), follow_wrapped=False)
        except ValueError:  # compiled functions may have none
            continue
        try:
            signature.bind(*[None] * inputs, **dict.fromkeys(sorted(given)))
        except TypeError as error:
            raise UserError(
                f"parameters: they do not fit {getattr(callee, '__name__', 'the function')}"
                f"({', '.join(signature.parameters)}): {error}. Make the names agree."
            ) from error


def describe(error: BaseException) -> str:
    """An exception in one line, with the place in the user's code that raised it."""
    if isinstance(error, UserError):
        return str(error)
    text = f"{type(error).__name__}: {error}"
    not_theirs = (f"{Path(__file__).parents[1]}{os.sep}", sysconfig.get_path("stdlib"), "<frozen")
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(not_theirs)]
    if not theirs:
        return text
    last = [frame for frame in theirs if frame.filename == theirs[0].filename][-1]
    place = last.name if last.filename.startswith("<") else Path(last.filename).name
    return f"{text} ({place}, line {last.lineno})"


def _function_of(module: ModuleType, name: str, place: str) -> Callable[..., Any]:
    functions = {key: value for key, value in vars(module).items() if callable(value)}
    function: Callable[..., Any] | None = getattr(module, name, None)
    if not callable(function):
        raise UserError(f"function: {place} defines no {name}. {suggestion(name, functions)}")
    return function


def _file_named(place: str, folder: Path) -> Path | None:
    """None for a module that is installed."""
    if not place.endswith(".py"):
        beside = folder.joinpath(*place.split(".")).with_suffix(".py").resolve()
        return beside if beside.is_file() and not find_spec(place.partition(".")[0]) else None
    path = (folder / Path(place).expanduser()).resolve()
    if not path.is_file():
        raise UserError(f"function: there is no file {path}. Its path is relative to the YAML.")
    return path


def _in_file(path: Path, name: str) -> FileFunction:
    """With the modules that the file imports from its own folder or package."""
    root = path.parent
    while (root / "__init__.py").is_file() and root.name.isidentifier():
        root = root.parent
    file = path.relative_to(root)
    finder = ModuleFinder(path=[str(path.parent), str(root)])
    if root == path.parent:
        finder.run_script(str(path))
    else:
        finder.import_hook(".".join(file.with_suffix("").parts))
    files = [vars(module)["__file__"] for module in finder.modules.values()]
    return FileFunction(Sources.read(root, map(Path, filter(None, files))), file.as_posix(), name)
