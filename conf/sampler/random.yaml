name: random
_target_: optuna.samplers.RandomSampler
trials: 100  # per study
