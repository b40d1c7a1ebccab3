# The paper's search: a coarse grid, then 3^D points around the best, halving the step.
name: hill_climb
_target_: segtune.samplers.HillClimbSampler
max_params: 4   # unless protocol.max_params says otherwise
trials: null    # the most per training set
grid_points: 5
carry: 0.01     # the share of the grid's size that is refined
min_gain: 0.05  # stop after a refinement that gains less than this share
