# Correlation of Canny edge maps: the CEE method of Yang, Chen and Zhang.
name: canny
function: segtune.matching.matchers:canny
parameters:
  # Smoothing before the edges are found, in pixels.
  sigma: {type: float, default: 1.5, low: 0.5, high: 2.5}
  # Canny's high threshold, as a quantile of the image's gradient. The low one is half of it.
  quantile: {type: float, default: 0.8, low: 0.5, high: 0.9}
