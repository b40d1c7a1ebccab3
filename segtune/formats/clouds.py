"""Point clouds in PCL's PCD format, laid out as images."""

from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError
from segtune.formats.stored import check_size, opened
from segtune.sample import Camera

CLOUD_SUFFIXES = frozenset({".pcd"})

_MAX_SHARE_OUT_OF_VIEW = 0.1
_MAX_VIEW_GROWTH = 1.25  # A principal point is never quite in the middle of the sensor.


class Cloud(NamedTuple):
    points: NDArray[np.float32]
    """``(H, W, 3)`` in the file's unit, NaN where nothing was measured."""
    colours: NDArray[np.uint8] | None
    labels: NDArray[Any] | None
    """The ``label`` field, 0 where nothing was measured."""


def read_cloud(
    path: Path, *, camera: Camera | None = None, shape: tuple[int, int] | None = None
) -> Cloud:
    """Read a PCD file.

    An unorganised cloud is projected through ``camera``, into an image of ``shape`` if that is
    known. Where points share a pixel, the nearest is kept.
    """
    with opened(Path(path)) as file:
        records = _records(file)
        fields = records.dtype.names or ()
        if not {"x", "y", "z"} <= set(fields):
            raise UserError(f"it needs the fields x, y and z, and has {', '.join(fields)}.")
        if len(records) == 1:
            records = _project(records[0], camera, shape)
    points = np.stack([records[axis] for axis in "xyz"], axis=-1).astype(np.float32)
    measured = is_measured(records["x"], records["y"], records["z"])
    points[~measured] = np.nan
    packed = next((records[name] for name in ("rgb", "rgba") if name in fields), None)
    return Cloud(
        points,
        colours=None if packed is None or packed.itemsize != 4 else _unpack_colours(packed),
        labels=np.where(measured, records["label"], 0) if "label" in fields else None,
    )


def is_measured(x: NDArray[Any], y: NDArray[Any], z: NDArray[Any]) -> NDArray[np.bool_]:
    measured: NDArray[np.bool_] = np.isfinite(x) & np.isfinite(y) & np.isfinite(z) & (z != 0)
    return measured


def _records(file: BinaryIO) -> NDArray[np.void]:
    from pypcd4 import MetaData, PointCloud

    lines: list[bytes] = []
    while not (line := file.readline(65536)).startswith(b"DATA"):
        if not line or len(lines) > 1000:
            raise ValueError("no PCD header")
        if not line.startswith(b"VERSION"):  # pypcd4 refuses older ones, which read the same.
            lines.append(line)
    header = MetaData.parse_header([text.decode("latin-1").strip() for text in (*lines, line)])
    check_size((header.height, header.width))
    if header.points != header.height * header.width:
        raise ValueError("POINTS is not WIDTH times HEIGHT")
    if header.data == "ascii":  # pypcd4 takes only single spaces, and no trailing one.
        records = np.loadtxt(file, header.build_dtype(), ndmin=1)
    else:
        clean = BytesIO(header.compose_header().encode() + file.read())
        records = PointCloud.from_fileobj(clean).pc_data
    organised = min(header.height, header.width) > 1
    return records.reshape((header.height, header.width) if organised else (1, header.points))


def _project(
    records: NDArray[np.void], camera: Camera | None, shape: tuple[int, int] | None
) -> NDArray[np.void]:
    if camera is None:
        raise UserError(
            "it is an unorganised cloud, which needs a camera to become an image. "
            "Set dataset.camera.fx, .fy, .cx and .cy."
        )
    records = records[is_measured(records["x"], records["y"], records["z"])]
    records = records[np.argsort(records["z"], kind="stable")]
    depth = records["z"].astype(np.float64)
    pixels = np.rint(
        [records["y"] / depth * camera.fy + camera.cy, records["x"] / depth * camera.fx + camera.cx]
    ).T
    size = np.array(shape or (round(2 * camera.cy + 1), round(2 * camera.cx + 1)))
    limit = size if shape else size * _MAX_VIEW_GROWTH
    in_view = (depth > 0) & ((pixels >= 0) & (pixels < limit)).all(axis=1)
    if (lost := np.count_nonzero(~in_view)) > _MAX_SHARE_OUT_OF_VIEW * len(records):
        raise UserError(
            f"{lost:,} of its {len(records):,} points fall outside the camera's view. "
            "Check dataset.camera, and that the cloud is in the camera's frame, z forward."
        )
    rows, columns = pixels[in_view].astype(np.int64).T
    height = max(int(size[0]), int(rows.max(initial=0)) + 1)
    width = max(int(size[1]), int(columns.max(initial=0)) + 1)
    check_size((height, width))
    places, nearest = np.unique(rows * width + columns, return_index=True)
    image = np.zeros(height * width, records.dtype)
    image[places] = records[in_view][nearest]
    return image.reshape(height, width)


def _unpack_colours(packed: NDArray[Any]) -> NDArray[np.uint8]:
    """PCL packs the bytes B, G, R and A into one number, which is often typed as a float."""
    return np.ascontiguousarray(packed)[..., None].view(np.uint8)[..., 2::-1].copy()
