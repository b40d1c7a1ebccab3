"""Python functions named in YAML, as ``file.py:name`` or ``package.module:name``."""

import importlib
import inspect
import os
import sys
import sysconfig
import traceback
from collections.abc import Callable, Collection
from dataclasses import dataclass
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
        return self.__wrapped__(*arguments, **parameters)

    @property
    def stages(self) -> tuple[Stage, ...] | None:
        return getattr(self.__wrapped__, "stages", None)

    @property
    def __wrapped__(self) -> Callable[..., Any]:
        # Named by content, so that two files called mine.py never mix.
        module_name = f"{Path(self.file).stem.replace('.', '_')}_{self.sources.digest[:12]}"
        if module_name not in sys.modules:
            self._run_as(module_name)
        return _function_of(sys.modules[module_name], self.name, self.file)

    def _run_as(self, module_name: str) -> None:
        folder = self.sources.local_folder()
        sys.path.insert(0, str(folder))
        module = sys.modules[module_name] = ModuleType(module_name)
        module.__file__ = str(folder / self.file)
        try:
            code = compile(dict(self.sources.files)[self.file], module.__file__, "exec")
            exec(code, vars(module))
        except BaseException:
            del sys.modules[module_name]
            raise


def load_function(reference: str, folder: Path) -> Callable[..., Any]:
    """The function that ``reference`` names. A file's path is relative to ``folder``."""
    place, _, name = reference.rpartition(":")
    if not place or not name.isidentifier():
        raise UserError(
            f"function: {reference!r} must look like file.py:segment or package.module:segment."
        )
    try:
        if not place.endswith(".py"):
            return _function_of(importlib.import_module(place), name, place)
        path = (folder / Path(place).expanduser()).resolve()
        if not path.is_file():
            raise UserError(f"function: there is no file {path}. Its path is relative to the YAML.")
        function = FileFunction(_with_neighbours(path), path.name, name)
        inspect.unwrap(function)
    except UserError:
        raise
    except (Exception, SystemExit) as error:
        raise UserError(f"function: importing {place} failed with {describe(error)}") from error
    return function


def check_signature(function: Callable[..., Any], names: Collection[str], inputs: int = 1) -> None:
    """Refuse a function that cannot be called with its inputs and these parameters."""
    stages = getattr(function, "stages", None) or ()
    read = {name for stage in stages for name in stage.reads}
    if stages and (unread := set(names) - read):
        name = min(unread)
        raise UserError(f"parameters.{name}: no stage reads it. {suggestion(name, read)}")
    calls = [(stage.function, set(stage.reads) & set(names)) for stage in stages]
    for callee, given in calls or [(inspect.unwrap(function), set(names))]:
        try:
            signature = inspect.signature(callee)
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


def _with_neighbours(path: Path) -> Sources:
    finder = ModuleFinder(path=[str(path.parent)])
    finder.run_script(str(path))
    files = [vars(module)["__file__"] for module in finder.modules.values()]
    return Sources.read(path.parent, [Path(file) for file in files if file])
