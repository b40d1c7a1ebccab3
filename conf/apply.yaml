# Segment new images with a run's recommended setting.
defaults:
  - segmenter: null  # only if the run's own has moved
  - engine: local
  - _self_

run: last      # a run's id, its segmenter's name, or last
input: ???     # a folder, or one file
output: ???    # a folder for the label images
format: png    # their suffix; tif and npy hold any label
overwrite: false
workers: null  # processes; default: all cores
json: null     # a file for the result
dataset:       # how to read the images, where that differs from the run's dataset
  kind: null
  depth_scale: null
  camera: {fx: null, fy: null, cx: null, cy: null}
  channel: null
tracking:
  uri: null
