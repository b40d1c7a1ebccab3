"""Training some parameters on every training set at once."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

from segtune.counts import Counts, Objective
from segtune.evaluation.evaluator import Evaluator, Request
from segtune.parameters import Parameter, Setting
from segtune.protocol.search import SamplerChoice, Search
from segtune.record import Splits, Training, Visit
from segtune.tracking.studies import StudyLog, TrialLog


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
        self.evaluator.progress.begin(
            f"Training {len(names)} parameter{'s' * (len(names) > 1)}",
            self.sampler.estimated_trials(parameters) * len(sets),
        )
        searches = [
            Search(self.sampler, parameters, (self.seed * len(sets) + index) % 2**32)
            for index in range(len(sets))
        ]
        logs = [self.log.study(names, index, images) for index, images in enumerate(sets)]
        visits = self._advance_together(searches, logs)
        best = [search.best() for search in searches]
        train = self._set_counts(best, sets)
        for index, log in enumerate(logs):
            log.finish(best[index], train[index])
        settings = tuple(self.evaluator.segmenter.defaults | setting for setting in best)
        validation = self.on_pool(settings, self.splits.pools["validation"], "Validating")
        trials = sum(search.asked for search in searches)
        return Training(names, settings, train, validation, trials, tuple(visits))

    def on_pool(self, settings: Sequence[Setting], images: Sequence[str], title: str) -> Counts:
        """The counts ``(settings, images)``."""
        self.evaluator.progress.begin(title, 1)
        requests = [Request(setting, images) for setting in settings]
        return Counts.stack(self.evaluator.evaluate(requests, progress_units=1))

    def _advance_together(self, searches: list[Search], logs: list[StudyLog]) -> list[Visit]:
        # The sets share images and settings, so each round's union is evaluated once.
        visits: list[Visit] = []
        for generation in itertools.count():
            asked = [search.ask() for search in searches]
            if not any(asked):
                break
            sets = zip(asked, self.splits.sets["train"], strict=True)
            images = [names for settings, names in sets for _ in settings]
            counts = self._set_counts([*itertools.chain(*asked)], images, progress=len(images))
            start = 0
            for search, log, settings in zip(searches, logs, asked, strict=True):
                own = counts[start : start + len(settings)]
                start += len(settings)
                values = own.auc(self.objective).tolist()
                search.tell(values)
                log.add(settings, own, generation)
                if search is searches[0]:
                    visits += map(Visit, settings, values, itertools.repeat(generation))
        return visits

    def _set_counts(
        self, settings: Sequence[Setting], sets: Sequence[Sequence[str]], progress: int = 0
    ) -> Counts:
        """Each trained setting, completed by the defaults and summed over its own set."""
        defaults = self.evaluator.segmenter.defaults
        requests = [
            Request(defaults | setting, images)
            for setting, images in zip(settings, sets, strict=True)
        ]
        return Counts.stack(self.evaluator.evaluate(requests, progress_units=progress)).sum()
