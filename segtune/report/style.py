"""The look that all figures share. Colours differ in lightness too, for colour-blind readers."""

from typing import Any

from segtune.counts import Outcome

OUTCOME_NAMES: dict[Outcome, str] = {
    "correct": "correct",
    "over": "over-segmented",
    "under": "under-segmented",
    "missed": "missed",
    "noise": "noise",
}

INK = "#1c2430"
MUTED = "#5b6675"
GRID = "#e3e7ec"
GREY = "#8d97a5"
BLUE = "#0072b2"
ORANGE = "#d55e00"

# Okabe and Ito's palette, without its yellow, which is faint on white.
_COLOURS = (BLUE, ORANGE, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", INK)
_MARKERS = "os^Dv<>"
MAX_SERIES = len(_COLOURS)

BASELINE: dict[str, Any] = {"color": MUTED, "linestyle": "--"}
"""The line that the others are measured against."""

RC: dict[str, Any] = {
    "svg.fonttype": "none",  # text stays text
    "svg.hashsalt": "segtune",  # the same figure gives the same file
    "text.parse_math": False,  # a $ in a name is a $
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "font.size": 8.5,
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "grid.color": GRID,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": MUTED,
    "ytick.labelcolor": MUTED,
    "lines.linewidth": 1.5,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "legend.fontsize": 8,
}


def series(index: int) -> dict[str, Any]:
    """The style of one line among several: a colour and, for grey print, a marker."""
    return {"color": _COLOURS[index % MAX_SERIES], "marker": _MARKERS[index % MAX_SERIES]}
