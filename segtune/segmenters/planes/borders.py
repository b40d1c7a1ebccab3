"""Last touches to the borders, near the line where two neighbours' planes intersect.

There a pixel fits both planes, so its own depth says little about where it belongs.
"""

import math
from typing import NamedTuple

from segtune.compiled import kernel
from segtune.segmenters.planes.layout import Edges, Seams, find_seams
from segtune.segmenters.planes.noise import Noise, deviation
from segtune.segmenters.planes.scan import Scan, owner_at, sample_at
from segtune.segmenters.planes.surface import (
    Indices,
    Regions,
    Surface,
    fit_surfaces,
    hand_over,
    surface_at,
    value_at,
)

_REACH = 6  # pixels that a border may move
_TOLERANCE = 8.0  # standard deviations from the plane that a pixel moves to
_SPUR_TOLERANCE = 4.0
_SPUR_HOST = 10.0  # times the area. A sensor bends large planes, which invites the spurs.


class _Front(NamedTuple):
    """One side of a seam."""

    taker: int
    giver: int
    surface: Surface
    """The taker's."""
    line: Surface
    """Gives the pixels from the intersection, positive on the taker's side; 0 with no crease."""


def straighten_borders(scan: Scan, noise: Noise, regions: Regions, edges: Edges) -> None:
    """Move creases to the intersection, and cut off the spurs that have crept along it."""
    _straighten(scan, noise, regions, find_seams(regions, edges))


@kernel
def _straighten(scan: Scan, noise: Noise, regions: Regions, seams: Seams) -> None:
    surfaces = fit_surfaces(regions.moments)
    for seam in range(len(seams.pairs)):
        contacts = seams.contacts[seams.starts[seam] : seams.starts[seam + 1]]
        for side in range(2):
            taker, giver = seams.pairs[seam, side], seams.pairs[seam, 1 - side]
            surface = surface_at(surfaces, taker)
            line = _crease(scan, surface, surface_at(surfaces, giver), contacts, side)
            front = _Front(taker, giver, surface, line)
            for i in range(len(contacts)):
                start = contacts[i, side]
                _advance(scan, noise, regions, front, start, contacts[i, 1 - side] - start)


@kernel
def _crease(scan: Scan, own: Surface, other: Surface, contacts: Indices, side: int) -> Surface:
    """The ``line`` of a front: the planes' difference, if most of the seam is near its zero."""
    across, down = own.across - other.across, own.down - other.down
    height = own.height - other.height
    slope = math.sqrt((across * scan.pitch[0]) ** 2 + (down * scan.pitch[1]) ** 2)
    difference = Surface(across, down, height)
    near, rise = 0, 0.0
    for i in range(len(contacts)):
        inside = value_at(difference, sample_at(scan.samples, contacts[i, side]))
        if abs(inside) < _REACH * slope:
            near += 1
            rise += inside - value_at(difference, sample_at(scan.samples, contacts[i, 1 - side]))
    scale = math.copysign(1.0 / slope, rise) if 2 * near >= len(contacts) else 0.0
    return Surface(across * scale, down * scale, height * scale)


@kernel
def _advance(
    scan: Scan, noise: Noise, regions: Regions, front: _Front, start: int, step: int
) -> None:
    """Take the giver's pixels up to the crease, or right through if the taker goes on beyond."""
    samples, (owners, moments) = scan.samples, regions
    if owner_at(owners, start) != front.taker:
        return
    length, before_crease, worst = 0, 0, 0.0
    while length < _REACH and owner_at(owners, start + (length + 1) * step) == front.giver:
        point = sample_at(samples, start + (length + 1) * step)
        worst = max(worst, deviation(noise, front.surface, point))
        if worst > _TOLERANCE:
            break
        if before_crease == length and 0 < value_at(front.line, point) < _REACH:
            before_crease += 1
        length += 1
    is_spur = (
        owner_at(owners, start + (length + 1) * step) == front.taker
        and worst < _SPUR_TOLERANCE
        and moments[front.taker, 0] > _SPUR_HOST * moments[front.giver, 0]
    )
    for i in range(1, (length if is_spur else before_crease) + 1):
        owners[start + i * step] = front.taker
        hand_over(moments, sample_at(samples, start + i * step), front.giver, front.taker)
