"""An image as segmenters receive it, and its ground truth."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError

InputKind: TypeAlias = Literal["image", "gray", "depth", "points"]
Labels: TypeAlias = NDArray[np.integer[Any]]
"""One region id per pixel; 0 is no region."""

_LUMA = np.array([0.2125, 0.7154, 0.0721], dtype=np.float32)  # Rec. 709, as in scikit-image


@dataclass(frozen=True)
class Camera:
    """A pinhole camera, in pixels."""

    fx: float
    fy: float
    cx: float
    cy: float

    def back_project(self, depth: NDArray[np.float32]) -> NDArray[np.float32]:
        """The ``(H, W, 3)`` points that a depth map sees."""
        rows, columns = depth.shape
        points = np.empty((rows, columns, 3), dtype=np.float32)
        points[..., 0] = depth * ((np.arange(columns) - self.cx) / self.fx)
        points[..., 1] = depth * ((np.arange(rows) - self.cy) / self.fy)[:, None]
        points[..., 2] = depth
        return points


@dataclass(frozen=True, eq=False)
class Frame:
    """One input image. Lengths are millimetres, NaN where nothing was measured."""

    image: NDArray[Any]
    """As stored, less any alpha: ``(H, W)`` or ``(H, W, channels)``."""
    depth: NDArray[np.float32] | None = None
    camera: Camera | None = None
    points: NDArray[np.float32] | None = None
    """For a point cloud; otherwise they follow from the depth and the camera."""

    @property
    def shape(self) -> tuple[int, int]:
        return self.image.shape[0], self.image.shape[1]

    def problem_with(self, kind: InputKind) -> str | None:
        """Why this frame cannot feed a segmenter whose input is ``kind``, if it cannot."""
        if kind == "gray" and self.image.shape[2:] not in ((), (1,), (3,)):
            return (
                f"the segmenter takes a grey image, and this has {self.image.shape[2]} channels. "
                "Pick one with dataset.channel."
            )
        if kind == "gray" and self.image.dtype.kind == "i" and self.image.dtype.itemsize > 2:
            return (
                f"the segmenter takes a grey image, and scaling {self.image.dtype} to 0..1 by its "
                "range would leave one flat grey. Convert it to uint8, uint16 or float."
            )
        if kind in ("depth", "points") and self.depth is None:
            return (
                f"the segmenter takes {kind}, and this is not a depth map. If it is one, set "
                "dataset.kind=depth and dataset.depth_scale (millimetres per stored unit)."
            )
        if kind == "points" and self.points is None and self.camera is None:
            return "the segmenter takes points, which need dataset.camera.fx, .fy, .cx and .cy."
        return None

    def as_input(self, kind: InputKind) -> NDArray[Any]:
        """The array that a segmenter whose input is ``kind`` receives."""
        if problem := self.problem_with(kind):
            raise UserError(problem)
        if kind == "image":
            return self.image
        if kind == "gray":
            return self._gray()
        assert self.depth is not None
        if kind == "depth":
            return self.depth
        if self.points is not None:
            return self.points
        assert self.camera is not None
        return self.camera.back_project(self.depth)

    def _gray(self) -> NDArray[np.float32]:
        gray = self.image.astype(np.float32, order="C")
        if np.issubdtype(self.image.dtype, np.integer):
            limits = np.iinfo(self.image.dtype)
            gray = (gray - np.float32(limits.min)) / np.float32(limits.max - limits.min)
        if gray.shape[2:] == (3,):
            gray = (gray * _LUMA).sum(axis=2, dtype=np.float32)
        return gray.reshape(self.shape)


@dataclass(frozen=True, eq=False)
class Sample:
    """A frame with its ground truth."""

    frame: Frame
    truth: Labels
    ignore: tuple[int, ...] = ()
    """Truth labels that mean "not annotated"."""


def is_any(labels: Labels, values: Iterable[int]) -> NDArray[np.bool_]:
    found = np.zeros(labels.shape, dtype=np.bool_)
    for value in values:
        found |= labels == value
    return found


def in_region(labels: Labels, ignore: Iterable[int]) -> NDArray[np.bool_]:
    inside: NDArray[np.bool_] = (labels != 0) & ~is_any(labels, ignore)
    return inside
