"""Where a cloud was seen from. Clouds are often saved in a room's frame, not the camera's."""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.segmenters.geometry import Points

Floats: TypeAlias = NDArray[np.float64]

_PROBES = 1000
_FEWEST_PROBES = 12
_LENS_ERROR = 0.02  # of the image's size: what distortion may add to a pinhole's error
_FARTHEST = 20.0  # cloud radii; it stands in for a parallel projection


class View(NamedTuple):
    points: Points
    """In the frame of a camera that looks along z."""
    pitch: tuple[float, float]
    """The step in ``X / Z`` and in ``Y / Z`` from one pixel to the next."""


class _Pinhole(NamedTuple):
    error: float
    """In pixels."""
    pitch: tuple[float, float]


def camera_view(points: Points) -> View:
    """The cloud as it is, unless another viewpoint explains its grid of pixels far better."""
    probes, pixels = _probe(points)
    if len(probes) < _FEWEST_PROBES:
        return View(points, (0.0, 0.0))
    given = _fit_pinhole(probes, pixels)
    if given.error > _LENS_ERROR * pixels.std():
        centre, axes = _resect(probes, pixels)
        found = _fit_pinhole((probes - centre) @ axes, pixels)
        if found.error < given.error / 2:
            with np.errstate(invalid="ignore", over="ignore"):
                moved = ((points - centre) @ axes).astype(np.float32)
            moved[~points.any(axis=2)] = np.nan  # Some drivers write the origin for no return.
            return View(moved, found.pitch)
    return View(points, given.pitch)


def _probe(points: Points) -> tuple[Floats, Floats]:
    """Measured points spread over the image, and their rows and columns about the mean."""
    step = int((points[..., 0].size / _PROBES) ** 0.5) + 1
    while True:
        grid = points[::step, ::step]
        measured = np.isfinite(grid).all(axis=2) & grid.any(axis=2)
        if step == 1 or np.count_nonzero(measured) >= _PROBES / 10:
            break
        step //= 2
    pixels = np.argwhere(measured) * float(step)
    return grid[measured].astype(np.float64), pixels - pixels.sum(axis=0) / max(len(pixels), 1)


def _fit_pinhole(probes: Floats, pixels: Floats) -> _Pinhole:
    """How nearly the rays from the origin are linear in the rows and columns."""
    ahead = probes[:, 2] > 0
    if ahead.mean() < 0.99:
        return _Pinhole(np.inf, (0.0, 0.0))
    rays = probes[ahead, :2] / probes[ahead, 2:]
    design = np.column_stack([pixels[ahead], np.ones(len(rays))])
    weights = np.linalg.lstsq(design, rays)[0]
    pitch = np.hypot(weights[0], weights[1])
    error = (design @ weights - rays).std() / pitch.min() if pitch.all() else np.inf
    return _Pinhole(float(error), (float(pitch[0]), float(pitch[1])))


def _resect(probes: Floats, pixels: Floats) -> tuple[Floats, Floats]:
    """The camera's centre and its axes (as columns), by the direct linear transform."""
    middle = probes.mean(axis=0)
    radius = np.linalg.norm(probes - middle, axis=1).max() or 1.0
    cloud, (rows, columns) = (probes - middle) / radius, pixels.T / np.abs(pixels).max()
    # Solve row * (1 + depth . p) = down . p + down_0, and the same for columns.
    affine, blank = np.column_stack([cloud, np.ones(len(cloud))]), np.zeros((len(cloud), 4))
    design = np.block(
        [[affine, blank, -rows[:, None] * cloud], [blank, affine, -columns[:, None] * cloud]]
    )
    solution = np.linalg.lstsq(design, np.concatenate([rows, columns]), rcond=1e-4)[0]
    image, depth = solution[:8].reshape(2, 4), solution[8:]

    axes = np.linalg.svd(image[:, :3])[2].T  # The last changes neither row nor column.
    if depth @ axes[:, 2] < 0:
        axes = -axes
    on_axis = np.linalg.lstsq(image[:, :3], -image[:, 3])[0]
    distance = (1 + depth @ on_axis) / max(depth @ axes[:, 2], 1 / _FARTHEST)
    return middle + radius * (on_axis - distance * axes[:, 2]), axes
