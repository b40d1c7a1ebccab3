"""The sampler that the user chose, and the studies made from it."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, cast

from optuna.samplers import BaseSampler

from segtune.errors import UserError
from segtune.evaluation.evaluator import Request
from segtune.parameters import Parameter, defaults_of
from segtune.protocol.optuna_study import OptunaStudy, quiet
from segtune.protocol.space import space_of
from segtune.protocol.study import Problem, Study
from segtune.samplers import LatticeSampler

_REHEARSED_TRIALS = 12  # Optuna's samplers start to use their models after ten.


@dataclass(frozen=True)
class SamplerChoice:
    """How to make the study of each training set."""

    name: str
    make: Callable[..., Any]
    """``AutoStudy``, or what makes an Optuna sampler from ``options`` and whichever of ``space``,
    ``defaults``, ``seed`` and ``budget`` it takes."""
    options: Mapping[str, Any] = field(default_factory=dict)
    trials: int | None = None
    """The most trials of a study. A sampler that does not stop by itself needs it."""
    max_params: int | None = None
    """How many parameters it can afford, unless the protocol says otherwise."""

    @property
    def is_auto(self) -> bool:
        """Then all parameters are trained at once, and validation may restore the defaults."""
        # Not by name, which would make every job wait for scikit-learn's import.
        return isinstance(self.make, type) and issubclass(self.make, Study)

    def study(self, problem: Problem) -> Study:
        if self.is_auto:
            return cast(Study, self.make(problem, self._budget()))
        return OptunaStudy(problem, self._sampler(problem.parameters, problem.seed), self.trials)

    def estimated_trials(self, parameters: Sequence[Parameter]) -> int:
        """Of one study."""
        sampler = None if self.is_auto else self._sampler(parameters, seed=0)
        if not isinstance(sampler, LatticeSampler):
            return self._budget()
        size = sampler.estimated_trials()
        return min(size, self.trials or size)

    def check(self, parameters: Sequence[Parameter]) -> None:
        """Refuse what would fail later, or give another result when repeated or resumed."""
        if self.is_auto:
            if self.options:
                raise UserError(f"sampler.{min(self.options)}: {self.name} takes only trials.")
        elif isinstance(sampler := self._sampler(parameters, seed=0), LatticeSampler):
            if self.trials is not None and self.trials < sampler.grid_size:
                raise UserError(
                    f"sampler.trials: {self.trials} would leave part of the ranges "
                    f"untried, for the grid has {sampler.grid_size:,} points. Raise it, train "
                    "fewer parameters, or use sampler=auto."
                )
        else:
            first, second = (self._rehearse(parameters) for _ in range(2))
            if first != second:
                raise UserError(
                    f"sampler: {self.name} tries other settings each time, so its run could be "
                    "neither repeated nor resumed. Let it take a seed argument, and draw from that."
                )

    def _rehearse(self, parameters: Sequence[Parameter]) -> list[Request]:
        """The first trials, with made-up results."""
        sampler, asked = self._sampler(parameters, seed=0), []
        try:
            study = OptunaStudy(Problem(parameters, (), "correct", 0), sampler, _REHEARSED_TRIALS)
            while requests := study.ask():
                asked += requests
                study.tell_values([1 / len(asked)])
        except (ImportError, ValueError) as error:
            raise UserError(f"sampler: {self.name} cannot search here: {error}") from error
        return asked

    def _budget(self) -> int:
        if self.trials is None:
            raise UserError(f"sampler.trials: {self.name} never stops by itself. Give it a budget.")
        return self.trials

    def _sampler(self, parameters: Sequence[Parameter], seed: int) -> BaseSampler:
        space, defaults = space_of(parameters), defaults_of(parameters)
        offered = {"space": space, "defaults": defaults, "seed": seed, "budget": self.trials}
        taken = inspect.signature(self.make).parameters
        arguments = {name: offered[name] for name in offered if name in taken} | {**self.options}
        if "seed" in arguments and arguments["seed"] is None:
            arguments["seed"] = seed
        try:
            with quiet():
                sampler = self.make(**arguments)
        except (ImportError, TypeError, ValueError) as error:
            raise UserError(f"sampler: {self.name} cannot be made: {error}") from error
        if not isinstance(sampler, BaseSampler):
            raise UserError(
                f"sampler._target_: {self.name} makes a {type(sampler).__name__}. "
                "Name an Optuna sampler, such as optuna.samplers.QMCSampler."
            )
        return sampler
