# Score one setting, the defaults or a run's recommended one, on every image of a dataset.
defaults:
  - dataset: sim_planar
  - segmenter: ub
  - engine: local
  - _self_

run: null      # a run's id, its segmenter's name, or last; it also gives the dataset and segmenter
workers: null  # processes; default: all cores
json: null     # a file for the result
tracking:
  uri: null
