from typing import Any

from segtune.api.evaluate import evaluate
from segtune.cli.conflicts import refuse_setting_beside_run
from segtune.cli.progress import Terminal
from segtune.cli.table import usual_table
from segtune.config.launch import Call


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    refuse_setting_beside_run(call)
    from_run = {"dataset", "segmenter"} - call.typed if call.config["run"] else set()
    totals = evaluate(**call.config | dict.fromkeys(from_run), progress=terminal)
    terminal.result(*usual_table(totals))
    return totals.to_json()
