"""Overrides as people type them, rewritten as Hydra's grammar needs them."""

import os
import re
from collections.abc import Collection

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.types import Quote, QuotedString

from segtune.config.files import group_config, is_yaml_path
from segtune.errors import UserError

_TEXT_KEYS = {
    *("truth", "found", "input", "output", "json", "pairs", "against"),
    *("run", "resume", "baseline", "challenger", "dataset"),
    *("dataset.images", "dataset.labels", "dataset.root", "dataset.name", "dataset.group"),
    *("segmenter.name", "segmenter.function", "segmenter.folder", "sampler.name", "matcher.name"),
    *("tracking.uri", "tracking.artifacts", "engine.address"),
}
_QUOTED = r"""'[^']*'|"[^"]*\""""


def mend(override: str, groups: Collection[str], *, sweeping: bool) -> str:
    """Quote paths and names, and make a YAML file an option of its group."""
    key, equals, value = override.partition("=")
    if not equals and not key.startswith("~"):
        raise UserError(f"{override} is neither a command nor key=value. See segtune --help.")
    name = key.lstrip("+")
    if name not in groups and name not in _TEXT_KEYS:
        return override
    # A comma sweeps, unless it is quoted or part of a path that exists.
    splits = sweeping and not os.path.lexists(value) and name != "dataset.group"
    values = re.findall(f"{_QUOTED}|[^,]+", value) if splits else [value]
    if name in groups:
        return f"{key}={','.join(_option(name, each) for each in values)}"
    return f"{key}={','.join(map(as_text, values))}"


def forget_files(groups: Collection[str]) -> None:
    """Hydra's store lives as long as the process, and would keep those options."""
    for group in groups:
        ConfigStore.instance().repo.pop(group, None)


def _unquoted(value: str) -> str:
    return value[1:-1] if re.fullmatch(_QUOTED, value) and not os.path.lexists(value) else value


def as_text(value: str) -> str:
    if value in ("null", ""):
        return "null"
    text = os.path.expanduser(_unquoted(value))  # noqa: PTH111 (Path would drop a URI's slash)
    if os.path.lexists(text):
        text = _literal(text)
    return QuotedString(text, Quote.single).with_quotes()


def _literal(text: str) -> str:
    return text.replace("${", "\\${")


def _option(group: str, value: str) -> str:
    if not is_yaml_path(path := _unquoted(value)):
        return value
    keys = group_config(group, path)
    if "folder" in keys:
        keys["folder"] = _literal(keys["folder"])
    name = f"file_{os.fsencode(path).hex()}"
    ConfigStore.instance().store(name, keys, group=group)
    return name
