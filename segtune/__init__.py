"""Tune an image segmenter against ground truth, and compare segmenters soundly."""
