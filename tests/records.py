"""Simulated records: counts drawn at random, with no images or segmenter behind them."""

import zlib

import numpy as np

from segtune.counts import THRESHOLDS, Counts
from segtune.parameters import Parameter, defaults_of
from segtune.posthoc import choose_n_params
from segtune.record import POOLS, Record, Splits, Training, Visit

PARAMETERS = (
    Parameter("sigma", "float", default=1.0, low=0.5, high=4.0),
    Parameter("min_area", "int", default=20, low=5, high=500, log=True),
    Parameter("invert", "bool", default=False),
    Parameter("mode", "choice", default="fast", choices=("fast", "exact", "slow")),
)
FALL = np.linspace(0.06, -0.06, len(THRESHOLDS))


def counts_of(shares, regions, *, fall=FALL, noise=1):
    """Counts with about these shares ``(..., images)`` of ``regions`` correct."""
    truth = np.broadcast_to(regions, np.shape(shares))[..., None]
    correct = np.rint(np.clip(np.asarray(shares)[..., None] + fall, 0, 1) * truth)
    over, under = (truth - correct) // 4, (truth - correct) // 8
    missed = truth - correct - over - 2 * under
    false = missed + np.asarray(noise)[..., None]
    found = (correct + 2 * over + under + false)[..., :1]
    columns = [correct, over, under, missed, false, truth, found]
    return Counts(np.concatenate(columns, axis=-1).astype(np.int64))


def make_splits(images=13, *, sets=10, group_size=None):
    random = np.random.default_rng(0)
    pools = {pool: tuple(f"{pool}{index:02}" for index in range(images)) for pool in POOLS}
    size = max(1, min(6, images - 1))
    drawn = {
        pool: tuple(tuple(random.permutation(names)[:size].tolist()) for _ in range(sets))
        for pool, names in pools.items()
    }
    groups = {
        name: f"{pool}-group{index // group_size}"
        for pool, names in pools.items()
        for index, name in enumerate(names)
        if group_size
    }
    return Splits(pools, drawn, groups)


def make_record(
    segmenter="mine",
    *,
    quality=0.75,
    gains=(0.0, 0.08, 0.0),
    splits=None,
    parameters=PARAMETERS,
    objective="correct",
    **fields,
):
    """A run whose training of N parameters scores about ``quality + gains[N - 1]``."""
    seed = zlib.crc32(f"{segmenter}{quality}".encode(errors="replace"))
    random = np.random.default_rng(seed)
    splits = splits or make_splits()
    sets, images = len(splits.sets["train"]), len(splits.pools["test"])
    regions = np.random.default_rng(1).integers(10, 30, images)
    ease = np.random.default_rng(2).normal(0, 0.06, images) + random.normal(0, 0.03, images)
    wobble = random.normal(0, 0.03, (sets, images))

    def counts(gain):
        return counts_of(quality + gain + ease + wobble, regions)

    def training(n):
        trained = parameters[:n]
        visits = tuple(
            Visit(draw_setting(trained, random), random.uniform(0.3, quality), index // 10)
            for index in range(25)
        )
        settings = [defaults_of(parameters) | draw_setting(trained, random) for _ in range(sets)]
        names = tuple(parameter.name for parameter in trained)
        gain = gains[n - 1]
        return Training(names, tuple(settings), counts(gain + 0.02).sum(), counts(gain), 99, visits)

    trainings = tuple(training(n) for n in range(1, min(len(gains), len(parameters)) + 1))
    n_params = choose_n_params(
        trainings, splits, objective=objective, alpha=0.05, max_params=len(trainings)
    ).n_params
    test = counts(gains[n_params - 1])
    made = {
        "run_id": f"{seed:08x}" * 4,
        "dataset": "shapes",
        "simulated": True,
        "fingerprint": "f" * 16,
        "sampler": "hill_climb",
        "seed": 0,
        "trainings": trainings,
        "alpha": 0.05,
        "max_params": len(trainings),
        "n_params": n_params,
        "recommended": trainings[n_params - 1].settings[0],
        "default_validation": counts(-0.05)[0],
        "test": test,
        "default_test": counts(-0.05)[0],
        "recommended_test": test[0],
        "evaluations": 1234,
    }
    given = {"segmenter": segmenter, "parameters": parameters, "objective": objective}
    return Record(splits=splits, **given, **made | fields)


def draw_setting(parameters, random):
    def draw(parameter):
        if parameter.is_numeric:
            value = np.linspace(parameter.low, parameter.high, 9)[random.integers(9)]
            return type(parameter.default)(value)
        options = parameter.choices or (False, True)
        return options[random.integers(len(options))]

    return {parameter.name: draw(parameter) for parameter in parameters}
