"""A page made of blocks. It needs no network and no script, and it escapes all text."""

import base64
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from segtune.report.chart import Chart
from segtune.report.table import Table
from segtune.report.text import printable


@dataclass(frozen=True)
class Report:
    html: str
    files: dict[str, bytes]
    """The page's figures and tables, by relative path."""


@dataclass(frozen=True)
class Answer:
    """What the reader came for, set large."""

    headline: str
    details: Sequence[str] = ()


@dataclass(frozen=True)
class Numbers:
    """A row of headline figures, each as (figure, what it is)."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Notes:
    """Things to know before trusting the answer. With none, nothing is shown."""

    items: Sequence[str]


@dataclass(frozen=True)
class Facts:
    """(term, text) pairs."""

    items: Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Charts:
    charts: Sequence[Chart]
    caption: str


@dataclass(frozen=True)
class Picture:
    png: bytes
    caption: str


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence["Block"]


Block: TypeAlias = str | Answer | Numbers | Notes | Facts | Table | Charts | Picture | Section
"""A plain string is a paragraph."""


def render(
    title: str, blocks: Sequence[Block], *, source: str, extra_tables: Iterable[Table] = ()
) -> Report:
    """Make the page and its files.

    ``source`` names the data in every figure and CSV file, and must say so if it is simulated.
    ``extra_tables`` are too long for the page, and become files only.
    """
    files: dict[str, bytes] = {}
    for block in _walk([*blocks, *extra_tables]):
        if isinstance(block, Charts):
            files |= {f"figures/{chart.name}.svg": chart.svg(source) for chart in block.charts}
        elif isinstance(block, Table) and block.name:
            files[f"tables/{block.name}.csv"] = block.csv(source)
    environment = Environment(
        loader=PackageLoader("segtune.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Markup) else printable(str(value)),
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: Markup(base64.b64encode(content).decode())
    environment.filters["kind"] = lambda block: type(block).__name__
    html = environment.get_template("base.html").render(title=title, blocks=blocks, files=files)
    return Report(html, files)


def _walk(blocks: Iterable[Block]) -> Iterator[Block]:
    for block in blocks:
        yield block
        if isinstance(block, Section):
            yield from _walk(block.blocks)
