# Settings drawn at random, the same ones for every training set.
name: random
_target_: optuna.samplers.RandomSampler
trials: 100  # per training set and number of parameters; the first is the defaults
