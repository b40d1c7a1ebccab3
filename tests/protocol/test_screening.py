import numpy as np
import pytest

from segtune.protocol.screening import screen
from tests.protocol.surfaces import FIXED, FLAG, MODE, SIZE, X, Y


def screened(parameters, auc):
    return screen(parameters, lambda settings: np.array([auc(**each) for each in settings]))


def test_gain_goes_before_harm_and_harm_before_no_effect():
    def auc(size, fixed, y, flag, x):
        return 0.5 + 0.2 * x + 0.05 * flag - 0.4 * abs(y - 0.9)

    importance = screened([SIZE, FIXED, Y, FLAG, X], auc)
    assert list(importance) == ["x", "flag", "y", "size", "fixed"]
    assert list(importance.values()) == pytest.approx([0.18, 0.05, 0, 0, 0])


def test_a_bad_default_does_not_hide_the_other_parameters():
    importance = screened([Y, X, MODE], lambda x, y, mode: (mode == "c") * (0.5 + 0.2 * x))
    assert list(importance) == ["mode", "x", "y"]
    assert importance["x"] == pytest.approx(0.18)
