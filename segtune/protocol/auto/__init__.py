"""``sampler=auto``: every parameter at once, from few segmenter calls."""

from segtune.protocol.auto.study import AutoStudy

__all__ = ["AutoStudy"]
