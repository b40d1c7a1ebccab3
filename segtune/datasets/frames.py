"""From a user's pixels to frames: channels, depth scale and camera."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from math import isfinite
from pathlib import Path
from typing import Any, Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError, suggestion
from segtune.formats import (
    CLOUD_SUFFIXES,
    Cloud,
    as_image,
    blaming,
    is_measured,
    read_cloud,
    read_image,
    without_copies,
)
from segtune.sample import Camera, Frame

Kind: TypeAlias = Literal["image", "depth", "points"]
CameraKeys: TypeAlias = Mapping[str, float | None]

_MILLIMETRES_PER_METRE = 1000.0


@dataclass(frozen=True)
class FrameReader:
    """How one dataset's images are to be understood. PCD files are points, whatever ``kind``."""

    kind: Kind
    depth_scale: float | None
    camera: Camera | None
    channel: int | None

    def __post_init__(self) -> None:
        if self.kind not in (kinds := get_args(Kind)):
            raise UserError(f"dataset.kind cannot be {self.kind}. {suggestion(self.kind, kinds)}")
        if self.depth_scale is not None and not 0 < self.depth_scale < np.inf:
            raise UserError(
                f"dataset.depth_scale must be a positive number, not {self.depth_scale}."
            )

    def required_scale(self) -> float:
        if self.depth_scale is None:
            raise UserError(
                f"dataset.kind={self.kind} needs dataset.depth_scale, the millimetres per stored "
                "unit: 1 for millimetres, 1000 for metres, 0.2 for TUM RGB-D."
            )
        return self.depth_scale

    def read(self, path: Path, shape: tuple[int, int] | None = None) -> Frame:
        """The frame in a file. ``shape`` is the image that an unorganised cloud came from."""
        if path.suffix.lower() in CLOUD_SUFFIXES:
            cloud = read_cloud(path, camera=self.camera, shape=shape)
            with blaming(path):
                return self._of_cloud(cloud)
        image = read_image(path, channel=self.channel)
        with blaming(path):
            return self.of_image(image)

    def of_image(self, image: NDArray[Any]) -> Frame:
        if self.kind == "image":
            return Frame(image)
        if self.kind == "points":
            if image.shape[2:] != (3,):
                raise UserError(f"points need the shape (H, W, 3), and this has {image.shape}.")
            return self._of_points(image, None, self.required_scale())
        image = without_copies(image)
        if image.ndim == 3:
            raise UserError(
                f"a depth map has one channel, and this has {image.shape[2]} that differ. Use the "
                "raw depth, not a coloured picture of it, or pick one with dataset.channel."
            )
        depth = _scaled(image, self.required_scale())
        depth[~((depth > 0) & (depth < np.inf))] = np.nan
        return Frame(image, depth, self.camera)

    def _of_cloud(self, cloud: Cloud) -> Frame:
        colours = None if cloud.colours is None else as_image(cloud.colours, channel=self.channel)
        return self._of_points(cloud.points, colours, self.depth_scale or _MILLIMETRES_PER_METRE)

    def _of_points(self, stored: NDArray[Any], colours: NDArray[Any] | None, scale: float) -> Frame:
        points = _scaled(stored, scale)
        measured = is_measured(*np.moveaxis(points, 2, 0))
        points[~measured] = np.nan
        image = np.where(measured, stored[..., 2], 0) if colours is None else colours
        return Frame(image, points[..., 2].copy(), self.camera, points)


def whole_camera(camera: Camera | CameraKeys | None) -> Camera | None:
    """The camera, or ``None`` if no value of it is given. Part of one is an error."""
    values = asdict(camera) if isinstance(camera, Camera) else camera or {}
    given = {key: value for key, value in values.items() if value is not None}
    if not given:
        return None
    keys = [field.name for field in fields(Camera)]
    for key, value in given.items():
        if key not in keys:
            raise UserError(f"dataset.camera has no key {key}. {suggestion(key, keys)}")
        if not isfinite(value) or (key in ("fx", "fy") and value == 0):
            raise UserError(f"dataset.camera.{key} cannot be {value}. Give it in pixels.")
    if missing := [f"dataset.camera.{key}" for key in keys if key not in given]:
        raise UserError(f"the camera is only partly given. Also set {', '.join(missing)}.")
    return Camera(**given)


def _scaled(values: NDArray[Any], scale: float) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):  # Some sensors mark a miss with the largest float.
        return (values.astype(np.float64) * scale).astype(np.float32)
