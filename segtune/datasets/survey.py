"""One pass over a dataset before any work: every fault at once, and a fingerprint."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from segtune.datasets.contract import Dataset, Item
from segtune.datasets.readers import reading_threads
from segtune.datasets.units import Sizes, Unit, sizes_of, unit_of
from segtune.errors import UserError, refuse_if_any
from segtune.formats import without_copies
from segtune.progress import Progress
from segtune.sample import InputKind, Sample, in_region


@dataclass(frozen=True)
class Survey:
    fingerprint: str
    """Of names, decoded pixels and truth: the same wherever the files lie."""
    pixel_digests: dict[str, str]
    """By image name; equal for two copies of one image."""
    without_regions: frozenset[str]
    sizes: Sizes = field(default_factory=dict)


@dataclass(frozen=True)
class _Finding:
    pixels: str
    whole: str
    has_regions: bool
    unfit: str | None
    unit: Unit | None


def survey(dataset: Dataset, kind: InputKind, *, threads: int, progress: Progress) -> Survey:
    """Read every image, and check that it can feed a segmenter whose input is ``kind``."""

    def examine(item: Item) -> _Finding | UserError:
        try:
            return _examine(item.load(), kind)
        except UserError as error:
            return error.with_traceback(None)
        finally:
            progress.advance(1)

    for note in dataset.notes:
        progress.say(note)
    items = sorted(dataset.items, key=lambda item: item.name)
    progress.begin(f"Checking {len(items)} images", len(items))
    with reading_threads(threads) as pool:
        outcomes = dict(zip((item.name for item in items), pool.map(examine, items), strict=True))
    findings = {name: each for name, each in outcomes.items() if isinstance(each, _Finding)}
    unreadable = [str(each) for each in outcomes.values() if isinstance(each, UserError)]
    refuse_if_any([*dict.fromkeys(unreadable), *_unfit(findings, dataset.name)])
    return Survey(
        fingerprint=_digest(repr([(name, each.whole) for name, each in findings.items()])),
        pixel_digests={name: each.pixels for name, each in findings.items()},
        without_regions=frozenset(name for name, each in findings.items() if not each.has_regions),
        sizes=sizes_of(each.unit for each in findings.values() if each.unit),
    )


def _examine(sample: Sample, kind: InputKind) -> _Finding:
    frame = sample.frame
    pixels = _digest("", without_copies(frame.image))
    return _Finding(
        pixels=pixels,
        whole=_digest(
            repr((pixels, frame.image.shape, frame.camera, sorted(sample.ignore))),
            *(array for array in (sample.truth, frame.depth, frame.points) if array is not None),
        ),
        has_regions=bool(in_region(sample.truth, sample.ignore).any()),
        unfit=(unfit := frame.problem_with(kind)),
        unit=None if unfit else unit_of(frame, kind),
    )


def _unfit(findings: dict[str, _Finding], dataset_name: str) -> list[str]:
    names_by_problem: dict[str, list[str]] = {}
    for name, finding in findings.items():
        if finding.unfit:
            names_by_problem.setdefault(finding.unfit, []).append(name)
    everything = [f"every image of {dataset_name}"]
    return [
        f"{', '.join(everything if len(names) == len(findings) > 1 else names)}: {problem}"
        for problem, names in names_by_problem.items()
    ]


def _digest(text: str, *arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256(text.encode())
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:32]
