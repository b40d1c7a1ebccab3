"""The ABW structured-light range images of Hoover et al. (IEEE PAMI 18(7), 1996)."""

import logging
import os
from functools import partial
from pathlib import Path

import numpy as np

from segtune.datasets.contract import Dataset, Item
from segtune.datasets.pairing import files_in
from segtune.errors import UserError, refuse_if_any
from segtune.formats import read_image, read_labels
from segtune.sample import Camera, Frame, Sample

_SOURCE = (
    "https://raw.githubusercontent.com/jzrita/DPD-Project/"
    "6c0dd14ae6b201f1626a72d0b6c12a2c149f1a42/DPD_test_images/ABW-TEST-IMAGES"
)
_CHECKSUMS = Path(__file__).with_name("abw.sha256")
_RANGE, _TRUTH = ".range", ".gt-seg"
_MEND = (
    f"Set dataset.root to a folder of abw.*{_RANGE} and abw.*{_TRUTH} files, "
    "or use the simulated scenes with dataset=sim_planar."
)

_SHAPE = (512, 512)
_CENTRE = 255.0
_PIXEL_ASPECT = 1.4508
# The scanner was calibrated twice: offset (mm), steps per mm, focal length (pixels).
_USUAL_CALIBRATION = (771.016866, 0.791686, 1586.072821)
_CALIBRATIONS = {
    f"abw.test.{number}": (785.410786, 0.773545, 1610.981722)
    for number in (0, 19, 21, 25, 27, 28, 29)
}


def abw(root: Path | None = None) -> Dataset:
    """Whichever images are in ``root``, else in ``$SEGTUNE_DATA/abw``, else the 30 test images.

    The last are downloaded once, to the user's cache.
    """
    folder = _default_folder() if root is None else Path(root).expanduser()
    files = files_in(folder, (_RANGE, _TRUTH)) if folder.is_dir() else []
    if not files:
        raise UserError(f"there are no ABW images in {folder}. {_MEND}")
    by_name: dict[str, dict[str, Path]] = {}
    problems = []
    for path in files:
        kept = by_name.setdefault(path.stem.lower(), {}).setdefault(path.suffix.lower(), path)
        if kept != path:
            problems.append(f"{path}: it has the same name as {kept}. Keep one.")
    problems += [
        f"{path}: its partner {name}{partner} is missing. Add that, or remove this file."
        for name, paths in by_name.items()
        for partner in {_RANGE, _TRUTH} - set(paths)
        for path in paths.values()
    ]
    refuse_if_any(problems)
    items = (
        Item(name, partial(_load, paths[_RANGE], paths[_TRUTH]))
        for name, paths in sorted(by_name.items())
    )
    return Dataset("abw", tuple(items))


def read_range_file(path: Path) -> Frame:
    steps = read_image(path)
    if steps.shape != _SHAPE or steps.dtype != np.uint8:
        raise UserError(
            f"{path}: an ABW range image has shape {_SHAPE} and 8 bits, and this is "
            f"{steps.shape} {steps.dtype}. For other images, use dataset=folder."
        )
    offset, scale, focal = _CALIBRATIONS.get(path.stem.lower(), _USUAL_CALIBRATION)
    depths = (np.arange(256) / scale + offset).astype(np.float32)
    depths[0] = np.nan
    return Frame(steps, depths[steps], Camera(focal, _PIXEL_ASPECT * focal, _CENTRE, _CENTRE))


def _load(range_file: Path, truth_file: Path) -> Sample:
    frame, truth = read_range_file(range_file), read_labels(truth_file)
    if truth.shape != frame.shape:
        raise UserError(
            f"{truth_file}: its size, {truth.shape}, differs from that of {range_file.name}, "
            f"{frame.shape}. Copy it again."
        )
    return Sample(frame, truth)


def _default_folder() -> Path:
    if (data := os.environ.get("SEGTUNE_DATA")) and (folder := Path(data, "abw")).is_dir():
        return folder
    return _download()


def _download() -> Path:
    """Fetch each file that the cache lacks or holds damaged."""
    import pooch
    from rich.console import Console
    from rich.progress import track

    cache = Path(pooch.os_cache("segtune"), "abw")
    source = os.environ.get("SEGTUNE_ABW_URL", _SOURCE).rstrip("/")
    pooch.get_logger().setLevel(logging.WARNING)  # The bar stands for its line per file.
    name = "the images"
    try:
        wanted = [
            (name, checksum)
            for checksum, name in map(str.split, _CHECKSUMS.read_text().splitlines())
            if not (cache / name).exists() or pooch.file_hash(cache / name) != checksum
        ]
        bar = track(wanted, "Downloading ABW", console=Console(stderr=True), disable=not wanted)
        for name, checksum in bar:
            pooch.retrieve(f"{source}/{name}", checksum, name, cache)
    except (OSError, ValueError) as error:
        cause = "wrong checksum" if "hash" in str(error) else type(error).__name__
        raise UserError(
            f"could not download {name} from {source} to {cache} ({cause}). {_MEND}"
        ) from error
    return cache
