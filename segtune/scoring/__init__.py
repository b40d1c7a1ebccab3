"""Hoover's five outcomes at every threshold, from one overlap table."""

from segtune.scoring.score import Score, Truth, score

__all__ = ["Score", "Truth", "score"]
