"""Segmenting new images with a run's recommended setting."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np

from segtune.api.output import replacing
from segtune.api.recommended import as_recommended
from segtune.api.runs import RunLike
from segtune.config.datasets import frame_reader
from segtune.config.engine import load_engine
from segtune.config.files import Keys, Tree
from segtune.config.segmenters import SegmenterLike
from segtune.datasets import Dataset, Item
from segtune.datasets.pairing import files_in, name_of
from segtune.errors import UserError, refuse_if_any
from segtune.evaluation.dispatch import Dispatcher
from segtune.evaluation.labelling import label_each
from segtune.formats import WRITABLE_SUFFIXES, blaming, write_labels
from segtune.posthoc.phrases import count_of
from segtune.progress import Progress
from segtune.sample import Frame, Labels, Sample


def apply(
    run: RunLike,
    input: str | Path,
    output: str | Path,
    *,
    format: str = "png",
    overwrite: bool = False,
    segmenter: SegmenterLike | None = None,
    dataset: Keys = None,
    workers: int | None = None,
    engine: Keys = None,
    tracking: Keys = None,
    progress: Progress | None = None,
) -> list[Path]:
    """Write a label image under ``output`` for each image under ``input``; return their paths.

    The images are read as the run's were, but for the keys in ``dataset``. A bad file does not
    stop the others: the error comes at the end, and names every one.
    """
    progress = progress or Progress()
    suffix = f".{format.lstrip('.')}"
    if suffix not in WRITABLE_SUFFIXES:
        raise UserError(f"format: use one of {' '.join(sorted(WRITABLE_SUFFIXES))}")
    if Path(output).is_file() or Path(output).suffix.lower() in WRITABLE_SUFFIXES:
        raise UserError(f"output: {output} must be a folder. Each result is named as its image.")
    sources = _sources(Path(input), Path(output))
    targets = {name: Path(output, name + suffix) for name in sources}
    method, config = as_recommended(run, segmenter, tracking)
    _check_targets(sources, targets, config["dataset"] or {}, overwrite)
    read = frame_reader(config, dataset or {}, method.input)
    items = (Item(name, partial(_load, path, read)) for name, path in sources.items())

    def write(name: str, labels: Labels) -> None:
        with replacing(targets[name], "output") as draft:
            write_labels(draft, labels)
        progress.advance(1)

    images = Dataset(str(input), tuple(items))
    progress.begin(f"Segmenting {count_of(len(sources), 'image')}", len(sources))
    with closing(Dispatcher(images, method, load_engine(engine, workers))) as dispatcher:
        refuse_if_any(label_each(dispatcher, list(sources), method.defaults, write))
    return list(targets.values())


def _sources(input: Path, output: Path) -> dict[str, Path]:
    if input.is_file():
        return {input.stem: input}
    if output.resolve() == input.resolve():
        raise UserError("output: it is the input folder. Choose another, to keep the images safe.")
    with blaming("input"):
        files = files_in(input)
    if output.resolve().is_relative_to(input.resolve()):
        files = [path for path in files if not path.resolve().is_relative_to(output.resolve())]
    if not files:
        raise UserError(f"input: {input} holds no image in a known format.")
    names = Counter(name_of(path, input) for path in files)
    refuse_if_any(
        [
            f"{path}: another input has the same name, so their results would too. Rename one."
            for path in files
            if names[name_of(path, input)] > 1
        ]
    )
    return {name_of(path, input): path for path in files}


def _check_targets(
    sources: dict[str, Path], targets: dict[str, Path], tuned_on: Tree, overwrite: bool
) -> None:
    inputs = {path.resolve() for path in sources.values()}
    existing = [path for path in targets.values() if path.exists()]
    refuse_if_any([f"output: {path} is an input." for path in existing if path.resolve() in inputs])
    for key in ("labels", "images"):
        folder = tuned_on.get(key) and Path(tuned_on[key]).resolve()
        if folder and (own := [path for path in existing if folder in path.resolve().parents]):
            raise UserError(f"output: {own[0]} is among the run's {key}. Choose another folder.")
    if existing and not overwrite:
        raise UserError(
            f"output: {existing[0]} exists already, as do {len(existing) - 1} more of the results' "
            "names. Choose another folder, or add overwrite=true."
        )


def _load(path: Path, read: Callable[[Path], Frame]) -> Sample:
    frame = read(path)
    return Sample(frame, np.zeros(frame.shape, np.uint8))
