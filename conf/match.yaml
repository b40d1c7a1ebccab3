# Evaluate scene matchers, and learn to predict when they fail.
defaults:
  - matcher: null  # default: all the built-in ones
  - _self_

pairs: null    # a folder that holds reference/ and sensed/; default: simulated pairs
against: null  # matchers to compare with it: a name, a .yaml file, a list [a,b], or all
tune: false    # tune each matcher on a third of the scenes, and report on the others
run: null      # a matching run's id, or last: apply its predictors to new pairs

patch: 80      # the side of a sensed patch, in pixels
window: 240    # the side of the reference window that is searched
tolerance: 3   # a match is right when it is nearer than this to the true place
band: null     # which band of a multi-band file, from 0; default: colour becomes grey
nodata: auto   # the value that marks gaps; auto: zero borders and -9999 or less; null: only NaN

seed: 0        # places the windows, and picks the tuning scenes
workers: null  # default: all cores
output: null   # a file for the HTML report, with its tables in a folder beside it
json: null     # a file for the result
tracking:
  uri: null
  artifacts: null
