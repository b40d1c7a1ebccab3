"""Ray-cast range images with exact ground truth, as the ABW scanner would have seen them.

A scene is the same on every machine: only correctly rounded arithmetic goes into it, with no BLAS,
and only random streams that Python and NumPy promise to keep.
"""

from segtune.datasets.simulated.scenes import sim_curved, sim_planar

__all__ = ["sim_curved", "sim_planar"]
