"""One setting on every image of a dataset."""

from segtune.api.recommended import as_recommended, logged_keys
from segtune.api.runs import RunLike, find_run
from segtune.api.totals import Totals
from segtune.config.datasets import DatasetLike, load_dataset
from segtune.config.engine import load_engine
from segtune.config.files import Keys
from segtune.config.segmenters import SegmenterLike, described, load_segmenter
from segtune.datasets.remembering import remembering
from segtune.datasets.survey import survey
from segtune.errors import UserError
from segtune.evaluation.evaluator import Evaluator
from segtune.parameters import format_setting
from segtune.progress import Progress
from segtune.sample import InputKind


def evaluate(
    dataset: DatasetLike | None = None,
    segmenter: SegmenterLike | None = None,
    *,
    parameters: Keys = None,
    input: InputKind | None = None,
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
    tuned_on = None
    if run is None:
        method, _ = load_segmenter(described(segmenter or "ub", parameters, input))
    else:
        if parameters or input:
            raise UserError("parameters and input cannot go with run, which gives them.")
        method, config = as_recommended(run, segmenter, tracking)
        if not dataset:
            dataset = logged_keys(config, "dataset")
            tuned_on = find_run(run, tracking).params["dataset.fingerprint"]
    images = remembering(load_dataset(dataset or "sim_planar")[0])
    machines = load_engine(engine, workers)
    names = tuple(sorted(item.name for item in images.items))
    with Evaluator(images, method, machines, progress) as evaluator:
        found = survey(images, method.input, threads=machines.workers, progress=progress)
        if tuned_on not in (None, found.fingerprint):
            progress.say("The images or their labels have changed since the run was tuned.")
        counts = evaluator.try_defaults(names)
    title = (
        f"{method.name} on {images.title} with {format_setting(method.defaults) or 'no parameters'}"
    )
    return Totals(title, names, counts, images.simulated)
