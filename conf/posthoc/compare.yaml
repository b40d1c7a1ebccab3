# Say which of two logged runs is better.
baseline: ???    # a run's id, or a segmenter's name for its latest finished run
challenger: ???
dataset: null    # the dataset's name, to narrow that down
alpha: 0.05
t_test: false    # also give the paired t test
json: null       # a file for the result
tracking:
  uri: null
