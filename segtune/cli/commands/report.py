from segtune.api.posthoc import report
from segtune.cli.progress import Terminal
from segtune.config.launch import Call


def run(call: Call, terminal: Terminal) -> None:
    folder = report(**call.config, progress=terminal)
    terminal.result(f"Wrote {call.config['output']}, with its figures and tables in {folder}")
