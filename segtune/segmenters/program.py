"""Any program as a segmenter: a file in, a file out, and no shell."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError, suggestion
from segtune.formats import holds_nan, read_labels, write_image
from segtune.parameters import Value
from segtune.sample import Labels
from segtune.segmenters.contract import Stage
from segtune.segmenters.sources import Sources

_PLACEHOLDER = re.compile(r"\{([\w-]+)\}")
_LARGEST_SOURCE = 64 * 2**20
_MESSAGE_TAIL = 500


@dataclass(frozen=True)
class Program:
    command: tuple[str, ...]
    parameters: tuple[str, ...]
    input_format: str
    output_format: str
    """Suffixes, with their dots."""
    sources: Sources
    """The files that the command names within its folder, where it also runs."""

    @classmethod
    def checked(
        cls,
        command: Sequence[str],
        parameters: Collection[str],
        folder: Path,
        *,
        input_format: str,
        output_format: str,
    ) -> Self:
        _check_placeholders(command, parameters)
        if not shutil.which(_executable(command[0], folder)):
            raise UserError(
                f"command: {command[0]} is not an executable file in {folder} or on the PATH. "
                "Build it, or make it executable."
            )
        files = [path for word in command if (path := _small_file_within(folder, word))]
        sources = Sources.read(folder, files)
        return cls(tuple(command), tuple(parameters), input_format, output_format, sources)

    @property
    def stages(self) -> tuple[Stage, ...]:
        return Stage(self._encode, (), pure=True), Stage(self._run, self.parameters, pure=True)

    def __call__(self, image: NDArray[Any], /, **parameters: Value) -> Labels:
        return self._run(self._encode(image), **parameters)

    def _encode(self, image: NDArray[Any]) -> bytes:
        if not holds_nan(self.input_format):  # Such files mark a hole with 0.
            image = np.where(np.isnan(image), 0, image)
        with tempfile.TemporaryDirectory() as scratch:
            path = Path(scratch, f"input{self.input_format}")
            try:
                write_image(path, image)
            except UserError as error:
                raise UserError(
                    f"its input cannot be written: {error.__cause__} Or change input_format, "
                    "input or dataset.channel to suit the program."
                ) from error
            return path.read_bytes()

    def _run(self, encoded: bytes, /, **parameters: Value) -> Labels:
        folder = self.sources.local_folder()
        with tempfile.TemporaryDirectory() as scratch:
            source = Path(scratch, f"input{self.input_format}")
            target = Path(scratch, f"output{self.output_format}")
            source.write_bytes(encoded)
            words = {"input": str(source), "output": str(target)} | {
                name: str(int(value) if isinstance(value, bool) else value)
                for name, value in parameters.items()
            }
            arguments = [_PLACEHOLDER.sub(lambda m: words[m[1]], word) for word in self.command]
            finished = subprocess.run(
                [_executable(arguments[0], folder), *arguments[1:]],
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            )
            if finished.returncode or not target.exists():
                raise UserError(self._complaint(finished))
            return read_labels(target)

    def _complaint(self, finished: subprocess.CompletedProcess[bytes]) -> str:
        code = finished.returncode
        ending = f"was killed by signal {-code}" if code < 0 else f"exited with {code}"
        said = finished.stdout.decode(errors="replace").strip()[-_MESSAGE_TAIL:]
        return (
            f"{self.command[0]} {ending if code else 'wrote no file at {output}'}"
            f"{f': {said}' if said else '.'}"
        )


def _check_placeholders(command: Sequence[str], parameters: Collection[str]) -> None:
    needed = {"input", "output", *parameters}
    used = {name for word in command for name in _PLACEHOLDER.findall(word)}
    if clashing := {"input", "output"} & set(parameters):
        raise UserError(f"parameters.{min(clashing)}: that name stands for a file. Rename it.")
    for name in sorted(used - needed):
        raise UserError(f"command: {{{name}}} is not a parameter. {suggestion(name, needed)}")
    for name in sorted(needed - used):
        raise UserError(f'command: it never uses "{{{name}}}". Add that as an argument.')


def _executable(word: str, folder: Path) -> str:
    beside = folder / Path(word).expanduser()
    return str(beside) if beside.is_file() else word


def _small_file_within(folder: Path, word: str) -> Path | None:
    path = folder / word
    try:
        small = path.is_file() and path.stat().st_size <= _LARGEST_SOURCE
    except OSError:  # an argument too long to be a name
        return None
    return path if small and path.is_relative_to(folder) and ".." not in path.parts else None
