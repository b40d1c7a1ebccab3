"""A table, for the page, for spreadsheets and for LaTeX."""

import csv
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from segtune.parameters import format_value
from segtune.report.text import printable

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # options, after a line break
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Column(NamedTuple):
    title: str
    format: Callable[[Any], str] = format_value
    """For the page and LaTeX. CSV keeps every digit."""
    numeric: bool = True


def words(title: str) -> Column:
    return Column(title, numeric=False)


def decimals(title: str, places: int = 3) -> Column:
    return Column(title, lambda number: f"{number:.{places}f}")


@dataclass(frozen=True)
class Table:
    name: str | None
    """The file is ``tables/NAME.csv``; None for a table that only the page shows."""
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]
    """None is an empty cell."""
    caption: str = ""

    def cells(self) -> list[list[tuple[Column, str]]]:
        return [
            [
                (column, "" if value is None else printable(column.format(value)))
                for column, value in zip(self.columns, row, strict=True)
            ]
            for row in self.rows
        ]

    def csv(self, source: str) -> bytes:
        """Every row starts with the name of its data, so that tables can be joined."""
        file = io.StringIO()
        rows = [["Data", *(column.title for column in self.columns)]]
        rows += [[source, *row] for row in self.rows]
        csv.writer(file).writerows(map(_inert, row) for row in rows)
        return file.getvalue().encode()

    def latex(self) -> bytes:
        def line(cells: Sequence[str]) -> str:
            return "    " + " & ".join(cells) + r" \\"

        alignment = "".join("r" if column.numeric else "l" for column in self.columns)
        lines = [
            r"% Needs \usepackage{booktabs}.",
            r"\begin{table}",
            r"  \centering\small\setlength{\tabcolsep}{4pt}",
            rf"  \caption{{{_latex(self.caption)}}}",
            rf"  \begin{{tabular}}{{{alignment}}}",
            r"    \toprule",
            line([_latex(column.title) for column in self.columns]),
            r"    \midrule",
            *(line([_latex(text, each.numeric) for each, text in row]) for row in self.cells()),
            r"    \bottomrule",
            r"  \end{tabular}",
            r"\end{table}",
        ]
        return "".join(f"{each}\n" for each in lines).encode()


def _inert(value: object) -> object:
    """Spreadsheets run text that starts like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def _latex(text: str, numeric: bool = False) -> str:
    escaped = printable(text).translate(_LATEX)
    return escaped.replace("-", "$-$") if numeric else escaped
