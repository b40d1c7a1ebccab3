# Regions of like colour or grey level (Felzenszwalb and Huttenlocher 2004), by scikit-image.
# Every pixel gets a region. Each image is first stretched to its own range of values.
name: felzenszwalb
function: segtune.segmenters.felzenszwalb:segment
input: image
parameters:
  # How readily regions merge. Higher gives fewer and larger ones.
  scale: {type: float, default: 300.0, low: 10.0, high: 2560.0, log: true}
  # Least pixels in a region; smaller ones join a neighbour.
  min_area: {type: int, default: 50, low: 8, high: 2048, log: true}
  # Standard deviation of the Gaussian that removes noise, in pixels.
  sigma: {type: float, default: 0.8, low: 0.0, high: 2.4}
