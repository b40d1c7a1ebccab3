import copy

import numpy as np
import pytest

from segtune.evaluation.digests import digest_of

ZEROS = np.zeros((2, 3), np.uint8)
DIFFERENT = [
    *(ZEROS, ZEROS.T, ZEROS.view(np.int8), ZEROS > 0, ZEROS + 1, ZEROS[:0], (ZEROS,)),
    *(1, 1.0, True, "1", b"1", np.float64(1), np.array(1.0), 0.0, -0.0, None, "None"),
    *((), ((), ()), (((),),), (1, (2, 3)), ((1, 2), 3), ("a", "b"), ("b';'a",)),
]


def test_only_equal_values_have_equal_digests():
    known = object()
    digests = [digest_of(value, beyond=known) for value in DIFFERENT]
    assert len({None, *digests}) == len(DIFFERENT) + 1
    assert digests == [digest_of(copy.deepcopy(value), beyond=known) for value in DIFFERENT]


@pytest.mark.parametrize("value", [object(), np.ma.array([1], mask=True), np.array([None])])
def test_what_may_hide_state_has_no_digest(value):
    assert digest_of((1, value), beyond=None) is None
    assert digest_of((1, value), beyond=value) is not None
