"""Composing a command's config with Hydra, and running it once or as a sweep."""

import functools
import math
import os
import re
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml
from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from segtune.config.files import Tree, command_config, to_tree, unknown_option
from segtune.config.overrides import as_text, forget_files, mend
from segtune.errors import UserError, suggestion

# MLflow is the log, so Hydra leaves no outputs/ folder and no log file behind.
_NO_OUTPUT = (
    "hydra.run.dir=.",
    "hydra.sweep.subdir=.",
    "hydra.output_subdir=null",
    "hydra/job_logging=none",
    "hydra/hydra_logging=none",
)
_GROUPS = ("dataset", "segmenter", "sampler", "engine", "matcher")


@dataclass(frozen=True)
class Call:
    """One job, as the user asked for it."""

    config: Tree
    typed: frozenset[str]
    """The keys that were given on the command line, and the sections that hold them."""
    jobs: int = 1
    """In its sweep."""
    at_once: int = 1
    """How many of those run side by side."""
    number: int = 0


@dataclass(frozen=True)
class Launcher:
    """Uses Hydra's engine without ``hydra.main``, which returns no results and owns the errors."""

    config_name: str
    arguments: Sequence[str]
    sweeping: bool = False
    config_dir: Path | None = None

    def run(self, job: Callable[[Call], Any]) -> list[Any]:
        """Each job's result."""
        with self._hydra() as (hydra, overrides):
            if not self.sweeping:
                return [job(Call(_resolved(self._compose(hydra, overrides)), self._typed))]
            swept = OverridesParser.create(hydra.config_loader).parse_overrides(overrides)
            jobs = math.prod(
                len([*each.sweep_string_iterator()]) for each in swept if each.is_sweep_override()
            )
            task = functools.partial(_sweep_job, job, self._typed, jobs, os.getpid())
            with tempfile.TemporaryDirectory() as scratch:
                overrides.append(f"hydra.sweep.dir={as_text(scratch)}")
                batches = hydra.multirun(self.config_name, task, overrides)
            return [returned.return_value for batch in batches for returned in batch]

    def show(self, part: str, *, resolve: bool) -> None:
        with self._hydra() as (hydra, overrides):
            hydra.show_cfg(self.config_name, overrides, part, package=None, resolve=resolve)

    @property
    def _typed(self) -> frozenset[str]:
        paths = [each.lstrip("+~").partition("=")[0].split(".") for each in self.arguments]
        return frozenset(".".join(path[: end + 1]) for path in paths for end in range(len(path)))

    @contextmanager
    def _hydra(self) -> Iterator[tuple[Hydra, list[str]]]:
        version.setbase("1.3")
        root = command_config(self.config_name).parent
        search_path = create_config_search_path(f"file://{root}")
        if self.config_dir is not None:
            if not self.config_dir.is_dir():
                raise UserError(f"--config-dir: there is no folder {self.config_dir}.")
            # First, so that a user's file wins over a packaged one of the same name.
            search_path.prepend("command-line", f"file://{self.config_dir.resolve()}")
        groups = [group for group in _GROUPS if (root / group).is_dir()]
        mended = [mend(each, groups, sweeping=self.sweeping) for each in self.arguments]
        given = {each.partition("=")[0] for each in mended}
        overrides = [each for each in _NO_OUTPUT if each.partition("=")[0] not in given] + mended
        hydra = Hydra.create_main_hydra2("segtune", search_path)
        try:
            yield hydra, overrides
        except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
            raise self._explained(error, hydra, mended) from error
        finally:
            GlobalHydra.instance().clear()
            forget_files(groups)

    def _compose(self, hydra: Hydra, overrides: list[str]) -> DictConfig:
        return hydra.compose_config(self.config_name, overrides, RunMode.RUN)

    def _explained(self, error: Exception, hydra: Hydra, overrides: list[str]) -> UserError:
        text = str(error).strip()
        if isinstance(error, MissingConfigException) and "/" in (error.missing_cfg_file or ""):
            group, _, name = str(error.missing_cfg_file).partition("/")
            if group in _GROUPS:
                known = [each for each in error.options or () if not each.startswith("file_")]
                return unknown_option(group, name, known)
        if isinstance(error, OverrideParseException):
            return UserError(f"{error.override} cannot be read. Quote its value: key=\"'text'\".")
        if ambiguous := re.match(r"Ambiguous value for argument '(.*)'", text):
            return UserError(f"{ambiguous[1]}: to sweep, add -m; for a list, use [a,b].")
        if unknown := re.match(r"Could not override '(.*?)'", text):
            group = unknown[1].split(".")[0]
            given = {each.partition("=")[0] for each in overrides}
            from_run = {"dataset", "segmenter"} - given if "run" in given else ()
            if self.config_name == "evaluate" and group in from_run:
                return UserError(
                    f"{unknown[1]}: run gives the whole {group}. To change it, name a {group} and "
                    "give all its keys."
                )
            # Suggest from the chosen groups' keys, as they are with a sweep's first choices.
            choices = [each.split(",")[0] for each in overrides if each.split("=")[0] in _GROUPS]
            config = self._compose(
                hydra, [each for each in choices if unknown[1] != each.split("=")[0]]
            )
            chosen = {each.partition("=")[0] for each in choices}
            return _unknown_key(unknown[1], to_tree(config, resolve=False), chosen)
        return UserError(" ".join(text.split("\n\n")[0].split()))


def _unknown_key(key: str, tree: Tree, chosen_groups: set[str]) -> UserError:
    options = tree.pop("hydra")["runtime"]["choices"]
    *parents, last = key.split(".")
    hint = ""
    if parents and options.get(group := parents[0]) and group not in chosen_groups:
        other = "folder" if group == "dataset" else "NAME"
        hint = (
            f" Those are the keys of {group}={options[group]}; did you leave out {group}={other}?"
        )
    reached: list[str] = []
    for part in parents:
        if not isinstance(tree.get(part), dict):
            last = part
            break
        tree = tree[part]
        reached.append(part)
    known = [name for name in tree if name != "_target_"]
    where = f" under {'.'.join(reached)}" if reached else ""
    return UserError(f"{key}: there is no key {last}{where}. {suggestion(last, known)}{hint}")


def _resolved(config: DictConfig) -> Tree:
    try:
        own = OmegaConf.masked_copy(config, [str(key) for key in config if key != "hydra"])
        return to_tree(own, resolve=True)
    except MissingMandatoryValue as error:
        raise UserError(f"{error.full_key} is needed. Add {error.full_key}=...") from error


def _sweep_job(
    job: Callable[[Call], Any], typed: frozenset[str], jobs: int, launcher: int, config: DictConfig
) -> Any:
    hydra = HydraConfig.get()
    at_once = 1
    if os.getpid() != launcher and "n_jobs" in hydra.launcher:
        from joblib import cpu_count

        wanted = hydra.launcher.n_jobs
        at_once = min(jobs, wanted if wanted > 0 else max(1, cpu_count() + 1 + wanted))
        threading.Thread(target=_end_with, args=(launcher,), daemon=True).start()
    return job(Call(_resolved(config), typed, jobs, at_once, hydra.job.num))


def _end_with(parent: int) -> None:
    """The joblib launcher's processes would carry on after the sweep is killed."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
