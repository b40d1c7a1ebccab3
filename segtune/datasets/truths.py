"""From a user's labels to ground truth: binary masks, ignored labels and unmeasured pixels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from typing import Literal, TypeAlias

import numpy as np

from segtune.datasets.masks import background_notes, class_notes, is_smoothed_mask
from segtune.datasets.readers import reading_threads
from segtune.errors import UserError
from segtune.sample import Frame, Labels, Sample, in_region, is_any

_LEAST_READ = 20
_INSPECTED = 3

Readers: TypeAlias = Mapping[str, Callable[[], Labels]]
"""What reads each label image, by its name."""


@dataclass(frozen=True)
class TruthRules:
    """How one dataset's labels are to be understood."""

    ignore: tuple[int, ...]
    """In the truth that ``regions`` gives."""
    background: int = 0
    """The stored label that means no region. It trades places with 0."""
    split: bool = False
    """Whether each piece of a label is a region."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(
        cls,
        readers: Readers,
        ignore: Iterable[int],
        background: int,
        split: bool | None,
        section: str = "",
    ) -> "TruthRules":
        """Unless ``split`` is given, only binary masks are split. Keys lie under ``section``."""
        traded = {0: background, background: 0}
        ignore = tuple(traded.get(label, label) for label in ignore)
        readers = {name: partial(_read_traded, read, background) for name, read in readers.items()}
        if split is not None:
            return cls(ignore, background, split)
        split, notes = _are_binary(readers, ignore, section)
        first = _first_readable(readers.values())
        doubts = () if background else background_notes(first, ignore, section)
        if not split and not doubts:
            doubts = class_notes(first, ignore, section)
        return cls(ignore, background, split, (*notes, *doubts))

    def regions(self, labels: Labels) -> Labels:
        labels = _traded(labels, self.background)
        # Tools use -1 both for background and for "not annotated"; it is rarely a region.
        if labels.min() == -1 and -1 not in (*self.ignore, self.background):
            raise UserError(
                "it holds the label -1, whose meaning is unclear. If those pixels are not "
                "annotated, list -1 in ignore; if they are no region, set background to -1."
            )
        if 255 not in self.ignore and is_smoothed_mask(labels):
            raise UserError(
                "it looks like a mask with smoothed edges, where each shade would count as a "
                "region. Threshold it or, if they are regions, save it in 16 bits."
            )
        return self._split(labels) if self.split else labels

    def sample(self, frame: Frame, labels: Labels, image_name: object) -> Sample:
        check_same_size(labels.shape, frame.shape, image_name)
        truth = self.regions(labels)
        if frame.depth is not None:  # After splitting, so that a shadow cuts no object in two.
            truth = np.where(np.isnan(frame.depth) & ~is_any(truth, self.ignore), 0, truth)
        return Sample(frame, truth, self.ignore)

    def _split(self, mask: Labels) -> Labels:
        from skimage.measure import label

        ignored = is_any(mask, self.ignore)
        pieces: Labels
        pieces, count = label(np.where(ignored, 0, mask), connectivity=1, return_num=True)
        if not self.ignore:
            return pieces.astype(np.int32)
        free_ids = np.setdiff1d(np.arange(1, count + len(self.ignore) + 1), self.ignore)
        pieces = np.append(0, free_ids)[pieces]
        pieces[ignored] = mask[ignored]
        return pieces


def check_same_size(shape: tuple[int, ...], other: tuple[int, ...], other_name: object) -> None:
    if shape == other:
        return
    mend = (
        "One is turned or transposed; a photo is read upright, as its EXIF tag says."
        if shape == other[::-1]
        else "Give both the same size."
    )
    raise UserError(
        f"its size, {shape[1]}x{shape[0]}, differs from that of {other_name}, "
        f"{other[1]}x{other[0]}. {mend}"
    )


def _traded(labels: Labels, background: int) -> Labels:
    if not background:
        return labels
    wide = labels.astype(np.result_type(labels, np.min_scalar_type(background)))
    return np.where(wide == background, 0, np.where(wide == 0, background, wide))


def _read_traded(read: Callable[[], Labels], background: int) -> Labels:
    return _traded(read(), background)


def _first_readable(readers: Iterable[Callable[[], Labels]]) -> list[Labels]:
    masks = []
    for read in islice(readers, _INSPECTED):
        with suppress(UserError):
            masks.append(read())
    return masks


def _are_binary(
    readers: Readers, ignore: tuple[int, ...], section: str
) -> tuple[bool, tuple[str, ...]]:
    """With notes. It reads until it is plain that they are not all binary masks."""
    seen: defaultdict[str, list[str]] = defaultdict(list)
    with reading_threads() as threads:
        kinds = threads.map(partial(_census, ignore=ignore), readers.values())
        for count, (name, kind) in enumerate(zip(readers, kinds, strict=True), 1):
            seen[kind].append(name)
            if seen["several"] and count >= _LEAST_READ:
                threads.shutdown(cancel_futures=True)
                break
    if odd := seen["several"]:
        note = (
            f"Most of the true labels look like binary masks, but those of {', '.join(odd)} "
            f"hold several values, so none was split into its pieces. {section}split=true does so."
        )
        return False, (note,) if len(seen["one"]) > len(odd) else ()
    if seen["only ignored"] and not seen["one"]:
        raise UserError(
            f"ignore={list(ignore)} leaves the labels with no region at all. "
            "If that value marks the objects, as in a mask of 0 and 255, do not ignore it."
        )
    if not seen["one"]:
        return False, ()
    return True, ("The true labels are binary masks, so each was split into 4-connected regions.",)


def _census(
    read: Callable[[], Labels], ignore: tuple[int, ...]
) -> Literal["none", "only ignored", "one", "several"]:
    """Which values a label image holds besides 0."""
    try:
        labels = read()
    except UserError:
        return "none"  # Loading reports it, together with every other bad file.
    inside = in_region(labels, ignore)
    first = inside.argmax()
    if not inside.flat[first]:
        return "only ignored" if labels.any() else "none"
    return "several" if (inside & (labels != labels.flat[first])).any() else "one"
