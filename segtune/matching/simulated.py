"""Simulated pairs: fields, water, roads and buildings, seen optically and by a speckled radar."""

from functools import cache, partial

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt

from segtune.matching.contract import Image
from segtune.matching.filters import smooth
from segtune.matching.pairs import Pairs, Scene, stretched

_SCENES, _SIZE = 10, 400
# Each cover's optical brightness and radar backscatter. Roads are bright in one, dark in the other.
_WATER, _ROAD, _BUILDING = 0, 1, 2
_COVERS = np.array([(0.1, 0.05), (0.8, 0.1), (0.7, 2.0)])


def simulated_pairs() -> Pairs:
    """The same ten scenes every time, from open country to town."""
    scenes = (Scene(f"sim_{index:02}", partial(_render, index)) for index in range(_SCENES))
    return Pairs("sim_pairs", tuple(scenes), simulated=True)


@cache
def _render(index: int) -> tuple[Image, Image]:
    random = np.random.default_rng(index)
    fields = round(np.geomspace(40, 500, _SCENES)[index])
    land = _land(random, fields)
    optical, crop = random.uniform(0.2, 0.7, (2, fields))
    # A field's backscatter is only loosely tied to its colour.
    looks = np.vstack([_COVERS, np.column_stack([optical, 0.4 * optical + 0.6 * crop])])
    brightness, backscatter = np.moveaxis(looks[land], 2, 0).astype(np.float32)

    haze, sensor_noise = 0.04 * _noise(random, 25), 0.015 * _noise(random, 0)
    reference = smooth(brightness, 0.7) + haze + sensor_noise
    looks_averaged = random.uniform(4, 12)
    speckle = random.gamma(looks_averaged, 1 / looks_averaged, land.shape).astype(np.float32)
    sensed = np.sqrt(smooth(backscatter, 0.7) * np.exp(0.2 * _noise(random, 25)) * speckle)
    return stretched(reference), stretched(sensed)


def _land(random: Generator, fields: int) -> NDArray[np.int32]:
    """Each pixel's cover. Fields are the cells round random points, numbered after the covers."""
    points = np.zeros((_SIZE, _SIZE), np.int32)
    points[tuple(random.integers(_SIZE, size=(2, fields)))] = len(_COVERS) + np.arange(fields)
    nearest = distance_transform_edt(points == 0, return_distances=False, return_indices=True)
    land: NDArray[np.int32] = points[tuple(nearest)]
    for _ in range(1 + fields // 100):
        start, end = random.integers(_SIZE, size=(2, 2)).tolist()
        cv2.line(land, start, end, _ROAD, thickness=2)
    towns = random.integers(_SIZE, size=(2, 2))
    for town in towns[random.integers(2, size=fields // 4)]:
        centre, size = random.normal(town, 30).tolist(), random.uniform(3, 9, 2).tolist()
        street_angle = float(town[0])  # Any angle, so long as a town's buildings share it.
        outline = cv2.boxPoints((centre, size, street_angle))
        cv2.fillConvexPoly(land, outline.astype(np.int32), _BUILDING)
    land[_noise(random, 30) > 1.2] = _WATER
    return land


def _noise(random: Generator, sigma: float) -> Image:
    """Smooth noise of mean 0 and deviation 1."""
    noise = smooth(random.standard_normal((_SIZE, _SIZE), np.float32), sigma)
    standardised: Image = (noise - noise.mean()) / noise.std()
    return standardised
