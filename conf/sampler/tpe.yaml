name: tpe
_target_: optuna.samplers.TPESampler
trials: 100  # per study
