"""Training some parameters on every training set at once."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segtune.counts import Counts, Objective
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.parameters import Parameter, Setting
from segtune.posthoc.phrases import count_of
from segtune.protocol.search import SamplerChoice
from segtune.protocol.study import Problem, Study
from segtune.record import Splits, Training, Visit
from segtune.tracking.studies import StudyLog, TrialLog

# Optuna keeps every trial of a study, so in a larger job the studies take turns.
_TRIALS_IN_MEMORY = 15_000


class _Searched(NamedTuple):
    best: list[Setting]
    train: Counts
    trials: int
    visits: list[Visit]


@dataclass(frozen=True)
class Trainer:
    evaluator: Evaluator
    splits: Splits
    sampler: SamplerChoice
    objective: Objective
    seed: int
    log: TrialLog

    def train(self, parameters: Sequence[Parameter]) -> Training:
        """Run one study per training set, then score their best settings for validation."""
        names = tuple(parameter.name for parameter in parameters)
        sets = self.splits.sets["train"]
        each = self.sampler.estimated_trials(parameters)
        title = f"Training {count_of(len(names), 'parameter')}"
        self.evaluator.progress.begin(title, each * len(sets))
        wave = max(1, _TRIALS_IN_MEMORY // each)
        waves = [
            self._search(parameters, range(len(sets))[start : start + wave])
            for start in range(0, len(sets), wave)
        ]
        best = [setting for searched in waves for setting in searched.best]
        train = Counts(np.concatenate([searched.train.rows for searched in waves]))
        settings = tuple(self.evaluator.segmenter.defaults | setting for setting in best)
        if self.sampler.is_auto:
            settings = self._or_defaults(settings)
            train = self._on_own_sets(settings, sets)
        validation = self.on_pool(settings, self.splits.pools["validation"], "Validating")
        trials = sum(searched.trials for searched in waves)
        return Training(names, settings, train, validation, trials, tuple(waves[0].visits))

    def on_pool(self, settings: Sequence[Setting], images: Sequence[str], title: str) -> Counts:
        """The counts ``(settings, images)``."""
        self.evaluator.progress.begin(title, 1)
        requests = [Request(setting, images) for setting in settings]
        return Counts.stack(self.evaluator.evaluate(requests, progress_units=1))

    def _search(self, parameters: Sequence[Parameter], indices: range) -> _Searched:
        """The studies of these training sets."""
        names = [parameter.name for parameter in parameters]
        sets = [self.splits.sets["train"][index] for index in indices]
        # With one seed, the studies try the same settings until their images tell them apart.
        studies = [
            self.sampler.study(Problem(parameters, images, self.objective, self.seed % 2**32))
            for images in sets
        ]
        logs = [self.log.study(names, *each) for each in zip(indices, sets, strict=True)]
        trials, visits = self._advance_together(studies, logs)
        best = [study.best() for study in studies]
        train = self._on_own_sets(best, sets)
        for index, log in enumerate(logs):
            log.finish(best[index], train[index])
        return _Searched(best, train, trials, visits)

    def _on_own_sets(self, settings: Sequence[Setting], sets: Sequence[Sequence[str]]) -> Counts:
        """Each setting's counts, summed over its own training set."""
        return Counts.stack(self._evaluate(map(Request, settings, sets))).sum()

    def _or_defaults(self, settings: Sequence[Setting]) -> tuple[Setting, ...]:
        """Each setting that beats the defaults on the validation pool, and else the defaults."""
        defaults, pool = self.evaluator.segmenter.defaults, self.splits.pools["validation"]
        aucs = self.on_pool([defaults, *settings], pool, "Validating").sum().auc(self.objective)
        wins = (aucs[1:] > aucs[0]).tolist()
        if not all(wins):
            self.evaluator.progress.say(
                f"{wins.count(False)} of {len(wins)} training sets fall back to the defaults: "
                "their settings did not beat them on the validation images."
            )
        return tuple(each if won else defaults for each, won in zip(settings, wins, strict=True))

    def _advance_together(
        self, studies: list[Study], logs: list[StudyLog]
    ) -> tuple[int, list[Visit]]:
        """Returns the number of trials, and those of the first study that saw all its images."""
        total, visits = 0, []
        size = len(self.splits.sets["train"][0])
        # The sets share images and settings, so each round's union is evaluated once.
        while any(asked := [study.ask() for study in studies]):
            requests = [*itertools.chain(*asked)]
            work = sum(len(request.images) for request in requests) / size
            counts = iter(self._evaluate(requests, progress=work))
            for study, log, own in zip(studies, logs, asked, strict=True):
                trials = study.tell([next(counts) for _ in own]) if own else []
                if not trials:
                    continue
                total += len(trials)
                settings, sums, images, generations = zip(*trials, strict=True)
                log.add(settings, Counts.stack(sums), images, generations)
                if study is studies[0]:
                    visits += [
                        Visit(each.setting, float(each.counts.auc(self.objective)), each.generation)
                        for each in trials
                        if each.images == size
                    ]
        return total, visits

    def _evaluate(self, requests: Iterable[Request], progress: float = 0) -> list[Counts]:
        """Of trained settings, which the defaults complete."""
        defaults = self.evaluator.segmenter.defaults
        whole = [Request(defaults | setting, images) for setting, images in requests]
        return self.evaluator.evaluate(whole, progress_units=progress)
