from dataclasses import asdict
from typing import Any

from segtune.api.posthoc import select
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.config.validation import call_with
from segtune.posthoc.phrases import format_p


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    selection = call_with(select, call.config)
    steps = [
        f"{step.n} against {step.n - 1}: {step.wins} won, {step.losses} lost, {step.ties} tied; "
        f"sign test p = {format_p(step.p)}, image-level p = {format_p(step.image_p)}"
        for step in selection.steps
    ]
    terminal.result(*steps, selection.reason)
    return asdict(selection)
