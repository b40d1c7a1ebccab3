import shlex
from collections import Counter
from collections.abc import Iterator
from typing import Any

from segtune.api.runs import TunedRun
from segtune.api.tune import resume_as_logged, tune
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.errors import redacted
from segtune.parameters import format_setting
from segtune.posthoc import compare_with_defaults, select
from segtune.posthoc.cautions import run_notes
from segtune.posthoc.phrases import count_of
from segtune.record import Record

_DECIDING_KEYS = {"dataset", "segmenter", "sampler", "protocol", "seed"}


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    config = call.config
    if config["resume"] and not call.typed & _DECIDING_KEYS:
        how = {key: config[key] for key in ("workers", "engine", "tracking")}
        tuned = resume_as_logged(config["resume"], **how, progress=terminal)
    else:
        tuned = tune(**config, progress=terminal, in_sweep=call.jobs > 1)
    terminal.result("", *_summary(tuned.record), *_next_steps(tuned, config["tracking"]["uri"]))
    return tuned.to_json()


def _summary(record: Record) -> Iterator[str]:
    pools = record.splits.pools
    yield (
        f"{record.segmenter} on {record.dataset_title}: {len(pools['train'])} training, "
        f"{len(pools['validation'])} validation and {len(pools['test'])} test images, "
        f"{record.trials:,} trials, {record.evaluations:,} segmenter calls"
    )
    measure = "Test AUC" if record.objective == "correct" else "Test AUC of F1"
    yield (
        f"  {measure}: {record.default_test_auc:.3f} at the defaults, "
        f"{record.test_auc.mean():.3f} tuned (means of the test sets)"
    )
    yield f"  {compare_with_defaults(record).explanation[0]}"
    yield f"  {select(record).reason}"
    untuned = all(record.recommended[each.name] == each.default for each in record.parameters)
    yield f"  Recommended: {format_setting(record.recommended)}"
    if untuned:
        yield "  These are the defaults: no tuned setting beat them on the validation images."
    for warning in (*run_notes(record), *_failures(record)):
        yield f"  {warning}"


def _failures(record: Record) -> Iterator[str]:
    for kind, count in Counter(failure.kind for failure in record.failures).items():
        first = next(failure for failure in record.failures if failure.kind == kind)
        yield (
            f"{count_of(count, 'evaluation')} failed by {kind} and scored as nothing found, "
            f"such as {first.image} with {format_setting(first.setting)}: {first.cause}"
        )


def _next_steps(tuned: TunedRun, uri: str | None) -> Iterator[str]:
    where = f" {shlex.quote(f'tracking.uri={redacted(uri)}')}" if uri else ""
    yield f"Logged as run {tuned.run_id} in {tuned.location}"
    yield f"Browse: segtune ui{where}"
    yield f"Report: segtune report {shlex.quote(f'dataset={tuned.dataset}')}{where}"
