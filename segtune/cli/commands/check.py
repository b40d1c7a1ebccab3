from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from segtune.api.check import Checked, check
from segtune.cli.progress import Terminal, duration
from segtune.config.launch import Call
from segtune.parameters import format_value
from segtune.record import dataset_title


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    keys = {key: value for key, value in call.config.items() if key not in ("resume", "tracking")}
    result = check(**keys, progress=terminal)
    terminal.result(*_summary(result))
    return asdict(result)


def _summary(result: Checked) -> Iterator[str]:
    pools = ", ".join(f"{count} {pool}" for pool, count in result.pools.items())
    yield f"Every image of {dataset_title(result.dataset, result.simulated)} reads: {pools}."
    yield f"{result.segmenter} on {', '.join(result.images_tried)}:"
    settings = [f"{probe.parameter}={format_value(probe.value)}" for probe in result.probes]
    width = max(map(len, ["defaults", *settings]))
    yield (
        f"  {'defaults':<{width}}  AUC {result.default_auc:.3f}, with {result.found_regions:.1f} "
        f"regions found and {result.true_regions:.1f} true per image"
    )
    for setting, probe in zip(settings, result.probes, strict=True):
        remark = "" if probe.changes_counts else "  (as at the defaults)"
        outcome = f"FAILS: {probe.failure}" if probe.failure else f"AUC {probe.auc:.3f}{remark}"
        yield f"  {setting:<{width}}  {outcome}"
    yield from result.notes
    times = dict.fromkeys(map(duration, (result.least_seconds, result.most_seconds)))
    yield (
        f"Tuning would take up to about {result.most_trials:,} trials, and an estimated "
        f"{' to '.join(times)} in the segmenter."
    )
    yield f"Preview: {result.preview}"
