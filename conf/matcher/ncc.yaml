# Zero-mean normalised cross-correlation of the grey values.
name: ncc
function: segtune.matching.matchers:ncc
parameters:
  # Smoothing, in pixels. The classic method has none.
  sigma: {type: float, default: 0.0, low: 0.0, high: 2.0}
