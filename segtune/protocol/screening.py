"""Ranking the parameters by what there is to gain from each, on training images alone."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from segtune.parameters import Parameter, Setting, defaults_of
from segtune.protocol.space import values_of

_VALUES = 5


def screen(
    parameters: Sequence[Parameter], aucs_of: Callable[[list[Setting]], NDArray[np.float64]]
) -> dict[str, float]:
    """The most that changing each parameter alone gains, largest first.

    It looks from the defaults, then from the best setting found there, for one bad default can
    hide every other parameter. Of equal gains, the one whose values differ more in AUC goes first.
    """
    gain = {parameter.name: 0.0 for parameter in parameters}
    spread = dict(gain)
    origin = defaults_of(parameters)
    for _ in range(2):
        settings = [origin] + [
            origin | {parameter.name: value}
            for parameter in parameters
            for value in values_of(parameter, _VALUES)
        ]
        aucs = aucs_of(settings)
        for name in gain:
            own = aucs[[0, *(at for at, each in enumerate(settings) if each[name] != origin[name])]]
            gain[name] = max(gain[name], float(own.max() - aucs[0]))
            spread[name] = max(spread[name], float(np.ptp(own)))
        origin = settings[int(aucs.argmax())]
    return {name: gain[name] for name in sorted(gain, key=lambda n: (-gain[n], -spread[n]))}
