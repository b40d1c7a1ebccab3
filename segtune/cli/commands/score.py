from typing import Any

from segtune.api.score import score_files
from segtune.cli.progress import Terminal
from segtune.cli.table import usual_table
from segtune.config.launch import Call
from segtune.config.validation import call_with


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    totals = call_with(score_files, call.config | {"progress": terminal})
    terminal.result(*usual_table(totals))
    return totals.to_json()
