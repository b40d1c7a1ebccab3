"""A study that an Optuna sampler leads."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import optuna
from optuna.distributions import CategoricalDistribution, IntDistribution
from optuna.exceptions import ExperimentalWarning
from optuna.samplers import BaseSampler, CmaEsSampler

from segtune.counts import Counts
from segtune.evaluation.evaluator import Request
from segtune.parameters import Setting, defaults_of
from segtune.protocol.space import space_of
from segtune.protocol.study import Problem, Trial
from segtune.samplers import LatticeSampler


class OptunaStudy:
    """A lattice sampler goes a generation at a time. Any other goes a trial at a time, starting
    with the defaults, so that it learns from every result and never ends below them.
    """

    def __init__(self, problem: Problem, sampler: BaseSampler, budget: int | None) -> None:
        self._problem = problem
        self._sampler = sampler
        self._budget = budget
        self._space = space_of(problem.parameters)
        # CMA-ES would draw choices at random for ever. They are in order, so it gets their places.
        self._numbered = {
            name: each.choices
            for name, each in self._space.items()
            if isinstance(sampler, CmaEsSampler) and isinstance(each, CategoricalDistribution)
        }
        first = defaults_of(problem.parameters)
        for name, choices in self._numbered.items():
            self._space[name] = IntDistribution(0, len(choices) - 1)
            first[name] = choices.index(first[name])
        with quiet():
            self._study = optuna.create_study(direction="maximize", sampler=sampler)
        if not isinstance(sampler, LatticeSampler):
            self._study.enqueue_trial(first)
        # A sampler that has run out of settings calls this, and under ask and tell Optuna's raises.
        self._study.stop = self._stop  # type: ignore[method-assign]
        self._open: list[optuna.Trial] = []
        self._asked = 0
        self._generation = -1

    def ask(self) -> list[Request]:
        count = self._sampler.ready(self._study) if isinstance(self._sampler, LatticeSampler) else 1
        if self._budget is not None:
            count = min(count, self._budget - self._asked)
        self._asked += count
        self._generation += 1
        with quiet():
            self._open = [self._study.ask(self._space) for _ in range(count)]
        return [Request(self._setting(trial), self._problem.images) for trial in self._open]

    def tell(self, counts: Sequence[Counts]) -> list[Trial]:
        sums = Counts.stack(counts).sum()
        self.tell_values(sums.auc(self._problem.objective).tolist())
        return [
            Trial(self._setting(trial), sums[index], len(self._problem.images), self._generation)
            for index, trial in enumerate(self._open)
        ]

    def tell_values(self, values: Sequence[float]) -> None:
        with quiet():
            for trial, value in zip(self._open, values, strict=True):
                self._study.tell(trial, value)

    def best(self) -> Setting:
        if isinstance(self._sampler, LatticeSampler):
            return self._setting(self._sampler.best_trial(self._study))
        return self._setting(self._study.best_trial)

    def _setting(self, trial: optuna.trial.BaseTrial) -> Setting:
        values = trial.params
        return values | {name: choices[values[name]] for name, choices in self._numbered.items()}

    def _stop(self) -> None:
        self._budget = self._asked


@contextmanager
def quiet() -> Iterator[None]:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            yield
    finally:
        optuna.logging.set_verbosity(verbosity)
