# Optuna's tree-structured Parzen estimator.
name: tpe
_target_: optuna.samplers.TPESampler
trials: 100  # per training set and number of parameters; the first is the defaults
