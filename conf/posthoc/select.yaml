# Apply the parameter-count rule again to a logged run.
run: last      # a run's id, its segmenter's name, or last
dataset: null  # the dataset's name, to narrow that down
alpha: null    # default: the run's own
json: null     # a file for the result
tracking:
  uri: null
