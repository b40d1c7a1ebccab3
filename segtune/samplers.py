"""Loads the top-level ``samplers/`` as ``segtune.samplers`` in a checkout.

A wheel holds that package here instead of this file.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from samplers import *  # noqa: F403
else:
    _spec = spec_from_file_location(__name__, Path(__file__).parents[1] / "samplers/__init__.py")
    sys.modules[__name__] = module_from_spec(_spec)
    _spec.loader.exec_module(sys.modules[__name__])
