name: cmaes
_target_: optuna.samplers.CmaEsSampler
trials: 100  # per study
