from typing import Any

from segtune.api.apply import apply
from segtune.cli.conflicts import refuse_setting_beside_run
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.config.validation import call_with
from segtune.posthoc.phrases import count_of


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    refuse_setting_beside_run(call)
    files = call_with(apply, call.config | {"progress": terminal})
    terminal.result(f"Wrote {count_of(len(files), 'label image')} to {call.config['output']}")
    return {"files": [str(file) for file in files]}
