"""The segmenter contract, the built-in segmenters, and adapters for users' own."""

from segtune.segmenters.contract import Segmenter, Stage, Stages, stages

__all__ = ["Segmenter", "Stage", "Stages", "stages"]
