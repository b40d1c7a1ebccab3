"""Runs a lattice search as an Optuna sampler."""

import threading
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from optuna import Study, Trial, TrialPruned
from optuna.distributions import BaseDistribution
from optuna.samplers import BaseSampler, RandomSampler
from optuna.study import StudyDirection
from optuna.trial import FrozenTrial, TrialState

from .lattice import Point
from .search import Search, Strategy

_ATTRIBUTE = "lattice"
"""The system attribute that holds a trial's generation and the values it was given."""


class _Running(NamedTuple):
    point: Point | None
    """``None`` for an enqueued trial that lies off the lattice."""
    values: Mapping[str, Any]
    under_optimize: bool


class _Ledger:
    """One study's search. All of it follows from the stored trials, so it is never saved."""

    def __init__(self, strategy: Strategy, study: Study) -> None:
        if len(study.directions) > 1:
            raise ValueError("This sampler takes one objective, and the study has several.")
        self.sign = 1 if study.directions[0] == StudyDirection.MAXIMIZE else -1
        self.search = Search(strategy.generations)
        self.running: dict[int, _Running] = {}
        """The trials that this sampler has started and not seen end, by number."""
        self.seen = 0
        """Every trial below this number is accounted for, or is in ``foreign``."""
        self.foreign: list[int] = []
        """Trials that were unfinished and not this sampler's when last looked at."""

    def record(
        self, point: Point | None, state: TrialState, values: Sequence[float] | None
    ) -> None:
        if point is not None:
            is_scored = state == TrialState.COMPLETE
            self.search.record(point, self.sign * values[0] if is_scored and values else None)


