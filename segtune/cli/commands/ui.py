from contextlib import suppress
from typing import Annotated

from pydantic import Field

from segtune.api.runs import open_store
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.config.validation import checked
from segtune.tracking.ui import serve


def run(call: Call, terminal: Terminal) -> None:
    port = checked(Annotated[int, Field(ge=1, le=65535)], call.config["port"], "port")
    store = open_store(call.config["tracking"])
    with suppress(KeyboardInterrupt):  # the usual way to stop it
        serve(store, port, lambda link: terminal.result(f"The runs are at {link}"))
