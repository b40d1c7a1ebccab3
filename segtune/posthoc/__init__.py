"""Decisions drawn from finished runs' counts, never from the images."""

from segtune.posthoc.compare import (
    Standing,
    compare_records,
    compare_with_defaults,
    leaderboard,
    mismatch,
    pooled_auc,
)
from segtune.posthoc.comparison import Comparison
from segtune.posthoc.selection import Selection, Step, choose_n_params, select

__all__ = [
    "Comparison",
    "Selection",
    "Standing",
    "Step",
    "choose_n_params",
    "compare_records",
    "compare_with_defaults",
    "leaderboard",
    "mismatch",
    "pooled_auc",
    "select",
]
