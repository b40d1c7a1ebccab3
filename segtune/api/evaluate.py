"""One setting on every image of a dataset."""

from dataclasses import replace
from typing import Any

from segtune.api.runs import RunLike, find_run
from segtune.api.totals import Totals
from segtune.config.datasets import DatasetLike, load_dataset
from segtune.config.engine import load_engine
from segtune.config.files import Keys, Tree
from segtune.config.segmenters import SegmenterLike, load_segmenter
from segtune.datasets.survey import survey
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator
from segtune.parameters import format_setting
from segtune.progress import Progress
from segtune.segmenters import Segmenter
from segtune.tracking.jobs import read_config, read_record


def evaluate(
    dataset: DatasetLike | None = None,
    segmenter: SegmenterLike | None = None,
    *,
    run: RunLike | None = None,
    workers: int | None = None,
    engine: Keys = None,
    tracking: Keys = None,
    progress: Progress | None = None,
) -> Totals:
    """Score the segmenter's defaults, or a ``run``'s recommended setting, on every image.

    The run also gives the dataset and the segmenter, where they are left out.
    """
    progress = progress or Progress()
    if run is None:
        method, _ = load_segmenter(segmenter or "ub")
    else:
        method, config = as_recommended(run, segmenter, tracking)
        dataset = dataset or _logged(config, "dataset")
    images, _ = load_dataset(dataset or "sim_planar")
    machines = load_engine(engine, workers)
    names = tuple(sorted(item.name for item in images.items))
    with Evaluator(images, method, machines, progress) as evaluator:
        survey(images, method.input, threads=machines.workers, progress=progress)
        counts = evaluator.try_defaults(names)
    title = (
        f"{method.name} on {images.title} with {format_setting(method.defaults) or 'no parameters'}"
    )
    return Totals(title, names, counts, images.simulated)


def as_recommended(
    run: RunLike, segmenter: SegmenterLike | None, tracking: Keys
) -> tuple[Segmenter, Tree]:
    """The run's segmenter, or the one given, with the recommended setting for its defaults.

    Also returns the run's config.
    """
    logged = find_run(run, tracking)
    config, record = read_config(logged), read_record(logged)
    method, _ = load_segmenter(segmenter or _logged(config, "segmenter"))
    if set(method.defaults) != set(record.recommended):
        raise UserError(
            f"segmenter: {method.name} has other parameters than {record.segmenter} had in run "
            f"{logged.id}, which were {', '.join(record.recommended)}."
        )
    tuned = (replace(each, default=record.recommended[each.name]) for each in record.parameters)
    return replace(method, parameters=tuple(tuned)), config


def _logged(config: Tree, key: str) -> Any:
    if config[key] is None:
        raise UserError(
            f"{key}: the run's was a Python object, which is not logged. Give it again."
        )
    return config[key]
