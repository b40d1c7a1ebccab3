"""Dividing the areas between edges until each is one surface."""

from collections.abc import Iterator
from dataclasses import dataclass

from segtune.segmenters.ub_curved.areas import (
    Area,
    connected_parts,
    eroded,
    in_front_of,
    sample_of,
    side_of,
)
from segtune.segmenters.ub_curved.cloud import Cloud
from segtune.segmenters.ub_curved.joins import best_join
from segtune.segmenters.ub_curved.patches import SAMPLE_SIZE, Judge, Patch, cost_of
from segtune.segmenters.ub_curved.surfaces import PLANE

_THICKEST_EDGE = 5  # pixels added to each side, in all
_MOST_CUTS = 4  # one within another


@dataclass(frozen=True)
class Divider:
    cloud: Cloud
    judge: Judge
    min_area: int

    def divide(self, area: Area) -> Iterator[tuple[Area, Patch]]:
        """The area's connected parts that are one surface each."""
        for part in self._parts(area):
            yield from self._divide(part, _THICKEST_EDGE, _MOST_CUTS)

    def _divide(self, area: Area, thickenings: int, cuts: int) -> Iterator[tuple[Area, Patch]]:
        patch = self.judge.fit(sample_of(area, self.cloud.pixels, SAMPLE_SIZE))
        is_good = self.judge.accepts(patch)
        parts: list[Area] = []
        # Even a good quadric may be two planes, joined through a gap in their edge.
        if not (is_good and patch.kind == PLANE):
            parts, thickenings = self._close_gaps(area, thickenings)
        if not parts and not is_good and cuts:
            parts, cuts = self._cut_at_join(area, patch), cuts - 1
        if not parts:
            yield area, patch
        for part in parts:
            yield from self._divide(part, thickenings, cuts)

    def _close_gaps(self, area: Area, thickenings: int) -> tuple[list[Area], int]:
        """The parts that an area falls into as its edges thicken, if any; and the steps left."""
        for left in reversed(range(thickenings)):
            area = eroded(area, self.cloud.width)
            if len(parts := self._parts(area)) > 1:
                return parts, left
        return [], thickenings

    def _cut_at_join(self, area: Area, whole: Patch) -> list[Area]:
        """The parts on both sides of the likeliest join; none if one surface does as well."""
        plane = best_join(whole.sample)
        in_front = in_front_of(plane, whole.sample)
        if in_front.all() or not in_front.any():
            return []
        halves = [self.judge.fit(whole.sample[side]) for side in (in_front, ~in_front)]
        # A quadric can mimic two planes closely, so they need only match it.
        is_crease = whole.kind != PLANE and all(half.kind == PLANE for half in halves)
        if self.judge.is_one(whole, halves) and not (is_crease and cost_of(halves) < whole.cost):
            return []
        sides = (side_of(area, self.cloud.pixels, plane, front) for front in (True, False))
        return [part for side in sides for part in self._parts(side)]

    def _parts(self, area: Area) -> list[Area]:
        return connected_parts(area, self.cloud.width, self.min_area)
