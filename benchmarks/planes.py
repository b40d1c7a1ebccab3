"""``planes`` against ``cv2.findPlanes`` on 640x480 Kinect frames, in CPU time on one thread.

It needs ``$SEGTUNE_DATA/mosd``. OpenCV runs at the setting that was most accurate on ABW, and only
its call is timed; ``planes`` runs all its stages at its defaults. ``--search`` finds that setting
anew, from ``$SEGTUNE_DATA/abw``.
"""

import argparse
import itertools
import os
import sys
import time
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from segtune.counts import Counts
from segtune.datasets.abw import abw
from segtune.datasets.folder import folder
from segtune.sample import Camera
from segtune.scoring import score
from segtune.segmenters import opencv_planes, planes

ROUNDS = 7
TARGET = 2.0
KINECT = Camera(525, 525, 319.5, 239.5)
GRID = {
    "tolerance": (1.0, 1.5, 2.0, 3.0, 5.0),
    "block_size": (4, 6, 8, 12, 16, 32),
    "min_area": (100, 200, 400, 800, 1600),
    "depth_noise": (0.0,),
}
MOST_ACCURATE = {"tolerance": 1.5, "block_size": 8, "min_area": 800, "depth_noise": 0.0}
"""The best of ``GRID`` by AUC, on 24 of the ABW test images."""


def search(root):
    samples = [item.load() for item in abw(root).items]
    clouds = [opencv_planes.centre(sample.frame.as_input("points")) for sample in samples]

    def auc(setting):
        found = (opencv_planes.find_planes(cloud, **setting) for cloud in clouds)
        scores = map(score, (sample.truth for sample in samples), found)
        return Counts.stack(each.counts for each in scores).sum().auc()

    settings = [
        dict(zip(GRID, values, strict=True)) for values in itertools.product(*GRID.values())
    ]
    best = max(settings, key=auc)
    print(f"The best of {len(settings)} settings has AUC {auc(best):.3f} on {len(samples)} images")
    return best


def opencv_call(points, setting):
    """The very call that the ``opencv_planes`` segmenter makes, with nothing round it."""
    with mock.patch.object(cv2, "findPlanes", wraps=cv2.findPlanes) as spy:
        opencv_planes.segment(points, **setting)
    return lambda: cv2.findPlanes(*spy.call_args.args, **spy.call_args.kwargs)


def milliseconds(call):
    start = time.process_time()
    call()
    return 1000 * (time.process_time() - start)


def best_times(points, setting):
    calls = opencv_call(points, setting), lambda: planes.segment(points)
    return np.min([[milliseconds(call) for call in calls] for _ in range(ROUNDS)], axis=0)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true")
    arguments = parser.parse_args()
    data = Path(os.environ.get("SEGTUNE_DATA", ""))
    if not (data / "mosd").is_dir():
        sys.exit("Set SEGTUNE_DATA to a folder that holds the Kinect clouds in mosd/.")

    cv2.setNumThreads(1)
    setting = search(data / "abw") if arguments.search else MOST_ACCURATE
    frames = [item.load().frame for item in folder(data / "mosd", camera=KINECT).items]
    times = np.array([best_times(frame.as_input("points"), setting) for frame in frames])

    print(f"{len(frames)} frames, best of {ROUNDS} rounds; OpenCV at {setting}")
    for name, column in zip(("cv2.findPlanes", "planes"), times.T, strict=True):
        print(f"  {name:15} {column.mean():5.1f} ms ({column.min():.1f} to {column.max():.1f})")
    ratio, least = times[:, 0].sum() / times[:, 1].sum(), (times[:, 0] / times[:, 1]).min()
    print(f"planes: {ratio:.2f}x as fast, {least:.2f}x on its worst frame (target {TARGET}x)")
    return int(ratio < TARGET)


if __name__ == "__main__":
    sys.exit(main())
