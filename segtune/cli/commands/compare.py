from typing import Any

from segtune.api.posthoc import compare, comparison_json
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.config.validation import call_with
from segtune.posthoc.phrases import format_p
from segtune.record import dataset_title


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    result = call_with(compare, call.config | {"progress": terminal})
    t_test = "" if result.t_p is None else f" Paired t test: p = {format_p(result.t_p)}."
    terminal.result(
        f"On {dataset_title(result.dataset, result.simulated)}, baseline {result.baseline} "
        f"(run {result.baseline_id}), challenger {result.challenger} (run {result.challenger_id}):",
        *(f"  {sentence}" for sentence in result.explanation),
        f"  Sign test: {result.challenger} won {result.wins}, lost {result.losses} and tied "
        f"{result.ties}; p = {format_p(result.sign_p)}.{t_test}",
        f"Verdict: {result.verdict}",
    )
    return comparison_json(result)
