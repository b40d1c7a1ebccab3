"""Tuning a matcher by hill climbing, on scenes that are then left out of its figures."""

from dataclasses import dataclass

import numpy as np

from segtune.errors import UserError
from segtune.matching.attempts import Runner
from segtune.matching.cases import Cases
from segtune.matching.contract import Matcher
from segtune.parameters import Setting
from segtune.posthoc.phrases import count_of
from segtune.protocol.optuna_study import OptunaStudy
from segtune.protocol.space import space_of
from segtune.protocol.study import Problem
from segtune.samplers import HillClimbSampler

MOST_PARAMETERS = 3
"""The first grid has five values of each."""
_MOST_CASES = 200


@dataclass(frozen=True)
class Tuning:
    setting: Setting
    rates: list[float]
    """Of right matches in the tuning cases, for each trial. The first is of the defaults."""


def set_aside(cases: Cases, seed: int) -> tuple[Cases, Cases]:
    """Cases to tune on, from a seeded third of the scenes, and those of all the other scenes."""
    scenes = cases.scenes
    if len(scenes) < 2:
        raise UserError(
            "tune: there is only one scene, and tuning needs others on which to report. "
            "Add pairs, or drop tune=true."
        )
    random = np.random.default_rng(seed)
    aside = {scenes[index] for index in random.permutation(len(scenes))[: round(len(scenes) / 3)]}
    training = [site for site in cases.sites if site.scene in aside]
    sample = np.sort(random.permutation(len(training))[:_MOST_CASES])
    others = (site for site in cases.sites if site.scene not in aside)
    return cases.only(training[index] for index in sample), cases.only(others)


def tune_matcher(matcher: Matcher, cases: Cases, runner: Runner) -> Tuning | None:
    """The setting that is right most often; the defaults unless another beats them."""
    if not matcher.parameters:
        return None

    def rates_of(settings: list[Setting]) -> list[float]:
        whole = [matcher.defaults | setting for setting in settings]
        title = f"Tuning {matcher.name}: {count_of(len(settings), 'setting')}"
        attempts = runner.attempts(matcher, whole, cases, title)
        return [float(each.right(cases).mean()) for each in attempts]

    parameters = matcher.parameters[:MOST_PARAMETERS]
    sampler = HillClimbSampler(space_of(parameters), defaults=matcher.defaults)
    search = OptunaStudy(Problem(parameters, (), "correct", seed=0), sampler, budget=None)
    rates = rates_of([{}])
    while generation := search.ask():
        values = rates_of([request.setting for request in generation])
        search.tell_values(values)
        rates += values
    return Tuning(matcher.defaults | (search.best() if max(rates) > rates[0] else {}), rates)
