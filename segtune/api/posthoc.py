"""Questions asked of logged runs. No image is read."""

import json
from collections.abc import Hashable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from segtune import posthoc
from segtune.api.output import check_report_target, write_report
from segtune.api.runs import RunLike, find_run
from segtune.config.files import Keys
from segtune.progress import Progress
from segtune.record import Record
from segtune.stats import finite_interval
from segtune.tracking import jobs
from segtune.tracking.lookup import finished_jobs
from segtune.tracking.store import Run, StoreError

_COMPARISON_METRICS = ("mean_difference", "image_p", "sign_p", "t_p", "wins", "losses", "ties")


def select(
    run: RunLike = "last",
    *,
    alpha: float | None = None,
    dataset: str | None = None,
    tracking: Keys = None,
) -> posthoc.Selection:
    """Apply the parameter-count rule again, by default at the run's own level."""
    return posthoc.select(jobs.read_record(find_run(run, tracking, dataset=dataset)), alpha=alpha)


def compare(
    baseline: RunLike,
    challenger: RunLike,
    *,
    dataset: str | None = None,
    alpha: float = 0.05,
    t_test: bool = False,
    tracking: Keys = None,
    progress: Progress | None = None,
) -> posthoc.Comparison:
    """Say which run is better on its test images, and log the comparison beside the baseline."""
    first = find_run(baseline, tracking, dataset=dataset, key="baseline")
    second = find_run(
        challenger, tracking, dataset=dataset or first.tags["dataset"], key="challenger"
    )
    if first.id == second.id:
        (progress or Progress()).say(
            "Both are one run. To compare two of one name, give their ids."
        )
    records = jobs.read_record(first), jobs.read_record(second)
    result = posthoc.compare_records(*records, alpha=alpha, t_test=t_test)
    try:
        _log_comparison(first, result)
    except StoreError as error:
        (progress or Progress()).say(f"The comparison was not logged, because {error}")
    return result


def _log_comparison(baseline: Run, result: posthoc.Comparison) -> None:
    fields = comparison_json(result)
    title = f"{result.challenger} against {result.baseline}: {result.verdict}"
    run = baseline.store.start_run(baseline.experiment_id, title, kind="comparison")
    with run.running():
        run.save({"comparison.json": json.dumps(fields, indent=1).encode()})
        run.log(
            metrics=[
                (key, fields[key], 0) for key in _COMPARISON_METRICS if fields[key] is not None
            ],
            params={
                "baseline": baseline.id,
                "challenger": result.challenger_id,
                "alpha": result.alpha,
            },
            tags={"verdict": result.verdict},
            description=" ".join(result.explanation),
        )


def comparison_json(result: posthoc.Comparison) -> dict[str, Any]:
    interval = finite_interval(result.interval)
    return asdict(result) | {"interval": interval, "explanation": list(result.explanation)}


def report(
    dataset: str | None = None,
    *,
    baseline: RunLike | None = None,
    output: str | Path = "report.html",
    tracking: Keys = None,
    progress: Progress | None = None,
) -> Path:
    """Write a page on the dataset's runs, and its figures and tables in a folder beside it.

    It holds those that can be compared with the baseline or, by default, with the latest run.
    Returns that folder.
    """
    from segtune.report import build_report

    check_report_target(Path(output))
    anchor = find_run(baseline or "last", tracking, dataset=dataset, key="baseline")
    runs = finished_jobs(anchor.store, anchor.tags["dataset"])[::-1]
    reference = jobs.read_record(anchor)
    # A repeat is no further challenger: Holm's correction would hold it against the others.
    kept: dict[Hashable, tuple[Run, Record]] = {}
    for run in runs if any(run.id == anchor.id for run in runs) else [anchor, *runs]:
        record = jobs.read_record(run)
        result = (record.segmenter, record.sampler, record.test.rows.tobytes())
        if why := posthoc.mismatch(reference, record):
            (progress or Progress()).say(f"Leaving out {record.segmenter}, run {run.id}: {why}")
        elif result not in kept or run.id == anchor.id:
            kept[result] = run, record
    records = [record for _, record in kept.values()]
    examples = {run.id: jobs.read_examples(run) for run, _ in kept.values()}
    page = build_report(records, baseline=reference if baseline else records[0], examples=examples)
    return write_report(page, Path(output))
