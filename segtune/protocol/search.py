"""One Optuna study, advanced a round of trials at a time."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import optuna
from optuna.samplers import BaseSampler

from segtune.errors import UserError
from segtune.parameters import Parameter, Setting, defaults_of
from segtune.protocol.space import space_of
from segtune.samplers import LatticeSampler


@dataclass(frozen=True)
class SamplerChoice:
    """How to make the sampler of each study."""

    name: str
    make: Callable[..., BaseSampler]
    """Is also given whichever of ``space``, ``defaults`` and ``seed`` it takes."""
    options: Mapping[str, Any] = field(default_factory=dict)
    trials: int | None = None
    """The most trials of a study. A sampler that does not stop by itself needs it."""
    max_params: int | None = None
    """How many parameters it can afford, unless the protocol says otherwise."""

    def sampler(self, parameters: Sequence[Parameter], seed: int) -> BaseSampler:
        offered = {"space": space_of(parameters), "defaults": defaults_of(parameters), "seed": seed}
        taken = inspect.signature(self.make).parameters
        arguments = {name: value for name, value in offered.items() if name in taken}
        try:
            sampler = self.make(**{**arguments, **self.options})
        except (TypeError, ValueError) as error:
            raise UserError(f"sampler: {self.name} cannot be made: {error}") from error
        if self.trials is None and not isinstance(sampler, LatticeSampler):
            raise UserError(f"sampler.trials: {self.name} never stops by itself. Give it a budget.")
        return sampler

    def estimated_trials(self, parameters: Sequence[Parameter]) -> int:
        sampler = self.sampler(parameters, seed=0)
        own = sampler.estimated_trials() if isinstance(sampler, LatticeSampler) else None
        return min(limit for limit in (own, self.trials) if limit is not None)


class Search:
    """Ask for a round of settings, tell their values, and repeat until it offers none."""

    def __init__(self, choice: SamplerChoice, parameters: Sequence[Parameter], seed: int) -> None:
        self._space = space_of(parameters)
        self._budget = choice.trials
        self._sampler = choice.sampler(parameters, seed)
        with _quiet():
            self._study = optuna.create_study(direction="maximize", sampler=self._sampler)
        self._open: list[optuna.Trial] = []
        self.asked = 0

    def ask(self) -> list[Setting]:
        count = self._sampler.ready(self._study) if isinstance(self._sampler, LatticeSampler) else 1
        if self._budget is not None:
            count = min(count, self._budget - self.asked)
        self.asked += count
        with _quiet():
            self._open = [self._study.ask(self._space) for _ in range(count)]
        return [trial.params for trial in self._open]

    def tell(self, values: Sequence[float]) -> None:
        with _quiet():
            for trial, value in zip(self._open, values, strict=True):
                self._study.tell(trial, value)

    def best(self) -> Setting:
        if isinstance(self._sampler, LatticeSampler):
            return self._sampler.best_trial(self._study).params
        return self._study.best_params


@contextmanager
def _quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(verbosity)
