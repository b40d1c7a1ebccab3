"""The packaged config files, and users' own."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from segtune.errors import UserError, suggestion

Tree: TypeAlias = dict[str, Any]
Keys: TypeAlias = Mapping[str, Any] | None
Reference: TypeAlias = str | os.PathLike[str] | Mapping[str, Any]
"""A packaged config's name, a YAML file's path, or the keys themselves."""

_PACKAGE = Path(__file__).parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

_FOLDER_DATASET = "segtune.datasets.folder.folder"


def options_of(group: str) -> list[str]:
    return sorted(path.stem for path in (CONF / group).glob("*.yaml"))


def is_yaml_path(text: str) -> bool:
    return text.lower().endswith((".yaml", ".yml"))


def read_yaml(path: Path) -> Tree:
    try:
        with path.open("rb") as file:
            config = OmegaConf.load(file)
    except OSError as error:
        raise UserError(f"{path}: {error.strerror or 'it must hold keys with values'}.") from error
    except (yaml.YAMLError, OmegaConfBaseException) as error:
        raise UserError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from error
    if not isinstance(config, DictConfig):
        raise UserError(f"{path}: it must hold keys with values, not a list.")
    return to_tree(config, resolve=False)


def to_tree(config: DictConfig, *, resolve: bool) -> Tree:
    tree: Any = OmegaConf.to_container(config, resolve=resolve, throw_on_missing=resolve)
    return dict(tree)


def group_config(group: str, reference: Reference) -> Tree:
    """The keys of one dataset, segmenter, sampler or matcher."""
    if isinstance(reference, Mapping):
        keys = dict(reference)
    elif not isinstance(reference, str | os.PathLike):
        raise UserError(f"{group} cannot be a {type(reference).__name__}. Give a name or a path.")
    elif is_yaml_path(text := os.fspath(reference)):
        keys = _users_file(group, Path(text).expanduser().resolve())
    elif text in options_of(group):
        keys = read_yaml(CONF / group / f"{text}.yaml")
    else:
        raise unknown_option(group, text, options_of(group))
    if "command" in keys or ".py:" in str(keys.get("function")):
        keys["folder"] = str(Path(keys.get("folder", ".")).resolve())
    if group == "dataset" and keys.get("_target_", _FOLDER_DATASET) == _FOLDER_DATASET:
        return merged(read_yaml(CONF / "dataset/folder.yaml"), keys)
    return keys


def with_defaults(section: str, keys: Keys) -> Tree:
    """A section of conf/config.yaml, with these keys changed."""
    if not isinstance(keys or {}, Mapping):
        raise UserError(f"{section} must hold keys with values, not {keys!r}.")
    return {**read_yaml(CONF / "config.yaml")[section], **(keys or {})}


def command_config(name: str) -> Path:
    """The post-hoc commands lie apart, where ``dataset`` is a name and not a config group."""
    apart = CONF / "posthoc" / f"{name}.yaml"
    return apart if apart.exists() else CONF / f"{name}.yaml"


def keys_of(config_name: str) -> set[str]:
    """The top-level keys of a packaged config, with its groups."""
    keys = read_yaml(command_config(config_name))
    for entry in keys.pop("defaults", ()):
        if entry != "_self_":
            keys |= entry if isinstance(entry, dict) else dict.fromkeys(keys_of(entry))
    return set(keys)


def unknown_option(group: str, name: str, known: list[str]) -> UserError:
    return UserError(
        f"{group}: there is no {group} called {name}. {suggestion(name, known)} "
        "Or give the path of a .yaml file."
    )


def merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> Tree:
    tree = dict(base)
    for key, value in changes.items():
        both_trees = isinstance(value, Mapping) and isinstance(tree.get(key), Mapping)
        tree[key] = merged(tree[key], value) if both_trees else value
    return tree


def _users_file(group: str, path: Path) -> Tree:
    """With its paths made to hold from anywhere."""
    keys = read_yaml(path)
    if group == "dataset":
        for key in ("images", "labels", "root"):
            if keys.get(key) is not None:
                keys[key] = str(path.parent / Path(str(keys[key])).expanduser())
        return keys
    if group in ("segmenter", "matcher"):
        keys["folder"] = str(path.parent / keys.get("folder", ""))
        _restore_words(keys, yaml.load(path.read_bytes(), yaml.BaseLoader))
    return {"name": path.stem} | keys


def _restore_words(keys: Any, typed: Any) -> None:
    """YAML takes on, off, yes and no for Booleans. Among choices and arguments they are words."""
    if isinstance(keys, dict) and isinstance(typed, dict):
        worded = ("choices", "default") if keys.get("type") == "choice" else ("command",)
        for name in keys.keys() & typed.keys():
            if name in worded:
                keys[name] = _as_typed(keys[name], typed[name])
            _restore_words(keys[name], typed[name])


def _as_typed(value: Any, typed: Any) -> Any:
    if isinstance(value, list):
        return list(map(_as_typed, value, typed))
    return typed if isinstance(value, bool) and typed.lower() not in ("true", "false") else value
