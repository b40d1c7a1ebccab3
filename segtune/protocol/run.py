"""The whole protocol: train, choose the number of parameters, test."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from segtune.counts import Counts, Objective
from segtune.errors import UserError
from segtune.parameters import Parameter, Setting
from segtune.posthoc import choose_n_params
from segtune.protocol.screening import screen
from segtune.protocol.search import SamplerChoice
from segtune.protocol.training import Trainer
from segtune.record import Training


@dataclass(frozen=True)
class Protocol:
    """The ``protocol`` keys; conf/config.yaml has their meanings and defaults."""

    sets: PositiveInt
    set_size: PositiveInt
    objective: Objective
    order: Literal["given", "screened"]
    max_params: PositiveInt | None
    n_params: PositiveInt | None
    stop_early: bool
    alpha: Annotated[float, Field(gt=0, lt=1)]
    max_trials: PositiveInt

    def applies_rule(self, sampler: SamplerChoice) -> bool:
        """Whether validation chooses the number of parameters."""
        return self.n_params is None and not sampler.is_auto

    def sizes(self, parameters: Sequence[Parameter], sampler: SamplerChoice) -> range:
        """The numbers of parameters that may be trained."""
        if not parameters:
            raise UserError("segmenter.parameters: there is none to tune. List at least one.")
        if self.n_params is None:
            most = min(self.max_params or sampler.max_params or len(parameters), len(parameters))
            return range(1 if self.applies_rule(sampler) else most, most + 1)
        if self.n_params > len(parameters):
            raise UserError(
                f"protocol.n_params: {self.n_params} is more than the segmenter has, "
                f"which is {len(parameters)}."
            )
        return range(self.n_params, self.n_params + 1)

    def estimated_trials(self, parameters: Sequence[Parameter], sampler: SamplerChoice) -> int:
        """If every allowed number of parameters is trained. Past ``max_trials`` it is refused."""
        sizes = self.sizes(parameters, sampler)
        sampler.check(parameters[: sizes[-1]])
        trials = self.sets * sum(sampler.estimated_trials(parameters[:n]) for n in sizes)
        if trials > self.max_trials:
            raise UserError(
                f"protocol.max_trials: training up to {sizes[-1]} parameters would take about "
                f"{trials:,} trials, past the limit of {self.max_trials:,}. Train fewer, use "
                "sampler=auto, or raise the limit."
            )
        return trials


@dataclass(frozen=True)
class Outcome:
    """What the protocol found; ``Record`` explains each field."""

    parameters: tuple[Parameter, ...]
    trainings: tuple[Training, ...]
    alpha: float | None
    max_params: int
    n_params: int
    recommended: Setting
    default_validation: Counts
    test: Counts
    default_test: Counts
    recommended_test: Counts
    importance: dict[str, float]


def run_protocol(protocol: Protocol, trainer: Trainer) -> Outcome:
    segmenter, pools = trainer.evaluator.segmenter, trainer.splits.pools
    importance = _screen(trainer) if protocol.order == "screened" else {}
    by_name = {parameter.name: parameter for parameter in segmenter.parameters}
    parameters = tuple(by_name[name] for name in importance or by_name)
    sizes = protocol.sizes(parameters, trainer.sampler)
    trainings, n_params = _train_and_choose(protocol, trainer, parameters, sizes)
    kept = trainings[sizes.index(n_params)]

    # The defaults come first, so that a tuned setting must beat them to be recommended.
    candidates = [segmenter.defaults, *kept.settings]
    validation = trainer.on_pool(candidates, pools["validation"], "Validating")
    best = int(np.argmax(validation.sum().auc(protocol.objective)))

    test = trainer.on_pool(candidates, pools["test"], "Testing")
    return Outcome(
        parameters=parameters,
        trainings=tuple(trainings),
        alpha=protocol.alpha if protocol.applies_rule(trainer.sampler) else None,
        max_params=sizes[-1],
        n_params=n_params,
        recommended=candidates[best],
        default_validation=validation[0],
        test=test[1:],
        default_test=test[0],
        recommended_test=test[best],
        importance=importance,
    )


def _screen(trainer: Trainer) -> dict[str, float]:
    images = sorted(set().union(*trainer.splits.sets["train"]))
    importance = screen(
        trainer.evaluator.segmenter.parameters,
        lambda settings: (
            trainer.on_pool(settings, images, "Screening").sum().auc(trainer.objective)
        ),
    )
    trainer.evaluator.progress.say(f"The screening's order: {', '.join(importance)}.")
    return importance


def _train_and_choose(
    protocol: Protocol, trainer: Trainer, parameters: Sequence[Parameter], sizes: range
) -> tuple[list[Training], int]:
    if not protocol.applies_rule(trainer.sampler):
        return [trainer.train(parameters[: sizes[-1]])], sizes[-1]
    trainings = []
    for n in sizes:
        trainings.append(trainer.train(parameters[:n]))
        selection = choose_n_params(
            trainings,
            trainer.splits,
            objective=protocol.objective,
            alpha=protocol.alpha,
            max_params=sizes[-1],
        )
        if selection.needs is None and protocol.stop_early:
            break
    return trainings, selection.n_params
