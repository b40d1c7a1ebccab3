# Every combination. 9 points is the resolution of hill climbing's first refinement.
name: grid
_target_: segtune.samplers.GridSampler
max_params: 3
points: 9
trials: null  # the most per training set; the grid is coarsened to fit
