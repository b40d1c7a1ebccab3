"""Writing images and labels, exactly or not at all."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError
from segtune.formats.stored import FIRST_SEGCOMP_REGION, SEGCOMP_LABEL_SUFFIXES, blaming
from segtune.sample import Labels

_SUN_MAGIC = 0x59A66A95


class _Format(NamedTuple):
    write: Callable[[Path, NDArray[Any]], None]
    dtypes: tuple[str, ...] = ()
    """Narrowest first; empty if it takes any."""
    channels: tuple[int, ...] = ()
    """Empty if it takes any number."""


def write_image(path: Path, array: NDArray[Any]) -> None:
    """Write ``(H, W)`` or ``(H, W, channels)`` values in the format of the path's suffix.

    The type changes only if the format lacks it and has another that holds every value.
    A PCD file takes ``(H, W, 3)`` points, in whatever unit they have.
    """
    path = Path(path)
    suffix = path.suffix.lower()
    with blaming(path):
        if suffix not in _FORMATS:
            raise UserError(f"cannot write that format. Use one of {' '.join(sorted(_FORMATS))}")
        write, dtypes, channels = _FORMATS[suffix]
        count = np.atleast_3d(array).shape[2]
        if channels and count not in channels:
            raise UserError(
                f"a {suffix} file holds {' or '.join(map(str, channels))} channel(s), "
                f"not {count}. Use .tif or .npy."
            )
        if dtypes and array.dtype.name not in dtypes:
            array = _cast_exactly(array, dtypes, suffix)
        try:
            write(path, array.reshape(array.shape[:2]) if count == 1 else array)
        except OSError as error:
            raise UserError(f"cannot write it: {error.strerror or error}.") from error


def write_labels(path: Path, labels: Labels) -> None:
    """Write a label image with its ids unchanged, in the narrowest type that holds them.

    SegComp's regions start at 10, so for ``.ms-seg`` and ``.gt-seg`` lower ids are shifted up.
    """
    if Path(path).suffix.lower() in SEGCOMP_LABEL_SUFFIXES and labels.any():
        labels = labels.astype(np.int64)
        shift = max(0, FIRST_SEGCOMP_REGION - int(labels[labels != 0].min()))
        labels = np.where(labels != 0, labels + shift, 0)
    low, high = int(labels.min()), int(labels.max())
    for dtype in (np.uint8, np.uint16, np.int32):
        if np.iinfo(dtype).min <= low and high <= np.iinfo(dtype).max:
            labels = labels.astype(dtype)
            break
    write_image(path, labels)


def holds_nan(suffix: str) -> bool:
    dtypes = _FORMATS[suffix].dtypes
    return not dtypes or "float32" in dtypes


def _cast_exactly(array: NDArray[Any], dtypes: tuple[str, ...], suffix: str) -> NDArray[Any]:
    for dtype in dtypes:
        with np.errstate(invalid="ignore", over="ignore"):
            cast = array.astype(dtype)
        if np.array_equal(cast, array, equal_nan=True):
            return cast
    raise UserError(
        f"a {suffix} file holds {' or '.join(dtypes)}, which would change these {array.dtype} "
        f"values ({np.fmin.reduce(array, axis=None)} to {np.fmax.reduce(array, axis=None)}). "
        "Use .tif or .npy."
    )


def _opencv(path: Path, array: NDArray[Any]) -> None:
    import cv2

    encoded, data = cv2.imencode(path.suffix, array if array.ndim == 2 else array[..., ::-1])
    if not encoded:
        raise OSError("the encoder refused it")
    path.write_bytes(data.tobytes())


def _sun_raster(path: Path, array: NDArray[Any]) -> None:
    """Pillow cannot write these, and OpenCV pads odd rows with whatever follows in memory."""
    height, width = array.shape
    rows = np.pad(array, ((0, 0), (0, width % 2)))
    header = np.array([_SUN_MAGIC, width, height, 8, rows.size, 1, 0, 0], dtype=">u4")
    path.write_bytes(header.tobytes() + rows.tobytes())


def _tiff(path: Path, array: NDArray[Any]) -> None:
    import tifffile

    photometric = "rgb" if array.shape[2:] == (3,) else "minisblack"
    planes = "contig" if array.ndim == 3 else None
    tifffile.imwrite(path, array, photometric=photometric, planarconfig=planes)


def _npy(path: Path, array: NDArray[Any]) -> None:
    with path.open("wb") as file:
        np.save(file, np.ascontiguousarray(array))


def _pcd(path: Path, points: NDArray[Any]) -> None:
    from pypcd4 import Encoding, PointCloud

    cloud = PointCloud.from_xyz_points(points.reshape(-1, 3))
    cloud.metadata.height, cloud.metadata.width = points.shape[:2]
    cloud.save(path, Encoding.BINARY)


_FORMATS = {
    ".png": _Format(_opencv, ("uint8", "uint16"), (1, 3)),
    ".pgm": _Format(_opencv, ("uint8", "uint16"), (1,)),
    ".ppm": _Format(_opencv, ("uint8", "uint16"), (3,)),
    ".bmp": _Format(_opencv, ("uint8",), (1, 3)),
    ".pfm": _Format(_opencv, ("float32",), (1, 3)),
    ".pcd": _Format(_pcd, ("float32",), (3,)),
    ".npy": _Format(_npy),
    **dict.fromkeys((".tif", ".tiff"), _Format(_tiff)),
    **dict.fromkeys(
        (".ras", ".sun", ".sr", ".range", *SEGCOMP_LABEL_SUFFIXES),
        _Format(_sun_raster, ("uint8",), (1,)),
    ),
}
WRITABLE_SUFFIXES = frozenset(_FORMATS)
