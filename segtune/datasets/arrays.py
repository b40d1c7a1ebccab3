"""A dataset from arrays in memory, for scripts and notebooks."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from numpy.typing import ArrayLike

from segtune.datasets.contract import Dataset, Item
from segtune.datasets.frames import CameraKeys, FrameReader, Kind, whole_camera
from segtune.datasets.truths import TruthRules
from segtune.errors import UserError
from segtune.formats import as_image, as_labels, blaming
from segtune.sample import Camera, Sample


def from_arrays(
    images: Iterable[ArrayLike],
    truths: Iterable[ArrayLike],
    *,
    name: str = "arrays",
    names: Iterable[str] | None = None,
    kind: Kind = "image",
    depth_scale: float | None = None,
    camera: Camera | CameraKeys | None = None,
    channel: int | None = None,
    ignore: Iterable[int] = (),
    background: int = 0,
    split: bool | None = None,
    groups: Iterable[object] | None = None,
) -> Dataset:
    """Images and their label images, understood as ``dataset=folder`` understands files.

    ``names`` and ``groups`` have one entry per image. The arrays are not copied.

    >>> dataset = from_arrays([[[9, 0, 9]]], [[[1, 0, 1]]])
    >>> dataset.items[0].load().truth.tolist()
    [[1, 0, 2]]
    """
    images, truths = list(images), list(truths)
    count = len(images)
    if not count:
        raise UserError("images is empty. Give a list of arrays.")
    numbers = [str(number).zfill(len(str(count - 1))) for number in range(count)]
    item_names = numbers if names is None else [str(each) for each in names]
    item_groups = [None] * count if groups is None else [str(each) for each in groups]
    for role, values in (("truths", truths), ("names", item_names), ("groups", item_groups)):
        if len(values) != count:
            raise UserError(f"there are {count} images but {len(values)} {role}. Give one each.")
    if repeated := [each for each, times in Counter(item_names).items() if times > 1]:
        raise UserError(f"names must differ, and these repeat: {', '.join(repeated)}.")
    frames = FrameReader(kind, depth_scale, whole_camera(camera), channel)
    if kind != "image":
        frames.required_scale()
    readers = (partial(as_labels, truth) for truth in truths)
    rules = TruthRules.of(dict(zip(item_names, readers, strict=True)), ignore, background, split)
    items = tuple(
        Item(item_name, partial(_load, item_name, image, truth, frames, rules), group)
        for item_name, image, truth, group in zip(
            item_names, images, truths, item_groups, strict=True
        )
    )
    return Dataset(name, items, notes=rules.notes, frames=frames)


def _load(
    name: str, image: ArrayLike, truth: ArrayLike, frames: FrameReader, rules: TruthRules
) -> Sample:
    with blaming(f"image {name}"):
        frame = frames.of_image(as_image(image, channel=frames.channel))
    with blaming(f"truth {name}"):
        return rules.sample(frame, as_labels(truth), "its image")
