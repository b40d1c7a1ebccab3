"""What segtune asks of a matcher.

A matcher is a function ``match(window, patch, **parameters)``. Both images are float32 grey
values in 0..1, never NaN. It returns the match surface: a score, higher for better, at every
place where the patch fits inside the window.

    def match(window, patch):
        return -cv2.matchTemplate(window, patch, cv2.TM_SQDIFF)

A matcher that has no surface returns the ``(row, column)`` of the patch's top left corner in the
window instead, or None when it finds nothing. The same arguments must give the same result.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.parameters import Parameter, Setting, defaults_of
from segtune.segmenters.sources import source_digest

Image: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Matcher:
    name: str
    function: Callable[..., Any]
    parameters: tuple[Parameter, ...] = ()
    """Most important first."""

    @property
    def defaults(self) -> Setting:
        return defaults_of(self.parameters)

    @property
    def source(self) -> str:
        """A digest of a user's code, whose predictors hold only while it stays the same."""
        return "" if self.is_built_in else source_digest(self.function)

    @property
    def is_built_in(self) -> bool:
        return getattr(self.function, "__module__", None) == "segtune.matching.matchers"
