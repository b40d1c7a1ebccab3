"""Tune an image segmenter against ground truth, and compare segmenters soundly.

Each name is imported on first use, so that workers and ``--help`` start quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from segtune.api.apply import apply as apply
    from segtune.api.check import check as check
    from segtune.api.evaluate import evaluate as evaluate
    from segtune.api.match import match as match
    from segtune.api.match import predict_matches as predict_matches
    from segtune.api.posthoc import compare as compare
    from segtune.api.posthoc import select as select
    from segtune.api.tune import tune as tune
    from segtune.datasets.arrays import from_arrays as from_arrays
    from segtune.errors import UserError as UserError
    from segtune.parameters import Parameter as Parameter
    from segtune.sample import Camera as Camera
    from segtune.scoring import score as score
    from segtune.segmenters import Segmenter as Segmenter
    from segtune.segmenters import stages as stages

_HOMES = {
    "apply": "api.apply",
    "check": "api.check",
    "evaluate": "api.evaluate",
    "match": "api.match",
    "predict_matches": "api.match",
    "compare": "api.posthoc",
    "select": "api.posthoc",
    "tune": "api.tune",
    "from_arrays": "datasets.arrays",
    "UserError": "errors",
    "Parameter": "parameters",
    "Camera": "sample",
    "score": "scoring",
    "Segmenter": "segmenters",
    "stages": "segmenters",
}
__all__ = sorted(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'segtune' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"segtune.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
