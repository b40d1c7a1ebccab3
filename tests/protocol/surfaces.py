"""Studies on made-up scores, with no segmenter."""

import numpy as np

from segtune.config.protocol import load_sampler
from segtune.counts import ROW_SIZE, TABLE_SIZE, THRESHOLDS, Counts
from segtune.parameters import Parameter
from segtune.protocol.study import Problem

IMAGES = tuple("abcdef")
REGIONS = 10_000

X = Parameter("x", "float", default=0.1, low=0, high=1)
Y = Parameter("y", "float", default=0.9, low=0, high=1)
SIZE = Parameter("size", "int", default=7, low=1, high=1000, log=True)
FLAG = Parameter("flag", "bool", default=False)
MODE = Parameter("mode", "choice", default="a", choices=("a", "b", "c"))
FIXED = Parameter("fixed", "float", default=2, low=2, high=2)


def bowl(setting, image=None):
    """1 at x = 0.7, y = 0.3, flag and mode b, as far as the setting has those."""
    distance = (setting.get("x", 0.7) - 0.7) ** 2 + (setting.get("y", 0.3) - 0.3) ** 2
    return (
        1
        - distance
        - 0.1 * (not setting.get("flag", True))
        - 0.1 * (setting.get("mode", "b") != "b")
    )


def counts_of(aucs):
    rows = np.zeros((len(aucs), ROW_SIZE), int)
    rows[:, : len(THRESHOLDS)] = np.round(REGIONS * np.clip(aucs, 0, 1))[:, None]
    rows[:, TABLE_SIZE:] = REGIONS
    return Counts(rows)


def search(sampler, parameters, auc=bowl, *, images=IMAGES, seed=0):
    """The best setting, every trial, and every (setting, image) that was asked for."""
    choice, _ = load_sampler(sampler)
    choice.check(parameters)
    study = choice.study(Problem(parameters, images, "correct", seed))
    trials, calls = [], []
    while requests := study.ask():
        calls += [(setting, image) for setting, some in requests for image in some]
        trials += study.tell(
            [counts_of([auc(setting, image) for image in some]) for setting, some in requests]
        )
    return study.best(), trials, calls
