# Check the data and the segmenter, try each range's ends, and estimate the time of a run.
defaults:
  - config
  - _self_

output: preview.png  # input, truth and result at the defaults
