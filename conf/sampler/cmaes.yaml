# Optuna's CMA-ES, an evolution strategy for smooth problems and large budgets.
name: cmaes
_target_: optuna.samplers.CmaEsSampler
trials: 100  # per training set and number of parameters; the first is the defaults
