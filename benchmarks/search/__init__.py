"""Test AUC against segmenter calls, by sampler. It times nothing, so it may share a machine."""
