"""Scoring label files."""

from pathlib import Path

from segtune.api.totals import Totals
from segtune.counts import Counts
from segtune.datasets.frames import CameraKeys, whole_camera
from segtune.datasets.label_pairs import LabelPair, label_pairs
from segtune.datasets.readers import reading_threads
from segtune.errors import UserError, refuse_if_any
from segtune.progress import Progress
from segtune.scoring import score


def score_files(
    truth: Path,
    found: Path,
    *,
    ignore: tuple[int, ...] = (),
    background: int = 0,
    split: bool | None = None,
    annotation: int | str | None = None,
    camera: CameraKeys | None = None,
    progress: Progress | None = None,
) -> Totals:
    """Score two label files, or two folders of them paired by name."""
    progress = progress or Progress()
    pairs, notes = label_pairs(
        truth,
        found,
        ignore=ignore,
        background=background,
        split=split,
        annotation=annotation,
        camera=whole_camera(camera),
    )
    for note in notes:
        progress.say(note)

    def counts_of(pair: LabelPair) -> Counts | str:
        try:
            return score(*pair.load(), ignore=pair.ignore).counts
        except UserError as error:
            return str(error)

    with reading_threads() as threads:
        results = list(threads.map(counts_of, pairs))
    refuse_if_any([result for result in results if isinstance(result, str)])
    counts = Counts.stack(result for result in results if isinstance(result, Counts))
    return Totals(f"{found} against {truth}", tuple(pair.name for pair in pairs), counts)
