"""From arguments to an exit code."""

import argparse
import functools
import gc
import io
import json
import signal
import sys
import traceback
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from segtune.api.output import check_json_target, write_file
from segtune.cli.commands import COMMANDS, config_name
from segtune.cli.help import help_text
from segtune.cli.progress import terminal_progress
from segtune.config.files import keys_of
from segtune.config.launch import Call, Launcher
from segtune.errors import UserError, redacted, refuse_if_any, suggestion

_USER_ERROR = 2
_INTERRUPTED = 130


class _Done(NamedTuple):
    """How one job ended."""

    result: Any = None
    json_file: str | None = None
    failed: bool = False


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message}. Options are written key=value; see segtune --help.")


def program() -> NoReturn:
    """The ``segtune`` program, which owns its process."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # Users' names, in any locale.
    # Imports and MLflow make millions of objects; the usual pace of collection costs seconds.
    gc.set_threshold(100_000, 5, 10)
    code = main(sys.argv[1:])
    gc.freeze()
    sys.exit(code)


def main(arguments: Sequence[str]) -> int:
    try:
        return _main(arguments)
    except UserError as error:
        _complain(error)
        return _USER_ERROR
    except KeyboardInterrupt as interruption:
        print("\nInterrupted.", *getattr(interruption, "__notes__", ()), sep="\n", file=sys.stderr)
        return _INTERRUPTED
    except OSError as error:  # such as a closed pipe or a full disk
        _complain(UserError(error))
        return 1
    except Exception:
        print(redacted(traceback.format_exc()), file=sys.stderr)
        return 1


def _main(arguments: Sequence[str]) -> int:
    options = _parse(arguments)
    words: list[str] = options.words
    command = next((word for word in words if "=" not in word and word[:1] != "~"), None)
    if command is not None:
        if command not in COMMANDS:
            raise UserError(
                f"{command} is neither a command nor key=value. {suggestion(command, COMMANDS)}"
            )
        words.remove(command)
    if options.help or options.version:
        from importlib.metadata import version

        print(help_text(command) if options.help else f"segtune {version('segtune')}")
        return 0
    command = command or "tune"
    name = options.config_name or config_name(command)
    launcher = Launcher(name, words, options.multirun, options.config_dir)
    if options.cfg:
        launcher.show(options.cfg, resolve=options.resolve)
        return 0
    try:
        done: list[_Done] = launcher.run(functools.partial(_job, command))
    except KeyboardInterrupt as interruption:
        if options.multirun and command == "tune":
            interruption.add_note("To finish the sweep, repeat its command with resume=last")
        raise
    for file in dict.fromkeys(each.json_file for each in done if each.json_file):
        results = [each.result for each in done if each.json_file == file]
        text = json.dumps(results if options.multirun else results[0], indent=1, ensure_ascii=False)
        write_file(Path(file), f"{text}\n".encode(errors="backslashreplace"), "json")
    return _USER_ERROR if any(each.failed for each in done) else 0


def _parse(arguments: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(prog="segtune", add_help=False, allow_abbrev=False)
    parser.add_argument("words", nargs="*")
    parser.add_argument("--help", "-h", action="store_true")
    parser.add_argument("--version", action="store_true")
    parser.add_argument("--multirun", "-m", action="store_true")
    parser.add_argument("--cfg", "-c", choices=["job", "hydra", "all"])
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--config-dir", "-cd", type=Path)
    parser.add_argument("--config-name", "-cn")
    return parser.parse_intermixed_args(arguments)


def _job(command: str, call: Call) -> _Done:
    """One job. In a sweep, a mistake in it does not stop the others."""
    from segtune.config.validation import unknown_keys

    try:
        refuse_if_any(unknown_keys(call.config, keys_of(config_name(command))))
        json_file = call.config.pop("json", None)
        if json_file is not None:
            check_json_target(Path(json_file))
        if call.number and command in ("check", "match", "report") and call.config["output"]:
            page = Path(call.config["output"])  # Each job of a sweep keeps its own.
            call.config["output"] = str(page.with_stem(f"{page.stem}-{call.number + 1}"))
        if call.at_once > 1 and "workers" in call.config:
            call.config["workers"] = _share_of_cores(call)
        with terminal_progress(call) as progress:
            result = import_module(f"segtune.cli.commands.{command}").run(call, progress)
    except UserError as error:
        _complain(error)
        return _Done(failed=True)
    return _Done(result, json_file)


def _share_of_cores(call: Call) -> int:
    from segtune.config.engine import load_workers

    share = max(1, load_workers(None) // call.at_once)
    return min(share, load_workers(call.config["workers"]))


def _complain(error: UserError) -> None:
    message = "\n".join([f"segtune: {error}", *getattr(error, "__notes__", ())])
    print(redacted(message), file=sys.stderr)
