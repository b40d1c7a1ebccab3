"""Scenes, each seen twice: a reference image and a sensed one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from segtune.datasets.pairing import pair_files
from segtune.errors import UserError
from segtune.formats import read_image, without_copies
from segtune.matching.contract import Image
from segtune.record import dataset_title
from segtune.sample import Frame

NoData: TypeAlias = float | Literal["auto"] | None

_SENTINEL, _HUGE = -9999, 1e30  # GIS tools mark gaps with the first, or with a number type's limit.
_LEAST_BORDER = 64  # Pixels. Fewer zeros than this at the edge are only dark ground.


@dataclass(frozen=True)
class Scene:
    name: str
    load: Callable[[], tuple[Image, Image]]
    """The reference and the sensed image, each stretched to 0..1, NaN where there is no data."""


@dataclass(frozen=True)
class Pairs:
    name: str
    scenes: tuple[Scene, ...]
    simulated: bool = False

    @property
    def title(self) -> str:
        return dataset_title(self.name, self.simulated)


def folder_pairs(folder: Path, *, band: int | None = None, nodata: NoData = "auto") -> Pairs:
    """The files of ``folder/reference`` and ``folder/sensed``, paired by name."""
    if not folder.is_dir():
        raise UserError(
            f"pairs: there is no folder {folder}. Give one that holds reference/ and sensed/."
        )
    if not all((folder / side).is_dir() for side in ("reference", "sensed")):
        inner = sorted(path.parent for path in folder.glob("*/reference"))
        mend = (
            f"Did you mean {' or '.join(map(str, inner))}?" if inner else "Move the images there."
        )
        raise UserError(f"pairs: {folder} must hold the folders reference/ and sensed/. {mend}")
    scenes = (
        Scene(name, partial(_read_both, reference, sensed, band, nodata))
        for name, reference, sensed in pair_files(folder / "reference", folder / "sensed")
    )
    return Pairs(folder.resolve().name, tuple(scenes))


def stretched(image: Image) -> Image:
    """Scaled to 0..1 by its own range, so that bit depth and units make no difference."""
    low, high = np.fmin.reduce(image, axis=None), np.fmax.reduce(image, axis=None)
    result: Image = (image - low) / (high - low or np.float32(1))
    return result


def _read_both(
    reference: Path, sensed: Path, band: int | None, nodata: NoData
) -> tuple[Image, Image]:
    return _read(reference, band, nodata), _read(sensed, band, nodata)


def _read(path: Path, band: int | None, nodata: NoData) -> Image:
    pixels = np.atleast_3d(without_copies(read_image(path)))
    bands = pixels.shape[2]
    if bands > 1 and band is not None and band < bands:
        pixels = pixels[..., band : band + 1]
    elif bands > 1 and (band is not None or bands != 3):
        raise UserError(f"{path}: it has {bands} bands. Pick one, from band=0 to band={bands - 1}.")
    missing = _missing(pixels, nodata)
    gray = Frame(np.where(missing[..., None], 0, pixels).astype(np.float32)).as_input("gray")
    gray[missing] = np.nan
    return stretched(gray)


def _missing(pixels: NDArray[Any], nodata: NoData) -> NDArray[np.bool_]:
    missing: NDArray[np.bool_] = ~(np.abs(pixels) < np.float32(_HUGE)).all(axis=2)
    if nodata == "auto":
        lowest = np.fmin.reduce(pixels[~missing], axis=None, initial=0)
        if lowest <= _SENTINEL:
            missing |= (pixels == lowest).all(axis=2)
        missing |= _borders(np.count_nonzero(pixels, axis=2) == 0)
        # In 8 bits the largest value is as likely a cloud or a bright roof.
        if pixels.dtype.kind in "iu" and pixels.dtype.itemsize > 1:
            missing |= _borders((pixels == np.iinfo(pixels.dtype).max).all(axis=2))
    elif nodata is not None:
        missing |= (pixels == nodata).all(axis=2)
    return missing


def _borders(is_fill: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The large filled areas that touch the image's edge, as warping and cropping leave them."""
    areas = np.asarray(cv2.connectedComponents(is_fill.view(np.uint8), connectivity=4)[1], np.intp)
    sizes = np.bincount(areas.ravel())
    is_border = np.zeros(len(sizes), bool)
    is_border[areas[[0, -1]]] = is_border[areas[:, [0, -1]]] = True
    borders: NDArray[np.bool_] = (is_border & (sizes >= _LEAST_BORDER))[areas] & is_fill
    return borders
