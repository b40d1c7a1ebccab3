"""A logged run's segmenter, ready to use at its recommended setting."""

from dataclasses import replace
from typing import Any

from segtune.api.runs import RunLike, find_run
from segtune.config.files import Keys, Tree
from segtune.config.segmenters import SegmenterLike, load_segmenter
from segtune.errors import UserError
from segtune.segmenters import Segmenter
from segtune.tracking.jobs import read_config, read_record
from segtune.tracking.store import Run


def as_recommended(
    run: RunLike, segmenter: SegmenterLike | None, tracking: Keys
) -> tuple[Segmenter, Tree]:
    """The run's segmenter, or the one given, with the recommended setting for its defaults.

    Also returns the run's config.
    """
    logged = find_run(run, tracking)
    config, record = read_config(logged), read_record(logged)
    tuned = tuple(
        replace(each, default=record.recommended[each.name]) for each in record.parameters
    )
    input: Any = logged.params["segmenter.input"]
    if callable(segmenter):
        return Segmenter(record.segmenter, segmenter, tuned, input), config
    method = load_segmenter(segmenter)[0] if segmenter else _as_logged(logged, config)
    if set(method.defaults) != set(record.recommended) or method.input != input:
        raise UserError(
            f"segmenter: {method.name} does not fit run {logged.id}, whose segmenter had the "
            f"input {input} and the parameters {', '.join(record.recommended)}."
        )
    return replace(method, parameters=tuned), config


def logged_keys(config: Tree, key: str) -> Tree:
    if config[key] is None:
        raise UserError(
            f"{key}: the run's was a Python object, which is not logged. Give it again."
        )
    return dict(config[key])


def _as_logged(run: Run, config: Tree) -> Segmenter:
    keys = logged_keys(config, "segmenter")
    try:
        method, _ = load_segmenter(keys)
    except UserError as error:
        raise UserError(f"{error} If it has moved, add segmenter=FILE.yaml") from error
    is_built_in = str(keys.get("function")).startswith("segtune.")
    if not is_built_in and method.source != run.params["segmenter.source"]:
        raise UserError(
            f"segmenter: the code of {method.name} has changed since run {run.id} tuned it. Tune "
            "it again or, if the setting still suits it, add segmenter=FILE.yaml"
        )
    return method
