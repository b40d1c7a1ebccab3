"""Pictures of right and wrong matches: the window, the patch and the match surface."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from segtune.matching.attempts import answer
from segtune.matching.cases import Case, Cases
from segtune.matching.pairs import stretched
from segtune.matching.study import Outcome
from segtune.report.preview import preview
from segtune.report.style import INK
from segtune.sample import Frame

_EXAMPLES = 3
_WINDOW, _SIDE, _GAP, _BAND = 246, 120, 6, 26
_CARD = _WINDOW + _GAP + _SIDE + 4 * _GAP
_TRUE, _FOUND = "#00b7ff", "#ff8a00"


def examples(outcome: Outcome, cases: Cases, *, right: bool) -> tuple[bytes, Cases] | None:
    """A PNG of a few cases with this outcome, evenly spread and not picked, and those cases."""
    indices = np.flatnonzero(outcome.right == right)
    if not len(indices):
        return None
    chosen = [part[len(part) // 2] for part in np.array_split(indices, _EXAMPLES) if len(part)]
    shown = cases.only(cases.sites[index] for index in chosen)
    canvas = Image.new("RGB", (_EXAMPLES * _CARD, _BAND + _WINDOW), "white")
    for place, (index, case) in enumerate(zip(chosen, shown, strict=True)):
        found = outcome.attempts.found[index]
        surface = answer(outcome.matcher, outcome.learned.setting, case)
        canvas.paste(_card(case, found.tolist(), surface), (place * _CARD, 0))
    file = io.BytesIO()
    canvas.save(file, "PNG", compress_level=3)
    return file.getvalue(), shown


def _card(case: Case, found: Sequence[float], surface: NDArray[np.float32] | None) -> Image.Image:
    card = Image.new("RGB", (_CARD, _BAND + _WINDOW), "white")
    offset = np.hypot(*np.subtract(found, case.site.truth))
    title = "Nothing found" if np.isnan(offset) else f"{offset:.1f} px from the true place"
    ImageDraw.Draw(card).text((0, 2), title, INK, ImageFont.load_default(16))
    card.paste(_marked_window(case, found), (0, _BAND))
    card.paste(preview(Frame(case.patch), (_SIDE, _SIDE)), (_WINDOW + _GAP, _BAND))
    if surface is not None and surface.ndim == 2:
        scores = stretched(np.where(np.isfinite(surface), surface, np.float32("nan")))
        colours = Image.fromarray(colormaps["magma"](scores, bytes=True)).resize((_SIDE, _SIDE))
        card.paste(colours, (_WINDOW + _GAP, _BAND + _SIDE + _GAP))
    return card


def _marked_window(case: Case, found: Sequence[float]) -> Image.Image:
    picture = preview(Frame(case.window), (_WINDOW, _WINDOW))
    scale, side = _WINDOW / len(case.window), len(case.patch)
    for (row, column), colour, width in (case.site.truth, _TRUE, 5), (found, _FOUND, 2):
        if 0 <= row < len(case.window) and 0 <= column < len(case.window):
            box = [scale * edge for edge in (column, row, column + side - 1, row + side - 1)]
            ImageDraw.Draw(picture).rectangle(box, outline=colour, width=width)
    return picture
