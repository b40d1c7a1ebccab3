"""The one way that hot loops are compiled."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, /) -> Function:
    """Compile with Numba on first use, free of the GIL, and keep the result on disk.

    Division follows NumPy (no exception at zero) and arithmetic stays strict IEEE, so results are
    the same on every processor. Import other files' kernels by name: ``from .geometry import fit``.
    """
    return _compile(function, inline="never")


def inline_kernel(function: Function, /) -> Function:
    """A ``kernel`` for small steps of inner loops, where the cost of a call would show."""
    return _compile(function, inline="always")


def _compile(function: Function, inline: str) -> Function:
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy", inline=inline)(function)
    if not numba.config.DISABLE_JIT:
        # Numba watches only the kernel's own file, so after an upgrade it would run stale copies
        # of the kernels that this one imports.
        compiled._cache._cache_file._source_stamp = _source_stamp(function.__module__)
    return cast(Function, compiled)


@cache
def _source_stamp(module_name: str) -> str:
    module = sys.modules[module_name]
    imported = {
        value.__module__ for value in vars(module).values() if numba.extending.is_jitted(value)
    }
    stamp = hashlib.sha256(Path(inspect.getfile(module)).read_bytes())
    for name in sorted(imported - {module_name}):
        stamp.update(_source_stamp(name).encode())
    return stamp.hexdigest()


class _CompilationNotice(event.Listener):  # type: ignore[misc]
    """Explains the wait, once per part of the package."""

    def __init__(self) -> None:
        self._announced: set[str] = set()

    def on_start(self, started: Any) -> None:
        package, *path = str(started.data["dispatcher"].py_func.__module__).split(".")
        if package == "segtune" and path[0] not in self._announced:
            self._announced.add(path[0])
            print(f"Compiling the {path[0]} code, once per installation ...", file=sys.stderr)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
