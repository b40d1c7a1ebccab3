"""A structured-light scanner, with the geometry and the faults measured on the ABW images.

A projector to the camera's right throws upright stripes. A pixel's depth is where its ray meets
the stripe that it sees, so what the projector cannot reach is not measured.
"""

import math
from random import Random

import numpy as np
from numpy.typing import NDArray
from skimage.measure import label

from segtune.compiled import inline_kernel, kernel
from segtune.datasets.simulated.raycast import NO_FACE, Tables, cast, tabulate
from segtune.datasets.simulated.solids import Scene, Vector
from segtune.sample import Camera, Frame, Labels, Sample

_FULL_SIZE = 512
_FOCAL_LENGTH, _PIXEL_ASPECT = 1586.0, 1.4508
_NEAREST, _DEPTH_STEP = 771.0, 1.263  # mm: a byte v stands for the depth _NEAREST + v * _DEPTH_STEP

_PROJECTOR_X, _PROJECTOR_Z = 370.0, 290.0
_APERTURE = 6.0  # mm; it frays the edges of shadows
_SHADOW_MARGIN = 0.5  # mm; it keeps a surface from shading itself
# A stripe is known by its slope, dx/dz.
_LAST_STRIPE, _STRIPE_WIDTH = -0.795, 0.0017
_DEPTH_JITTER = 0.65  # mm, at most

_STRAY_REACH, _STRAY_SHARE, _STRAY_ERROR = 0.1, 0.5, 80.0  # of the image; of its pixels; mm
_SMALLEST_REGION = 60  # pixels at full size; slivers below it belong to no region


def scan(scene: Scene, size: int, random: Random) -> Sample:
    """The scene's range image, ``size`` pixels square, and its ground truth."""
    focal, centre = _FOCAL_LENGTH * size / _FULL_SIZE, (size - 1) / 2
    camera = Camera(focal, focal * _PIXEL_ASPECT, centre, centre)
    bits = np.random.PCG64(int(random.random() * 2**53)).random_raw((size, size, 1))
    stray_centre = random.uniform(0.4, 0.7) * size, random.uniform(0.3, 0.7) * size
    image, faces = _scan(
        tabulate(scene),
        (np.arange(size) - camera.cx) / camera.fx,
        (np.arange(size) - camera.cy) / camera.fy,
        bits.astype("<u8").view("<i2"),
        stray_centre,
    )
    depths = (_NEAREST + np.arange(256) * _DEPTH_STEP).astype(np.float32)
    depths[0] = np.nan
    return Sample(Frame(image, depths[image], camera), _regions(faces))


def _regions(faces: NDArray[np.uint8]) -> Labels:
    """As in ABW's ground truth, each connected piece of a face is a region."""
    pieces = label(faces, background=NO_FACE, connectivity=2)
    kept = np.bincount(pieces.ravel()) >= _SMALLEST_REGION * faces.size / _FULL_SIZE**2
    kept[0] = False
    regions: Labels = (np.cumsum(kept) * kept).astype(np.uint16)[pieces]
    return regions


@kernel
def _scan(
    tables: Tables,
    across: NDArray[np.float64],
    down: NDArray[np.float64],
    noise: NDArray[np.int16],
    stray_centre: tuple[float, float],
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Each pixel's byte and face. ``across`` and ``down`` are the slopes of the pixels' rays."""
    size = len(across)
    image = np.zeros((size, size), np.uint8)
    faces = np.zeros((size, size), np.uint8)
    for row in range(size):
        for column in range(size):
            blur, jitter = noise[row, column, 0] / 32768, noise[row, column, 1] / 32768
            towards, _ = _direction((across[column], down[row], 1.0))
            distance, face = cast(tables, (0.0, 0.0, 0.0), towards, np.inf)
            if face == NO_FACE:
                continue
            point = distance * towards[0], distance * towards[1], distance * towards[2]
            if _is_lit(tables, point, blur):
                depth = _triangulate(point, across[column]) + jitter * _DEPTH_JITTER
            elif _strays(row - stray_centre[0], column - stray_centre[1], size, blur):
                depth, face = point[2] + jitter * _STRAY_ERROR, NO_FACE
            else:
                continue
            byte = np.rint((depth - _NEAREST) / _DEPTH_STEP)
            if 1 <= byte <= 255:
                image[row, column], faces[row, column] = byte, face
    return image, faces


@inline_kernel
def _is_lit(tables: Tables, point: Vector, blur: float) -> bool:
    lamp = _PROJECTOR_X + blur * _APERTURE / 2, 0.0, _PROJECTOR_Z
    towards, distance = _direction((point[0] - lamp[0], point[1], point[2] - lamp[2]))
    if towards[0] < _LAST_STRIPE * towards[2]:
        return False
    return cast(tables, lamp, towards, distance - _SHADOW_MARGIN)[1] == NO_FACE


@inline_kernel
def _triangulate(point: Vector, ray_slope: float) -> float:
    """The depth at which the ray meets the middle of the point's stripe."""
    slope = (point[0] - _PROJECTOR_X) / (point[2] - _PROJECTOR_Z)
    stripe = float(np.rint(slope / _STRIPE_WIDTH)) * _STRIPE_WIDTH
    return (_PROJECTOR_X - stripe * _PROJECTOR_Z) / (ray_slope - stripe)


@inline_kernel
def _strays(rows_off: float, columns_off: float, size: int, chance: float) -> bool:
    """Whether reflected light gives this shadowed pixel a false depth, as it does in one patch."""
    off_centre = math.sqrt(rows_off * rows_off + columns_off * columns_off) / size
    return abs(chance) < _STRAY_SHARE * (1 - off_centre / _STRAY_REACH)


@inline_kernel
def _direction(vector: Vector) -> tuple[Vector, float]:
    x, y, z = vector
    length = math.sqrt(x * x + y * y + z * z)
    return (x / length, y / length, z / length), length
