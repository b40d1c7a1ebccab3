"""Small pairs for the tests."""

import numpy as np

from segtune.formats import write_image
from segtune.matching.cases import Layout
from segtune.matching.contract import Matcher
from segtune.matching.filters import smooth
from segtune.matching.matchers import canny, gradients, ncc
from segtune.matching.pairs import stretched
from segtune.parameters import Parameter

SMALL = Layout(patch=24, window=56)
NCC = Matcher("ncc", ncc, (Parameter("sigma", "float", 0, 0, 2),))
BUILT_INS = [
    (ncc, {"sigma": 0.0}),
    (canny, {"sigma": 1.5, "quantile": 0.8}),
    (gradients, {"sigma": 0.6, "pooling": 0.8}),
]


def texture(seed, shape=(96, 96)):
    return stretched(smooth(np.random.default_rng(seed).random(shape, np.float32), 1.5))


def half_matchable(seed):
    """An 8-bit pair whose sensed image shows other ground in its lower half."""
    reference, sensed = texture(seed), texture(seed)
    sensed[48:] = texture(seed + 1000)[48:]
    return tuple(np.rint(1 + 254 * image).astype(np.uint8) for image in (reference, sensed))


def write_pairs(folder, pairs, suffix=".png"):
    for side, images in zip(
        ("reference", "sensed"), zip(*pairs.values(), strict=True), strict=True
    ):
        (folder / side).mkdir(parents=True, exist_ok=True)
        for name, image in zip(pairs, images, strict=True):
            write_image(folder / side / f"{name}{suffix}", image)
    return folder
