# Tune a segmenter, choose how many parameters to train, and test it on unseen images.
defaults:
  - dataset: sim_planar
  - segmenter: ub
  - sampler: hill_climb
  - engine: local
  - _self_

seed: 0        # deals the images into pools and sets
workers: null  # processes; default: all cores
resume: null   # last, or a run's id
json: null     # a file for the result

protocol:
  sets: 10            # training, validation and test sets, each
  set_size: 6         # images in a set
  objective: correct  # or f1, which also pays for spurious regions
  order: given        # of the parameters; screened ranks them on the training images
  max_params: null    # the most that the rule may keep; default: the sampler's
  n_params: null      # train exactly this many, with no rule
  stop_early: true    # false trains every number up to the most, then applies the rule
  alpha: 0.05         # of the rule's sign test
  max_trials: 1000000 # a larger search is refused

tracking:
  uri: null          # a folder, database or server; else $MLFLOW_TRACKING_URI, else mlruns/
  artifacts: null    # where a database server's new experiments keep their files
  trial_runs: false  # also give each trial a run of its own (slow)
