"""One small plot, as SVG. A page sets several side by side, or one under another on a phone."""

import io
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from segtune.report.style import MUTED, RC
from segtune.report.text import printable, shorten

# In inches. Margins are fixed, for measuring them would take longer than drawing.
_TOP, _BOTTOM, _EDGE, _LEGEND_ROW = 0.5, 0.48, 0.06, 0.17
_LETTER = 0.068


@dataclass(frozen=True)
class Chart:
    name: str
    """The file is ``figures/NAME.svg``."""
    title: str
    x: str
    y: str
    draw: Callable[[Axes], object]
    """Fills the axes. Whatever it gives a ``label`` appears in the legend."""
    width: float = 3.5
    height: float = 1.8
    """Of the axes alone. Like the other lengths, in inches."""
    left: float = 0.68
    right: float = 0.2

    def svg(self, source: str) -> bytes:
        """Draw the chart, with the name of its data under the title."""
        with matplotlib.rc_context(), warnings.catch_warnings():
            matplotlib.rcdefaults()  # the user's own settings may call for LaTeX
            matplotlib.rcParams.update(RC)  # type: ignore[arg-type]
            warnings.filterwarnings("ignore", "Glyph .* missing")  # the viewer's fonts draw it
            file = io.BytesIO()
            metadata = {"Title": printable(self.title), "Date": None, "Creator": None}
            self._figure(source).savefig(file, format="svg", metadata=metadata)
        return file.getvalue()

    def _figure(self, source: str) -> Figure:
        figure = Figure()
        axes = figure.add_axes((0, 0, 1, 1))
        axes.locator_params(nbins=5, steps=[1, 2, 5, 10])
        axes.grid(axis="y")
        self.draw(axes)
        room = self.width - 2 * _EDGE
        axes.set_xlabel(_fit(self.x, room - self.left))
        axes.set_ylabel(_fit(self.y, self.height + _TOP))

        bottom = _BOTTOM + self._add_legend(figure, axes)
        height = bottom + self.height + _TOP
        figure.set_size_inches(self.width, height)
        inner = self.width - self.left - self.right
        axes.set_position(
            (self.left / self.width, bottom / height, inner / self.width, self.height / height)
        )
        inches = figure.dpi_scale_trans
        title = _fit(self.title, room / 1.15)
        figure.text(_EDGE, height - 0.17, title, transform=inches, weight="bold")
        figure.text(
            _EDGE,
            height - 0.33,
            _fit(f"Data: {source}", room),
            transform=inches,
            color=MUTED,
            size=8,
        )
        return figure

    def _add_legend(self, figure: Figure, axes: Axes) -> float:
        """Put a legend under the axes, where it hides nothing, and return its height."""
        handles, labels = axes.get_legend_handles_labels()
        if not handles:
            return 0
        labels = [_fit(label.strip(), self.width - 0.6) for label in labels]
        columns = int(self.width / (0.5 + _LETTER * max(map(len, labels))))
        columns = max(1, min(columns, len(labels)))
        figure.legend(handles, labels, loc="lower center", ncols=columns, columnspacing=1.2)
        return 0.1 + _LEGEND_ROW * math.ceil(len(labels) / columns)


def legend_label(name: str) -> str:
    """A user's name as a ``label``. Matplotlib hides labels that start with an underscore."""
    return f" {name}"


def _fit(text: str, inches: float) -> str:
    return shorten(text, int(inches / _LETTER))
