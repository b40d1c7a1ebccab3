# Simulated range images of planes, cylinders, spheres, cones and tori. Needs no files.
_target_: segtune.datasets.simulated.sim_curved
scenes: 40
size: 512  # pixels a side; any size shows the same view
seed: 0    # of the scenes; the top-level seed deals them into pools
