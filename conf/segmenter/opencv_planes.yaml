# Planar regions by OpenCV's findPlanes, which finds at most 255 in an image.
# Distances are in millimetres. The defaults were picked by looking at ABW images.
name: opencv_planes
function: segtune.segmenters.opencv_planes:segment
input: points
parameters:
  # Largest distance of a point from its plane.
  tolerance: {type: float, default: 1.5, low: 0.5, high: 32.0, log: true}
  # Side of the blocks that planes grow from, in pixels.
  block_size: {type: int, default: 8, low: 4, high: 64, log: true}
  # Least pixels in a region.
  min_area: {type: int, default: 800, low: 50, high: 12800, log: true}
  # Further tolerance at a depth of one metre, growing with its square. OpenCV gives 7.5 for Kinect.
  depth_noise: {type: float, default: 0.0, low: 0.0, high: 8.0}
