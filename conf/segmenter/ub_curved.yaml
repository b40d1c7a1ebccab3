# Planes, quadrics and tori from scan-line edges (Jiang 2000), reimplemented from an outline.
# Distances are in noises: multiples of the depth noise, which is measured in each image.
# The defaults were picked by looking at sim_curved with dataset.seed=1 and at Kinect scenes.
name: ub_curved
function: segtune.segmenters.ub_curved:segment
input: points
parameters:
  # RMS distance from a plane or a quadric within which an area is taken for one surface.
  fit_tolerance: {type: float, default: 0.6, low: 0.4, high: 1.2}
  # A rougher area is cut in two if that divides its RMS distance by more than this.
  join_gain: {type: float, default: 1.3, low: 1.0, high: 1.8}
  # Least angle, in degrees, between neighbouring curves at a crease edge.
  crease_angle: {type: float, default: 35.0, low: 15.0, high: 55.0}
  # Least pixels in an area between edges.
  min_area: {type: int, default: 100, low: 25, high: 400, log: true}
  # A scan line is split where that saves more squared error than the square of this.
  split_tolerance: {type: float, default: 7.0, low: 3.5, high: 14.0, log: true}
  # Least gap between neighbouring curves at a jump edge.
  jump_height: {type: float, default: 12.0, low: 3.0, high: 48.0, log: true}
  # Largest distance of a leftover pixel from the surface that takes it.
  grow_tolerance: {type: float, default: 2.5, low: 1.0, high: 5.0}
