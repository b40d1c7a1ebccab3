"""Segmenters from their keys. The built-in ones use the same keys as users' own."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeAlias

from segtune.config.files import Keys, Reference, Tree, group_config
from segtune.config.validation import call_with, checked
from segtune.errors import UserError
from segtune.formats import LABEL_SUFFIXES, WRITABLE_SUFFIXES
from segtune.parameters import Parameter
from segtune.sample import InputKind
from segtune.segmenters import Segmenter
from segtune.segmenters.functions import check_signature, load_function
from segtune.segmenters.program import Program
from segtune.segmenters.sources import source_digest

SegmenterLike: TypeAlias = Reference | Segmenter | Callable[..., Any]

_USUAL_FORMATS: dict[InputKind, str] = {
    "image": "png",
    "gray": "tif",
    "depth": "tif",
    "points": "npy",
}


def load_segmenter(reference: SegmenterLike) -> tuple[Segmenter, Tree | None]:
    """The segmenter and, unless it holds a Python object, keys that load it again."""
    keys = None
    if not isinstance(reference, Segmenter):
        keys = _keys(reference)
        reference = call_with(_segmenter, keys, "segmenter")
    segmenter = replace(reference, source=reference.source or source_digest(reference.function))
    return segmenter, None if keys is None or callable(keys.get("function")) else keys


def described(segmenter: SegmenterLike, parameters: Keys, input: InputKind | None) -> SegmenterLike:
    """The segmenter with these keys set, as a plain function needs them."""
    changes = {key: value for key, value in [("parameters", parameters), ("input", input)] if value}
    if not changes:
        return segmenter
    if isinstance(segmenter, Segmenter):
        raise UserError(f"the Segmenter has its own {' and '.join(changes)}. Set them there.")
    return _keys(segmenter) | changes


def _keys(reference: Reference | Callable[..., Any]) -> Tree:
    return {"function": reference} if callable(reference) else group_config("segmenter", reference)


def parameters_of(keys: Mapping[str, Any], prefix: str) -> tuple[Parameter, ...]:
    """From the ``parameters`` of a segmenter's or a matcher's YAML."""
    parameters = []
    for name, fields in keys.items():
        if not re.fullmatch(r"[\w-]+", name):
            raise UserError(f"{prefix}: {name!r} may hold only letters, digits, _ and -.")
        section = f"{prefix}.{name}"
        named = checked(dict[str, Any], fields, section) | {"name": name}
        if named.get("type") in ("float", "int") and isinstance(named.get("default"), str):
            named["default"] = checked(float, named["default"], f"{section}.default")
        parameters.append(call_with(Parameter, named, section))
    return tuple(parameters)


def _segmenter(
    name: str | None = None,
    function: str | Callable[..., Any] | None = None,
    command: list[Any] | None = None,
    input: InputKind = "image",
    parameters: dict[str, Any] | None = None,
    input_format: str | None = None,
    output_format: str = "png",
    folder: Path = Path(),
) -> Segmenter:
    declared = parameters_of(parameters or {}, "segmenter.parameters")
    names = [parameter.name for parameter in declared]
    if command and function is None:
        function = Program.checked(
            [_word(word) for word in command],
            names,
            folder,
            input_format=_format("input", input_format or _USUAL_FORMATS[input], WRITABLE_SUFFIXES),
            output_format=_format("output", output_format, LABEL_SUFFIXES),
        )
    elif function is None or command:
        raise UserError("segmenter: give either a function or a command, and not both.")
    else:
        function = load_function(function, folder) if isinstance(function, str) else function
        check_signature(function, names)
    return Segmenter(name or getattr(function, "__name__", "segmenter"), function, declared, input)


def _word(word: object) -> str:
    # YAML reads an unquoted {sigma} as a mapping.
    if isinstance(word, Mapping) and list(word.values()) == [None]:
        return f"{{{next(iter(word))}}}"
    return str(word).lower() if isinstance(word, bool) else str(word)


def _format(side: str, suffix: str, known: frozenset[str]) -> str:
    if (dotted := f".{suffix.lstrip('.')}") not in known:
        raise UserError(f"segmenter.{side}_format: use one of {' '.join(sorted(known))}")
    return dotted
