"""Checking keys against type annotations, in words that name the key."""

import inspect
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar, get_origin, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from segtune.errors import UserError, refuse_if_any, suggestion

T = TypeVar("T")

_PREAMBLE = r"^Input should be |valid |, (unable|got) .*"
_LENIENT = ConfigDict(coerce_numbers_to_str=True, arbitrary_types_allowed=True)


def call_with(function: Callable[..., T], keys: object, section: str = "") -> T:
    """Call a function or class with these keys, converted as its annotations say."""
    if not isinstance(keys, Mapping):
        raise UserError(f"{section} must hold keys with values, not {keys!r}.")
    prefix = f"{section}." if section else ""
    parameters = inspect.signature(function).parameters
    hints = get_type_hints(function, include_extras=True)
    problems = unknown_keys(keys, parameters, prefix)
    arguments = {}
    for name, parameter in parameters.items():
        if name in keys and not (isinstance(keys[name], str) and keys[name] == "???"):
            try:
                arguments[name] = checked(hints.get(name, Any), keys[name], f"{prefix}{name}")
            except UserError as error:
                problems.append(str(error))
        elif parameter.default is parameter.empty:
            problems.append(f"{prefix}{name} is needed. Give it a value.")
    refuse_if_any(problems)
    return function(**arguments)


def unknown_keys(keys: Iterable[str], known: Collection[str], prefix: str = "") -> list[str]:
    return [
        f"{prefix}{name} is not a known key. {suggestion(str(name), known)}"
        for name in keys
        if name not in known
    ]


def checked(annotation: Any, value: object, key: str) -> Any:
    value = _without_numpy(value)
    if get_origin(annotation) is tuple and isinstance(value, int):
        value = [value]
    try:
        return TypeAdapter(tuple[annotation], config=_LENIENT).validate_python((value,))[0]
    except ValidationError as error:
        wanted = (re.sub(_PREAMBLE, "", each["msg"]) for each in error.errors())
        kinds = " or ".join(dict.fromkeys(wanted)).replace("tuple", "list")
        kinds = kinds.replace("a integer", "an integer")
        spelling = ", written [a, b]" if kinds == "a list" else ""
        raise UserError(f"{key} cannot be {value!r}: it must be {kinds}{spelling}.") from None


def _without_numpy(value: Any) -> Any:
    """Pydantic would turn NumPy's integers into floats."""
    if type(value) in (list, tuple):
        return [_without_numpy(each) for each in value]
    return value.tolist() if hasattr(value, "tolist") else value


def target_of(keys: Mapping[str, Any], prefix: str) -> Callable[..., Any]:
    target: Any = keys.get("_target_")
    try:
        function: Callable[..., Any] = target if callable(target) else pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise UserError(
            f"{prefix}._target_: {target} cannot be imported ({error}). Give a dotted name."
        ) from error
    return function