class LatticeSampler(BaseSampler):
    """What the samplers that search in generations have in common.

    - ``study.optimize`` stops by itself. With ``n_jobs > 1``, threads wait for each generation to
      end; a trial that was waiting when the search ended is pruned, with no parameters.
    - Under ask and tell, ask for at most ``ready(study)`` trials, tell them, and repeat.
    - A failed, pruned or NaN trial has used its point, and is never the best.
    - An enqueued trial takes the defaults for what it leaves out. It saves the search that point
      and may be the ``best_trial``, but does not change the search's path.
    - A stored study goes on where it stopped, in one process at a time: the points of trials that
      another process left running are handed out again.
    - Parameters outside the space are drawn at random, by ``seed``.
    """

    def __init__(self, strategy: Strategy, seed: int | None = None) -> None:
        self._strategy = strategy
        self._lattice = strategy.lattice
        self._random = RandomSampler(seed)
        self._ledgers: dict[tuple[object, int], _Ledger] = {}
        self._changed = threading.Condition()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_ledgers": {}, "_changed": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _changed=threading.Condition())

    def ready(self, study: Study) -> int:
        """How many trials can be asked for now. With every trial told, 0 ends the search."""
        with self._changed:
            ledger = self._ledger(study)
            self._catch_up(ledger, study)
            return ledger.search.ready

    def best_trial(self, study: Study) -> FrozenTrial:
        """The best trial. Ties go to the one nearest the defaults, then to lower coordinates."""
        with self._changed:
            sign = self._ledger(study).sign
        trials = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
        if not trials:
            raise ValueError("No trial of the study has completed with a value.")
        best = max(sign * trial.values[0] for trial in trials)
        return min(
            (trial for trial in trials if sign * trial.values[0] == best),
            key=lambda trial: self._lattice.tie_break(self._lattice.nearest(trial.params)),
        )

    def generation_of(self, trial: Trial | FrozenTrial) -> int:
        """0 for the grid, 1 for the first refinement, and so on. An added trial counts as 0."""
        if isinstance(trial, Trial):
            trial = trial.storage.get_trial(trial._trial_id)
        return int(trial.system_attrs.get(_ATTRIBUTE, {}).get("generation", 0))

    @property
    def grid_size(self) -> int:
        """How many trials the first generation has."""
        return self._lattice.grid.size

    def estimated_trials(self) -> int:
        """The likely size of the whole search, at no cost however large it is."""
        return self._strategy.estimated_size()

    def before_trial(self, study: Study, trial: FrozenTrial) -> None:
        with self._changed:
            ledger = self._ledger(study)
            if trial.number == ledger.seen and not ledger.foreign:
                ledger.seen += 1
            else:
                self._catch_up(ledger, study)

            if given := _values_of(trial):  # enqueued, or retried
                values = {**self._lattice.defaults, **given}
                if (point := self._lattice.locate(values)) is not None:
                    ledger.search.reserve(point)
            elif self._await_point(ledger, study, trial):
                point = ledger.search.take()
                values = self._lattice.values(point)
            else:
                return
            note: dict[str, Any] = {"generation": ledger.search.generation, "values": values}
            study._storage.set_trial_system_attr(trial._trial_id, _ATTRIBUTE, note)
            ledger.running[trial.number] = _Running(point, values, _is_optimizing(study))

    def after_trial(
        self, study: Study, trial: FrozenTrial, state: TrialState, values: Sequence[float] | None
    ) -> None:
        with self._changed:
            ledger = self._ledger(study)
            running = ledger.running.pop(trial.number, None)
            point = running.point if running else self._lattice.locate(_values_of(trial))
            ledger.record(point, state, values)
            self._changed.notify_all()
            if ledger.search.is_over and _is_optimizing(study) and not _has_queue(study):
                study.stop()

    def infer_relative_search_space(
        self, study: Study, trial: FrozenTrial
    ) -> dict[str, BaseDistribution]:
        return {}

    def sample_relative(
        self, study: Study, trial: FrozenTrial, search_space: dict[str, BaseDistribution]
    ) -> dict[str, Any]:
        return {}

    def sample_independent(
        self,
        study: Study,
        trial: FrozenTrial,
        param_name: str,
        param_distribution: BaseDistribution,
    ) -> Any:
        with self._changed:
            ledger = self._ledger(study)
            running = ledger.running.get(trial.number)
            if running is None and ledger.search.is_over:
                raise TrialPruned("The search is over.")
        declared = self._lattice.space.get(param_name)
        if running is not None and declared is not None:
            if param_distribution == declared:
                return running.values[param_name]
            warnings.warn(
                f"{param_name} is drawn at random, not searched: the objective asks for "
                f"{param_distribution} but the sampler's space has {declared}. Make them equal.",
                stacklevel=4,
            )
        return self._random.sample_independent(study, trial, param_name, param_distribution)

    def reseed_rng(self) -> None:
        self._random.reseed_rng()

    def _ledger(self, study: Study) -> _Ledger:
        # Not by the study itself: some pruners show the sampler a new view of it at each call.
        key = study._storage, study._study_id
        if key not in self._ledgers:
            self._ledgers[key] = _Ledger(self._strategy, study)
            self._catch_up(self._ledgers[key], study)
        return self._ledgers[key]

    def _catch_up(self, ledger: _Ledger, study: Study) -> None:
        """Take in the trials that came from elsewhere: an earlier process, or ``add_trial``."""
        trials = study._storage.get_all_trials(study._study_id, deepcopy=False)
        unread = [trials[number] for number in ledger.foreign] + trials[ledger.seen :]
        ledger.seen, ledger.foreign = len(trials), []
        for trial in unread:
            if trial.state.is_finished():
                ledger.record(self._lattice.locate(_values_of(trial)), trial.state, trial.values)
            elif trial.number not in ledger.running:
                ledger.foreign.append(trial.number)

    def _await_point(self, ledger: _Ledger, study: Study, trial: FrozenTrial) -> bool:
        """Whether there is a point for this trial, once the trials that will end have ended."""
        search = ledger.search
        while not search.ready and not search.is_over:
            if not any(running.under_optimize for running in ledger.running.values()):
                break
            self._changed.wait()
        if search.ready or (search.is_over and _is_optimizing(study)):
            return bool(search.ready)
        study._storage.set_trial_state_values(trial._trial_id, TrialState.FAIL)
        cause = "The search is over" if search.is_over else "This generation is not all told yet"
        raise RuntimeError(f"{cause}. Ask for no more trials than sampler.ready(study).")


def _values_of(trial: FrozenTrial) -> Mapping[str, Any]:
    """The values that a trial was given, including any that its objective never asked for."""
    if note := trial.system_attrs.get(_ATTRIBUTE):
        return dict(note["values"])
    return {**trial.system_attrs.get("fixed_params", {}), **trial.params}


def _is_optimizing(study: Study) -> bool:
    # Hyperband shows the sampler a view, which keeps the study that runs as ``_study``.
    return getattr(study, "_study", study)._thread_local.in_optimize_loop


def _has_queue(study: Study) -> bool:
    return bool(study._storage.get_all_trials(study._study_id, False, (TrialState.WAITING,)))
