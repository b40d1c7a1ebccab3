from collections.abc import Iterator
from typing import Any

from segtune.api.match import ForecastRun, MatchRun, match, predict_matches
from segtune.cli.progress import Terminal
from segtune.config.launch import Call
from segtune.config.validation import call_with
from segtune.errors import UserError
from segtune.matching import sentences, tables
from segtune.report.table import Table

_STUDY_KEYS = {"against", "tune", "patch", "window", "tolerance"}


def run(call: Call, terminal: Terminal) -> dict[str, Any]:
    keys = call.config | {"progress": terminal}
    done = _study(keys) if keys["run"] is None else _forecast(keys, call.typed)
    lines = _study_lines(done) if isinstance(done, MatchRun) else _forecast_lines(done)
    report = f"Report: {keys['output']}" if keys["output"] else "For a copy, add output=report.html"
    where = f"Run {done.run_id} and its report are in {done.location}"
    terminal.result("", *lines, where, report)
    return done.to_json()


def _study(keys: dict[str, Any]) -> MatchRun:
    return call_with(match, {key: value for key, value in keys.items() if key != "run"})


def _forecast(keys: dict[str, Any], typed: frozenset[str]) -> ForecastRun:
    if unused := sorted(typed & _STUDY_KEYS):
        raise UserError(
            f"{unused[0]} cannot go with run, whose predictors are used as they are. Drop one."
        )
    if keys["pairs"] is None:
        raise UserError("pairs is needed with run. Add pairs=DIR, the new pairs to predict for.")
    return call_with(predict_matches, {key: keys[key] for key in keys.keys() - _STUDY_KEYS})


def _study_lines(done: MatchRun) -> Iterator[str]:
    study = done.study
    yield sentences.headline(study)
    yield from _aligned(tables.predictors_table(study))
    yield from (f"  {each}" for each in (*sentences.findings(study), *sentences.notes(study)))


def _forecast_lines(done: ForecastRun) -> Iterator[str]:
    yield sentences.forecast_headline(done.forecast)
    yield from _aligned(tables.counts_table(done.forecast))
    yield from (f"  {each}" for each in sentences.forecast_notes(done.forecast))


def _aligned(table: Table) -> Iterator[str]:
    if not table.rows:
        return
    rows = [[(column, column.title) for column in table.columns], *table.cells()]
    widths = [max(len(text) for _, text in cells) for cells in zip(*rows, strict=True)]
    yield ""
    for row in rows:
        yield "".join(
            f"  {text:{'>' if column.numeric else '<'}{width}}"
            for (column, text), width in zip(row, widths, strict=True)
        )
    yield ""
