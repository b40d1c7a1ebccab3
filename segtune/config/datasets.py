"""Datasets from their keys."""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeAlias

from numpy.typing import ArrayLike

from segtune.config.files import Reference, Tree, group_config
from segtune.config.validation import call_with, target_of
from segtune.datasets import Dataset
from segtune.datasets.abw import read_range_file
from segtune.datasets.arrays import from_arrays
from segtune.datasets.frames import CameraKeys, FrameReader, Kind, whole_camera
from segtune.datasets.units import POINTS, unit_problem
from segtune.errors import UserError
from segtune.formats import CLOUD_SUFFIXES
from segtune.sample import Frame, InputKind

DatasetLike: TypeAlias = Reference | Dataset | tuple[Iterable[ArrayLike], Iterable[ArrayLike]]
"""Also ``(images, truths)``."""


def load_dataset(reference: DatasetLike) -> tuple[Dataset, Tree | None]:
    """The dataset and, unless it came as an object, keys that load it again from anywhere."""
    if isinstance(reference, tuple | list) and len(reference) == 2:
        if any(isinstance(each, str | os.PathLike) for each in reference):
            raise UserError('dataset: a pair holds arrays. For folders: {"images": A, "labels": B}')
        return from_arrays(reference[0], reference[1]), None
    if isinstance(reference, Dataset):
        return reference, None
    keys = group_config("dataset", reference)
    arguments = {name: value for name, value in keys.items() if name != "_target_"}
    dataset: Dataset = call_with(target_of(keys, "dataset"), arguments, "dataset")
    for name in ("images", "labels", "root"):
        if keys.get(name) is not None:
            keys[name] = os.path.abspath(Path(str(keys[name])).expanduser())  # noqa: PTH100
    return dataset, keys


def reading_keys(frames: FrameReader) -> Tree:
    """What ``frame_reader`` needs of a dataset that came as an object, free of NumPy's types."""
    return dict(json.loads(json.dumps(asdict(frames), default=lambda number: number.item())))


def frame_reader(
    config: Tree, changes: Mapping[str, Any], kind: InputKind
) -> Callable[[Path], Frame]:
    """Reads new images as the run of this config did, but for the ``changes`` that are not None."""
    stored = config["dataset"] or config.get("frames", {})
    keys = {name: stored.get(name) for name in ("kind", "depth_scale", "camera", "channel")}
    for name, value in changes.items():
        given = value.values() if isinstance(value, Mapping) else [value]
        if any(each is not None for each in given):
            keys[name] = value
    frames: FrameReader = call_with(_frame_reader, keys, "dataset")
    is_told = changes.get("depth_scale") or changes.get("kind") == "image"
    sizes = {} if is_told else config["sizes"]
    # The scale of the run's depth maps says nothing of a cloud's.
    clouds = replace(frames, depth_scale=None) if sizes and POINTS not in sizes else frames

    def read(path: Path) -> Frame:
        suffix = path.suffix.lower()
        if suffix == ".range" and keys["kind"] is None:  # ABW's, unless a key says otherwise
            frame = read_range_file(path)
        else:
            frame = (clouds if suffix in CLOUD_SUFFIXES else frames).read(path)
        if problem := frame.problem_with(kind) or unit_problem(frame, kind, sizes):
            raise UserError(f"{path}: {problem}")
        return frame

    return read


def _frame_reader(
    kind: Kind | None, depth_scale: float | None, camera: CameraKeys | None, channel: int | None
) -> FrameReader:
    return FrameReader(kind or "image", depth_scale, whole_camera(camera), channel)
