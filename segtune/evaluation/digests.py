"""Recognising a stage's result that was seen before."""

import hashlib
from typing import Any

import numpy as np

_PLAIN = (bool, int, float, str, bytes, type(None))


def digest_of(value: Any, *, beyond: Any) -> bytes | None:
    """Equal only for equal values, with ``beyond`` taken as known.

    None for anything but arrays, numbers and text, alone or in tuples: it may have hidden state.

    >>> digest_of((np.arange(3), 1), beyond=None) == digest_of((np.arange(3), 1.0), beyond=None)
    False
    """
    digest = hashlib.sha256()
    pending = [value]
    while pending:
        value = pending.pop()
        if value is beyond:
            digest.update(b"known;")
        elif type(value) in _PLAIN:
            digest.update(f"{value!r};".encode())
        elif isinstance(value, tuple) and not hasattr(value, "__dict__"):
            digest.update(f"{type(value)}{len(value)};".encode())
            pending.extend(value)
        elif _is_plain_array(value):
            digest.update(f"{type(value)}{value.dtype.str}{value.shape};".encode())
            digest.update(np.ascontiguousarray(value).data)
        else:
            return None
    return digest.digest()


def _is_plain_array(value: Any) -> bool:
    is_numpy = type(value) is np.ndarray or isinstance(value, np.generic)
    return is_numpy and value.dtype.kind in "biufc"
