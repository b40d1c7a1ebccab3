# Planar regions by pixel-wise growing (Hoover's USF segmenter), reimplemented from an outline.
# Distances are in millimetres.
name: yar
function: segtune.segmenters.yar:segment
input: points
parameters:
  # Largest angle between a pixel's normal and its region's, in degrees.
  angle: {type: float, default: 20.0, low: 10.0, high: 50.0}
  # Largest distance of a pixel from its region's plane.
  plane_distance: {type: float, default: 2.0, low: 1.0, high: 5.0}
  # Largest distance of a pixel from the neighbour through which it joins.
  point_distance: {type: float, default: 10.0, low: 2.0, high: 18.0}
  # Side of the windows that give the normals, in pixels.
  window: {type: int, default: 17, low: 9, high: 25}
  # Least pixels in a region.
  min_area: {type: int, default: 250, low: 50, high: 450}
