"""True and found label images, paired for scoring."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from segtune.datasets.pairing import Pair, name_of, pair_files
from segtune.datasets.readers import annotation_notes
from segtune.datasets.truths import TruthRules, check_same_size
from segtune.errors import UserError, refuse_if_any
from segtune.formats import LABEL_SUFFIXES, blaming, read_labels
from segtune.sample import Camera, Labels


class LabelPair(NamedTuple):
    name: str
    load: Callable[[], tuple[Labels, Labels]]
    """Reads ``(truth, found)``, from any thread."""
    ignore: tuple[int, ...]
    """The labels of that truth which are to be ignored."""


class LabelPairs(NamedTuple):
    pairs: tuple[LabelPair, ...]
    notes: tuple[str, ...]


def label_pairs(
    truth: Path,
    found: Path,
    *,
    ignore: Iterable[int] = (),
    background: int = 0,
    split: bool | None = None,
    annotation: int | str | None = None,
    camera: Camera | None = None,
) -> LabelPairs:
    """Two label files, or the files of two folders paired by name.

    The truth is read as a dataset's is. The found labels are taken as they are, never split.
    """
    pairs = _pairs(Path(truth).expanduser(), Path(found).expanduser())
    read_truth = partial(read_labels, annotation=annotation, camera=camera)
    readers = {pair.name: partial(read_truth, pair.first) for pair in pairs}
    rules = TruthRules.of(readers, ignore, background, split)

    def load(pair: Pair) -> tuple[Labels, Labels]:
        true_labels, found_labels = read_truth(pair.first), read_labels(pair.second, camera=camera)
        with blaming(pair.first):
            check_same_size(true_labels.shape, found_labels.shape, pair.second)
            return rules.regions(true_labels), found_labels

    return LabelPairs(
        tuple(LabelPair(pair.name, partial(load, pair), rules.ignore) for pair in pairs),
        (*rules.notes, *annotation_notes([pair.first for pair in pairs], annotation)),
    )


def _pairs(truth: Path, found: Path) -> list[Pair]:
    refuse_if_any(
        [
            f"{path}: there is no such file or folder. Check the path in {key}."
            for key, path in (("truth", truth), ("found", found))
            if not path.exists()
        ]
    )
    if truth.is_dir() != found.is_dir():
        raise UserError(f"{truth} and {found} must be two files or two folders, not one of each.")
    if truth.is_dir():
        return pair_files(truth, found, LABEL_SUFFIXES)
    return [Pair(name_of(truth, truth.parent), truth, found)]
