"""Simulated scenes with known answers for the planar segmenters, and how to run them."""

from pathlib import Path

import numpy as np
import yaml

CONF = Path(__file__).parents[2] / "conf" / "segmenter"
FOCAL = 1000


def parameters_of(name):
    return yaml.safe_load((CONF / f"{name}.yaml").read_text())["parameters"]


def defaults(name, **changes):
    return {key: spec["default"] for key, spec in parameters_of(name).items()} | changes


def rays(shape):
    rows, columns = np.indices(shape)
    x, y = (columns - shape[1] / 2 + 0.5) / FOCAL, (rows - shape[0] / 2 + 0.5) / FOCAL
    return np.dstack([x, y, np.ones(shape)])


def seen(depth, noise=0.0, seed=0):
    """The points of a depth map. At a depth of 1000, pixels are 1 mm apart."""
    depth = depth + np.random.default_rng(seed).normal(0, noise, depth.shape)
    return (rays(depth.shape) * depth[..., None]).astype(np.float32)


def plane_depth(shape, slope_x=0.0, slope_y=0.0, depth=1000.0):
    """Of the plane ``z = depth + slope_x * x + slope_y * y``."""
    return depth / (rays(shape) @ [-slope_x, -slope_y, 1])


def pyramid(shape=(120, 140), noise=0.0, seed=0):
    """Four faces and the wall that they stand on, which meet in creases: points and truth."""
    slopes = [(1, 0.1), (-1, -0.1), (-0.1, 1), (0.1, -1)]
    faces = np.stack([plane_depth(shape, *slope, depth=955) for slope in slopes])
    wall = plane_depth(shape)
    truth = np.where(faces.max(axis=0) < wall, faces.argmax(axis=0) + 2, 1)
    return seen(np.minimum(faces.max(axis=0), wall), noise, seed), truth


def tile(side, height):
    """A square, ``height`` in front of a wall and parallel to it: points and truth."""
    truth = np.ones((90, 100), int)
    truth[30 : 30 + side, 35 : 35 + side] = 2
    return seen(np.where(truth == 2, 1000.0 - height, 1000.0)), truth


def count_regions(labels):
    return len(np.unique(labels[labels > 0]))
