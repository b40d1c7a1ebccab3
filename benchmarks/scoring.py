"""segtune.score, with its five classes, beside stardist's matching at the same ten thresholds."""

import sys
import tracemalloc
from time import process_time
from timeit import timeit

import numpy as np
from scipy.spatial import KDTree
from stardist.matching import matching

import segtune
from benchmarks.measure import at_least, best_seconds
from segtune.counts import THRESHOLDS

CASES = [(128, 5, 1), (512, 15, 5), (512, 500, 5), (2048, 15, 5), (2048, 20_000, 1)]


def cells(side, regions):
    """Voronoi cells, and the same cells with their centres moved a little."""
    rng = np.random.default_rng(regions)
    pixels = np.indices((side, side)).reshape(2, -1).T
    centres = rng.uniform(0, side, (regions, 2))
    moved = centres + rng.normal(0, 0.05 * side / regions**0.5, centres.shape)
    return [
        1 + KDTree(each).query(pixels)[1].reshape(side, side).astype(np.int32)
        for each in (centres, moved)
    ]


def cost(call, repeats):
    seconds = best_seconds(call, repeats)
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return seconds, f"{1000 * seconds:10.2f} ms {peak / 2**20:7.1f} MB"


def compare_at(side, regions, target):
    truth, found = cells(side, regions)
    print(f"{side}x{side}, {regions:,} regions")
    ours, shown = cost(lambda: segtune.score(truth, found), 5)
    print(f"  segtune.score     {shown}")
    if regions > 1000:  # Once is slow enough.
        theirs = timeit(
            lambda: matching(truth, found, thresh=THRESHOLDS), timer=process_time, number=1
        )
        shown = f"{1000 * theirs:10.2f} ms"
    else:
        theirs, shown = cost(lambda: matching(truth, found, thresh=THRESHOLDS), 5)
    print(f"  stardist.matching {shown}")
    return at_least("times faster", theirs / ours, target)


def main():
    met = [compare_at(*case) for case in CASES]
    return int(not all(met))


if __name__ == "__main__":
    sys.exit(main())
