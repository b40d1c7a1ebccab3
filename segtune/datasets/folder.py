"""A user's own images and labels, paired by name."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from segtune.datasets.contract import Dataset, Item
from segtune.datasets.frames import CameraKeys, FrameReader, Kind, whole_camera
from segtune.datasets.pairing import (
    POOL_FOLDERS,
    Pair,
    files_in,
    name_of,
    pair_with_labels,
    subject_of,
)
from segtune.datasets.readers import annotation_notes, reading_threads
from segtune.datasets.truths import TruthRules
from segtune.errors import UserError, refuse_if_any
from segtune.formats import CLOUD_SUFFIXES, blaming, read_labels
from segtune.record import POOLS, Pool
from segtune.sample import Camera, Labels, Sample


def folder(
    images: Path,
    labels: Path | None = None,
    name: str | None = None,
    kind: Kind = "image",
    depth_scale: float | None = None,
    camera: Camera | CameraKeys | None = None,
    channel: int | None = None,
    ignore: tuple[int, ...] = (),
    background: int = 0,
    split: bool | None = None,
    group: str | None = None,
    annotation: int | str | None = None,
) -> Dataset:
    """The images under ``images``, each with the file of its name under ``labels``.

    Point clouds with a label field need no ``labels``. The keys are described in
    ``conf/dataset/folder.yaml``.
    """
    images = Path(images).expanduser()
    frames = FrameReader(kind, depth_scale, whole_camera(camera), channel)
    pairs, problems = _pairs(images, None if labels is None else Path(labels).expanduser())
    if kind != "image" and not all(_is_cloud(pair.first) for pair in pairs):
        frames.required_scale()
    read = partial(read_labels, annotation=annotation, camera=frames.camera)
    readers = {pair.name: partial(read, pair.second) for pair in pairs}
    rules = TruthRules.of(readers, ignore, background, split, "dataset.")
    pools, pool_notes = _pools(pairs)
    items = tuple(
        Item(pair.name, partial(_load, pair, frames, read, rules), _group(pair.name, group), pool)
        for pair, pool in zip(pairs, pools, strict=True)
    )
    problems += _placement_problems(pairs, items, group)
    if problems:  # Name the files that are bad inside too, so that one round mends them all.
        with reading_threads() as threads:
            refuse_if_any([*problems, *filter(None, threads.map(_problem_loading, items))])
    notes = (
        *rules.notes,
        *annotation_notes([pair.second for pair in pairs], annotation),
        *pool_notes,
    )
    return Dataset(name or subject_of(images), items, notes=notes, frames=frames)


def _is_cloud(path: Path) -> bool:
    return path.suffix.lower() in CLOUD_SUFFIXES


def _pairs(images: Path, labels: Path | None) -> tuple[list[Pair], list[str]]:
    with blaming("dataset.images"):
        files = files_in(images)
    clouds = [Pair(name_of(path, images), path, path) for path in files if _is_cloud(path)]
    if labels is None and not clouds:
        raise UserError(
            f"dataset.labels is not set, and {images} holds no PCD clouds that could carry their "
            "own. Set it to the folder of label images."
        )
    if labels is None or (labels.resolve() == images.resolve() and 0 < len(clouds) == len(files)):
        return clouds, []
    return pair_with_labels(images, labels)


def _load(
    pair: Pair, frames: FrameReader, read: Callable[[Path], Labels], rules: TruthRules
) -> Sample:
    try:
        labels = read(pair.second)
    except UserError as error:
        try:
            frames.read(pair.first)
        except UserError as also:
            if pair.first != pair.second:
                raise UserError(f"{also}\n  {error}") from error
        raise
    frame = frames.read(pair.first, (labels.shape[0], labels.shape[1]))
    with blaming(pair.second):
        return rules.sample(frame, labels, pair.first)


def _problem_loading(item: Item) -> str | None:
    try:
        item.load()
    except UserError as error:
        return str(error)
    return None


def _pools(pairs: Sequence[Pair]) -> tuple[list[Pool | None], tuple[str, ...]]:
    """Each pair's pool if subfolders name all three, and a note if they name any."""
    pools = [_pool(pair.name) for pair in pairs]
    missing = [pool for pool in POOLS if pool not in pools]
    if not missing:
        return pools, ("The subfolders name the train, validation and test pools.",)
    note = (
        f"No subfolder names a {' or '.join(missing)} pool, so all the images were dealt into "
        "new pools. To keep your own split, make train, val and test subfolders."
    )
    return [None] * len(pairs), (note,) if any(pools) else ()


def _pool(name: str) -> Pool | None:
    folders = name.casefold().split("/")[:-1]
    return next((POOL_FOLDERS[part] for part in folders if part in POOL_FOLDERS), None)


def _group(name: str, pattern: str | None) -> str | None:
    if pattern is None:
        return None
    try:
        match = re.search(pattern, name if "/" in pattern else name.rpartition("/")[2])
    except re.error as error:
        raise UserError(
            f"dataset.group is not a regular expression ({error}): {pattern}. "
            "For names like slide1_tile2, use ^[^_]+"
        ) from error
    if not match:
        return None
    return "/".join(match.groups("")) if match.re.groups else match[0]


def _placement_problems(
    pairs: Sequence[Pair], items: Sequence[Item], pattern: str | None
) -> list[str]:
    problems = []
    has_pools = any(item.pool for item in items)
    first_of_group: dict[str, Item] = {}
    for pair, item in zip(pairs, items, strict=True):
        if has_pools and not item.pool:
            problems.append(
                f"{pair.first}: it is outside the train, val and test folders. Move it into one."
            )
        elif pattern is not None and not item.group:
            problems.append(
                f"{pair.first}: dataset.group, {pattern}, matches nothing in its name (less the "
                "suffix). Change the pattern or the name."
            )
        elif (
            item.group and (first := first_of_group.setdefault(item.group, item)).pool != item.pool
        ):
            problems.append(
                f"{pair.first}: its group, {item.group}, also has {first.name} in the "
                f"{first.pool} pool, which leaks. Keep each group in one folder."
            )
    return problems
