"""Matchers from their keys. The built-in ones use the same keys as users' own."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from segtune.config.files import Reference, Tree, group_config
from segtune.config.segmenters import parameters_of
from segtune.config.validation import call_with
from segtune.errors import UserError
from segtune.matching.contract import Matcher
from segtune.segmenters.functions import check_signature, load_function

MatcherLike: TypeAlias = Reference | Callable[..., Any]
"""A built-in matcher's name, a YAML file, its keys, or a function with no parameters."""

BUILT_INS = ("ncc", "canny", "gradients")


def matcher_configs(
    matcher: MatcherLike | None, against: MatcherLike | Sequence[MatcherLike] | None
) -> list[Tree]:
    """The keys of each matcher to run, the baseline first."""
    if matcher is None and against is None:
        against = "all"
    first = matcher_config(matcher or BUILT_INS[0])
    if against == "all":
        against = [name for name in BUILT_INS if name != first.get("name")]
    others = [matcher_config(each) for each in _listed(against)]
    is_unasked = matcher is None and first in others
    return others if is_unasked else [first, *others]


def matcher_config(reference: MatcherLike) -> Tree:
    if callable(reference):
        return {"function": reference}
    if not isinstance(reference, str | Path | Mapping):
        raise UserError(f"against: {reference!r} is neither a matcher's name nor a .yaml file.")
    return group_config("matcher", reference)


def load_matcher(keys: Tree) -> Matcher:
    return call_with(_matcher, keys, "matcher")


def _matcher(
    function: str | Callable[..., Any],
    name: str | None = None,
    parameters: dict[str, Any] | None = None,
    folder: Path = Path(),
) -> Matcher:
    declared = parameters_of(parameters or {}, "matcher.parameters")
    function = load_function(function, folder) if isinstance(function, str) else function
    check_signature(function, [parameter.name for parameter in declared], inputs=2)
    return Matcher(name or getattr(function, "__name__", "matcher"), function, declared)


def _listed(references: Any) -> Sequence[Any]:
    """From the command line, a list may come as its text."""
    if isinstance(references, str) and not Path(references).is_file():
        return [each.strip(" '\"") for each in references.strip("[]").split(",")]
    if isinstance(references, list | tuple):
        return references
    return [] if references is None else [references]
