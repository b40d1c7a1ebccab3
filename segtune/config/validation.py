"""Checking keys against type annotations, in words that name the key."""

import inspect
import pkgutil
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, TypeVar, get_type_hints

from pydantic import ConfigDict, TypeAdapter, ValidationError

from segtune.errors import UserError, refuse_if_any, suggestion

T = TypeVar("T")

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
        if name in keys and keys[name] != "???":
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
    try:
        return TypeAdapter(tuple[annotation], config=_LENIENT).validate_python((value,))[0]
    except ValidationError as error:
        cause = error.errors()[-1]["msg"].replace("Input should be", "it must be")
        raise UserError(f"{key} cannot be {value!r}: {cause}.") from None


def target_of(keys: Mapping[str, Any], prefix: str) -> Callable[..., Any]:
    target: Any = keys.get("_target_")
    try:
        function: Callable[..., Any] = target if callable(target) else pkgutil.resolve_name(target)
    except (ImportError, AttributeError, ValueError, TypeError) as error:
        raise UserError(
            f"{prefix}._target_: {target} cannot be imported ({error}). Give a dotted name."
        ) from error
    return function
