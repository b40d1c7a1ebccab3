# Planar regions by scan-line grouping (Jiang and Bunke 1994), reimplemented from an outline.
# Distances are in millimetres. The defaults are the values that Min, Powell and Bowyer (2004) give
# as set by hand for ABW, except seed_gap (3 there), which was picked by looking at ABW images.
name: ub
function: segtune.segmenters.ub:segment
input: points
parameters:
  # Largest distance of a point from its segment's line.
  split_tolerance: {type: float, default: 1.25, low: 0.5, high: 2.5}
  # Largest distance of a segment's ends from the region's plane.
  grow_tolerance: {type: float, default: 2.25, low: 1.0, high: 5.0}
  # Least pixels in a seed segment.
  seed_length: {type: int, default: 4, low: 2, high: 18}
  # Least overlap of seed segments, as a share of each.
  seed_overlap: {type: float, default: 0.1, low: 0.05, high: 0.85}
  # Largest step between neighbouring points of a seed segment.
  seed_gap: {type: float, default: 6.0, low: 2.0, high: 10.0}
  # What grow_tolerance gains per 10,000 pixels of region.
  grow_slack: {type: float, default: 0.1, low: 0.0, high: 0.4}
  # Least pixels in a region.
  min_area: {type: int, default: 100, low: 20, high: 420}
