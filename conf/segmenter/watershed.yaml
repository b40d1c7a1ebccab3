# Blobs such as nuclei, bright on dark or dark on bright, parted by scikit-image's watershed.
# A radius is the typical blob's, measured on each image. The defaults were picked by looking at
# 30 images of the 2018 Data Science Bowl.
name: watershed
function: segtune.segmenters.watershed:segment
input: gray
parameters:
  # Where a blob ends, as a share of its height above the background. Lower gives larger blobs.
  edge_level: {type: float, default: 0.35, low: 0.15, high: 0.55}
  # Least distance between two blobs' centres, in radii. Lower parts more.
  spacing: {type: float, default: 0.5, low: 0.2, high: 1.4}
  # Least height of a blob, as a share of the image's Otsu threshold.
  faintest: {type: float, default: 0.5, low: 0.1, high: 1.3}
  # Anything that reaches further than this from its middle, in radii, is background.
  background: {type: float, default: 3.0, low: 1.0, high: 16.0, log: true}
  # Standard deviation of the Gaussian that removes noise, in pixels.
  smoothing: {type: float, default: 1.0, low: 0.25, high: 4.0, log: true}
  # Least pixels in a region.
  min_area: {type: int, default: 12, low: 3, high: 768, log: true}
  # The blobs' shade. auto takes them to cover less than half of each image.
  polarity: {type: choice, default: auto, choices: [dark, auto, bright]}
