# Planar regions by segtune's own method. Its tolerances follow the noise that it measures in each
# image, so the defaults serve for any range camera. Curved surfaces mostly get no region.
# The defaults were picked on 16 of the ABW images and by looking at Kinect frames.
name: planes
function: segtune.segmenters.planes:segment
input: points
parameters:
  # Multiplies the measured noise, and so every tolerance.
  noise_scale: {type: float, default: 1.0, low: 0.5, high: 2.0, log: true}
  # What a region must explain per pixel of its border, in standard deviations of the noise.
  # Higher values drop more thin and ragged regions.
  border_cost: {type: float, default: 6.0, low: 2.0, high: 10.0}
  # Neighbours that meet with no step at a smaller angle than this, in degrees, are one plane.
  merge_angle: {type: float, default: 12.0, low: 2.0, high: 22.0}
  # Least pixels in a region.
  min_area: {type: int, default: 40, low: 10, high: 160, log: true}
