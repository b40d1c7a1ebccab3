# Correlation of unsigned oriented gradients, normalised per pixel. It works across sensors.
name: gradients
function: segtune.matching.matchers:gradients
parameters:
  # Smoothing before the gradients are taken, in pixels. Strong speckle wants more.
  sigma: {type: float, default: 0.5, low: 0.0, high: 2.0}
  # Smoothing of each channel, in pixels. More forgives more distortion, and blunts the peak.
  pooling: {type: float, default: 0.8, low: 0.4, high: 2.0}
