"""A picture of why a segmenter fails: input, truth and result, coloured by outcome."""

import io
from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw, ImageFont
from PIL.PngImagePlugin import PngInfo

from segtune.counts import OUTCOMES, THRESHOLDS, USUAL_THRESHOLD, Outcome
from segtune.formats import OWN_PICTURE
from segtune.posthoc.phrases import count_of
from segtune.report.preview import preview
from segtune.report.style import GREY, INK, OUTCOME_NAMES
from segtune.sample import Labels, Sample
from segtune.scoring.score import score

Pixels: TypeAlias = NDArray[np.uint8]

# From light to dark, so that they differ without hue too, and errors stand out.
COLOURS: dict[Outcome, str] = {
    "correct": "#c3e6dc",
    "over": "#f0b429",
    "under": "#4a9be0",
    "missed": "#c8401a",
    "noise": "#55308d",
}
# Shades of the fills, not black, so that thin regions keep their colour.
_OUTLINES: dict[Outcome, str] = {
    "correct": "#5f7d75",
    "over": "#846316",
    "under": "#24507b",
    "missed": "#5e1d0b",
    "noise": "#a98ad8",
}
_WHITE = "#ffffff"
_PANEL, _GAP, _BAND, _FONT, _SWATCH = 384, 12, 34, 18, 18
_WIDTH = 3 * _PANEL + 2 * _GAP


def draw_example(sample: Sample, found: Labels, *, simulated: bool = False) -> bytes:
    """One PNG, with every region outlined and coloured by its outcome at T = 0.8."""
    result = score(sample.truth, found, ignore=sample.ignore)
    threshold = THRESHOLDS[USUAL_THRESHOLD]
    rows, columns = _panel_grid(*sample.frame.shape)
    truth, found = (labels[np.ix_(rows, columns)] for labels in (sample.truth, found))
    size = len(columns), len(rows)
    ignored = np.isin(truth, sample.ignore)
    panels = {
        "Input (simulated)" if simulated else "Input": preview(sample.frame, size),
        f"Truth: {count_of(result.truth_regions, 'region')}": _paint(
            truth, result.truth_outcomes(threshold), ignored
        ),
        f"Result: {count_of(result.found_regions, 'region')}": _paint(
            found, result.found_outcomes(threshold), ignored
        ),
    }
    legend = {
        f"{result.counts.of(outcome)[USUAL_THRESHOLD]:,} {OUTCOME_NAMES[outcome]}": (
            _swatch(COLOURS[outcome])
        )
        for outcome in OUTCOMES
    }
    legend["no region"] = _swatch(_WHITE)
    if ignored.any():
        legend["ignored"] = Image.fromarray(_hatching(_SWATCH, _SWATCH))
    file = io.BytesIO()
    mark = PngInfo()
    mark.add_text(*OWN_PICTURE)
    picture = _compose(panels, f"At T = {threshold}:", legend)
    picture.save(file, "PNG", compress_level=3, pnginfo=mark)
    return file.getvalue()


def _panel_grid(height: int, width: int) -> list[NDArray[np.intp]]:
    """The rows and the columns of the image that a panel's pixels show."""
    scale = _PANEL / max(height, width)
    sizes = [(side, max(1, round(side * scale))) for side in (height, width)]
    return [(2 * np.arange(shown) + 1) * side // (2 * shown) for side, shown in sizes]


def _paint(
    labels: Labels, outcomes: Mapping[int, Outcome], ignored: NDArray[np.bool_]
) -> Image.Image:
    ids, indices = np.unique(labels.astype(np.int64), return_inverse=True)
    shades = {outcome: _shades(outcome) for outcome in (*OUTCOMES, None)}
    palette = np.array([shades[outcomes.get(id_)] for id_ in ids.tolist()], dtype=np.uint8)
    pixels = palette.reshape(-1, 3).take(2 * indices + _borders(labels), axis=0)
    if ignored.any():
        pixels[ignored] = _hatching(*labels.shape)[ignored]
    return Image.fromarray(pixels)


def _shades(outcome: Outcome | None) -> list[tuple[int, ...]]:
    """A region's fill and its outline."""
    colours = (COLOURS[outcome], _OUTLINES[outcome]) if outcome else (_WHITE, _WHITE)
    return [ImageColor.getrgb(colour) for colour in colours]


def _borders(labels: NDArray[Any]) -> NDArray[np.bool_]:
    around = np.pad(labels, 1, mode="edge")
    neighbours = around[:-2, 1:-1], around[2:, 1:-1], around[1:-1, :-2], around[1:-1, 2:]
    return np.asarray(np.any([labels != neighbour for neighbour in neighbours], axis=0))


def _hatching(height: int, width: int) -> Pixels:
    stripes = np.add.outer(np.arange(height), np.arange(width)) % 7 < 2
    return np.where(stripes, 150, 240).astype(np.uint8)[..., None].repeat(3, axis=2)


def _swatch(colour: str) -> Image.Image:
    return Image.new("RGB", (_SWATCH, _SWATCH), colour)


def _compose(
    panels: Mapping[str, Image.Image], heading: str, legend: Mapping[str, Image.Image]
) -> Image.Image:
    height = max(panel.height for panel in panels.values())
    canvas = Image.new("RGB", (_WIDTH + 2, height + 2 * _BAND + _GAP), _WHITE)
    pen = ImageDraw.Draw(canvas)
    font = ImageFont.load_default(_FONT)

    def write(text: str, left: int, middle: int) -> int:
        pen.text((left, middle), text, fill=INK, font=font, anchor="lm")
        return left + round(font.getlength(text))

    def place(picture: Image.Image, left: int, top: int) -> None:
        canvas.paste(picture, (left, top))
        pen.rectangle((left - 1, top - 1, left + picture.width, top + picture.height), outline=GREY)

    for index, (title, panel) in enumerate(panels.items()):
        left = 1 + index * (_PANEL + _GAP)
        write(title, left, _BAND // 2)
        place(panel, left, _BAND)
    middle = canvas.height - _BAND // 2 - _GAP // 2
    end = write(heading, 1, middle)
    for meaning, swatch in legend.items():
        place(swatch, end + _GAP + 4, middle - _SWATCH // 2)
        end = write(meaning, end + _GAP + _SWATCH + 10, middle)
    return canvas
