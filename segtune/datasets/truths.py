"""From a user's labels to ground truth: binary masks, ignored labels and unmeasured pixels."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from segtune.datasets.readers import reading_threads
from segtune.errors import UserError
from segtune.sample import Frame, Labels, Sample, in_region, is_any

_LEAST_READ = 20
_MIN_SMOOTHING_SHADES = 16


@dataclass(frozen=True)
class TruthRules:
    """How one dataset's labels are to be understood."""

    ignore: tuple[int, ...]
    binary: bool
    """Whether the labels are foreground masks, each piece of which is a region."""
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, readers: Mapping[str, Callable[[], Labels]], ignore: Iterable[int]) -> "TruthRules":
        """Read label images, by name, until it is plain that they are not all binary masks."""
        ignore = tuple(ignore)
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
                "hold several values, so none was split into its pieces."
            )
            return cls(ignore, False, (note,) if len(seen["one"]) > len(odd) else ())
        if seen["only ignored"] and not seen["one"]:
            raise UserError(
                f"ignore={list(ignore)} leaves the labels with no region at all. "
                "If that value marks the objects, as in a mask of 0 and 255, do not ignore it."
            )
        if not seen["one"]:
            return cls(ignore, False)
        note = "The true labels are binary masks, so each was split into 4-connected regions."
        return cls(ignore, True, (note,))

    def regions(self, labels: Labels) -> Labels:
        # Tools use -1 both for background and for "not annotated"; it is rarely a region.
        if labels.min() == -1 and -1 not in self.ignore:
            raise UserError(
                "it holds the label -1, whose meaning is unclear. If those pixels are not "
                "annotated, list -1 in ignore; if they are background, save them as 0."
            )
        if self.binary:
            return self._split(labels)
        if 255 not in self.ignore and _is_smoothed_mask(labels):
            raise UserError(
                "it looks like a mask of 0 and 255 with smoothed edges, where each shade of grey "
                "would count as a region. Threshold it or, if they are regions, save it in 16 bits."
            )
        return labels

    def sample(self, frame: Frame, labels: Labels, image_name: object) -> Sample:
        check_same_size(labels.shape, frame.shape, image_name)
        truth = self.regions(labels)
        if frame.depth is not None:  # After splitting, so that a shadow cuts no object in two.
            truth = np.where(np.isnan(frame.depth) & ~is_any(truth, self.ignore), 0, truth)
        return Sample(frame, truth, self.ignore)

    def _split(self, mask: Labels) -> Labels:
        from scipy import ndimage

        ignored = is_any(mask, self.ignore)
        pieces: Labels
        pieces, count = ndimage.label((mask != 0) & ~ignored)
        if not self.ignore:
            return pieces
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


def _is_smoothed_mask(labels: Labels) -> bool:
    """Mostly black and white, with many other shades that cover no area of their own."""
    if labels.dtype != np.uint8 or labels.max() != 255:
        return False
    inner = labels[:-1, :-1]
    grey = (inner != 0) & (inner != 255)
    shades = inner[grey]
    flat = grey & (inner == labels[1:, :-1]) & (inner == labels[:-1, 1:])
    return bool(
        np.count_nonzero(flat) < shades.size / 4 < np.count_nonzero(inner == 255)
        and len(np.unique(shades)) >= _MIN_SMOOTHING_SHADES
    )
