"""Decisions drawn from finished runs' counts, never from the images."""

from segtune.posthoc.selection import Selection, Step, choose_n_params, select

__all__ = ["Selection", "Step", "choose_n_params", "select"]
