"""The built-in matchers against plain loops over ``cv2.matchTemplate``, in CPU time on one core.

It takes the real SAR pairs from ``$SEGTUNE_DATA`` if they are there, else the simulated ones.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from segtune.config.match import load_matcher, matcher_config
from segtune.matching.cases import Layout, cut_cases
from segtune.matching.filters import gradient, oriented_gradients, smooth
from segtune.matching.matchers import gradients, ncc
from segtune.matching.pairs import folder_pairs
from segtune.matching.simulated import simulated_pairs

ROUNDS = 5
SETTING = load_matcher(matcher_config("gradients")).defaults


def match_template(window, patch):
    return cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED)


def nine_channel_loop(window, patch, sigma, pooling):
    """Oriented gradients as they are usually written."""

    def channels(image):
        across, down = gradient(image, sigma)
        along = [
            smooth(np.abs(cv2.addWeighted(across, np.cos(angle), down, np.sin(angle), 0)), pooling)
            for angle in np.arange(9) * np.pi / 9
        ]
        strength = np.sqrt(sum(channel * channel for channel in along))
        scale = 1 / (strength + 0.01 * strength.mean() + 1e-6)
        return [channel * scale for channel in along]

    return sum(map(match_template, channels(window), channels(patch)))


def three_channel_loop(window, patch, sigma, pooling):
    """segtune's own channels, to show how much of the gain is the correlation's."""
    channels = (oriented_gradients(image, sigma, pooling) for image in (window, patch))
    return sum(map(match_template, *channels))


MATCHERS = {
    "matchTemplate loop": match_template,
    "ncc": partial(ncc, sigma=0.0),
    "nine-channel loop": partial(nine_channel_loop, **SETTING),
    "three-channel loop": partial(three_channel_loop, **SETTING),
    "gradients": partial(gradients, **SETTING),
}
TARGETS = [
    ("ncc", "matchTemplate loop", 1),
    ("gradients", "nine-channel loop", 2),
    ("gradients", "three-channel loop", None),
]


def measure(match, cases):
    """CPU milliseconds a case, and the share of right matches."""
    start = time.process_time()
    found = [cv2.minMaxLoc(match(case.window, case.patch))[3][::-1] for case in cases]
    milliseconds = 1000 * (time.process_time() - start) / len(cases)
    offsets = np.hypot(*np.subtract(found, [case.site.truth for case in cases]).T)
    return milliseconds, np.mean(offsets < Layout().tolerance)


def main():
    cv2.setNumThreads(1)
    folder = Path(os.environ.get("SEGTUNE_DATA", "")) / "pairs" / "sar"
    pairs = folder_pairs(folder) if folder.is_dir() else simulated_pairs()
    cases = list(cut_cases(pairs, Layout()))
    rounds = [
        {name: measure(match, cases) for name, match in MATCHERS.items()} for _ in range(ROUNDS)
    ]
    best = {name: min(each[name] for each in rounds) for name in MATCHERS}

    print(f"{len(cases)} cases of {pairs.title}, best of {ROUNDS} rounds")
    for name, (milliseconds, right) in best.items():
        print(f"  {name:20} {milliseconds:5.2f} ms a case, right in {right:.1%}")
    missed = False
    for ours, plain, target in TARGETS:
        ratio = best[plain][0] / best[ours][0]
        print(f"{ours}: {ratio:.2f}x the {plain}" + (f" (target {target}x)" if target else ""))
        missed |= ratio < (target or 0)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
