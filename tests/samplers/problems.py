"""Toy problems, and the two ways to drive a sampler through one."""

import optuna
from optuna.distributions import CategoricalDistribution, FloatDistribution, IntDistribution

LINE = {"x": FloatDistribution(0, 8)}
PLANE = {"x": FloatDistribution(0, 8), "n": IntDistribution(1, 9)}


def peak(x, n=4):
    return 1 / (1 + abs(x - 2.6) + abs(n - 4))


def suggest(trial, name, distribution):
    if isinstance(distribution, CategoricalDistribution):
        return trial.suggest_categorical(name, distribution.choices)
    method = trial.suggest_int if isinstance(distribution, IntDistribution) else trial.suggest_float
    return method(
        name, distribution.low, distribution.high, step=distribution.step, log=distribution.log
    )


def objective(space, function):
    return lambda trial: function(**{name: suggest(trial, name, d) for name, d in space.items()})


def new_study(sampler, direction="maximize", **options):
    return optuna.create_study(direction=direction, sampler=sampler, **options)


def ask_and_tell(study, space, function, order=list):
    while ready := study.sampler.ready(study):
        for trial in order([study.ask(space) for _ in range(ready)]):
            study.tell(trial, function(**trial.params))
    return study


def points(study, states=None):
    trials = study.get_trials(deepcopy=False, states=states)
    return [tuple(trial.params.values()) for trial in trials if trial.params]


def generations(study):
    found = {}
    for trial in study.get_trials(deepcopy=False):
        point = tuple(trial.params.values())
        found.setdefault(study.sampler.generation_of(trial), []).append(
            point if len(point) > 1 else point[0]
        )
    return [found[generation] for generation in range(len(found))]
