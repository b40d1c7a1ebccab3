"""Facets of a curved surface are no planes, and are left without a region."""

import math

import numpy as np

from segtune.compiled import kernel
from segtune.segmenters.geometry import Moments, Point, add_moments, add_point, dot, no_moments
from segtune.segmenters.planes.layout import (
    Edges,
    Members,
    Seams,
    find_seams,
    reassign,
    sample_members,
)
from segtune.segmenters.planes.scan import Samples, Scan, sample_at
from segtune.segmenters.planes.surface import (
    FREE,
    Indices,
    Regions,
    Surface,
    cosine,
    fit_surface,
    fit_surfaces,
    mean_square,
    normal_of,
    residual,
    surface_at,
)

_SHARPEST_BEND = math.cos(math.radians(60))
_MOST_UNEQUAL = 6.0  # Facets are alike in area; a table does not go with the fillet beside it.
_LEAST_SEAM = 0.3  # of the smaller region's side
_LEAST_SHARE = 0.4  # of the pair's bend: 1 on a cylinder, 0 beside a crease
_SIGNIFICANT = 4.0  # as a chi-squared
_FIRST_ARM, _SECOND_ARM = Surface(-1.0, 0.0, 0.0), Surface(1.0, 0.0, 0.0)


def drop_curved(scan: Scan, regions: Regions, edges: Edges) -> None:
    """Free both of two neighbours if they bend throughout, and not only where they meet."""
    heirs = np.arange(len(regions.moments), dtype=np.int32)
    seams = find_seams(regions, edges)
    _find_facets(scan.samples, regions, seams, sample_members(regions, edges), heirs)
    reassign(regions, edges, heirs)


@kernel
def _find_facets(
    samples: Samples, regions: Regions, seams: Seams, members: Members, heirs: Indices
) -> None:
    surfaces = fit_surfaces(regions.moments)
    for seam in range(len(seams.pairs)):
        a, b = seams.pairs[seam, 0], seams.pairs[seam, 1]
        areas = regions.moments[a, 0], regions.moments[b, 0]
        planes = surface_at(surfaces, a), surface_at(surfaces, b)
        if (
            max(areas) < _MOST_UNEQUAL * min(areas)
            and seams.starts[seam + 1] - seams.starts[seam] > _LEAST_SEAM * math.sqrt(min(areas))
            and cosine(normal_of(planes[0]), normal_of(planes[1])) > _SHARPEST_BEND
        ):
            profiles = _profile(samples, members, a, planes), _profile(samples, members, b, planes)
            if profiles[0].x * profiles[1].x > 0:  # On one side of the line: they meet in a jump.
                continue
            bend = fit_surface(add_moments(*profiles)).down
            if _shares(profiles[0], _FIRST_ARM, bend) and _shares(profiles[1], _SECOND_ARM, bend):
                heirs[a] = heirs[b] = FREE


@kernel
def _profile(
    samples: Samples, members: Members, region: int, planes: tuple[Surface, Surface]
) -> Moments:
    """A region seen along the line where two planes meet: ``(sideways, sideways ** 2, height)``.

    A surface fitted to these points is a parabola, and the two planes are the arms of a V.
    """
    profile = no_moments()
    for i in range(members.starts[region], members.starts[region + 1]):
        point = sample_at(samples, members.pixels[i])
        first, second = _distance(planes[0], point), _distance(planes[1], point)
        profile = add_point(profile, Point(first - second, (first - second) ** 2, first + second))
    return profile


@kernel
def _shares(profile: Moments, arm: Surface, bend: float) -> bool:
    """Whether a region bends on its own as the pair does, and by more than chance."""
    parabola = fit_surface(profile)
    improvement = mean_square(arm, profile) / mean_square(parabola, profile) - 1
    return parabola.down / bend > _LEAST_SHARE and improvement * profile.n > _SIGNIFICANT


@kernel
def _distance(surface: Surface, point: Point) -> float:
    """Signed, in millimetres."""
    normal = normal_of(surface)
    return residual(surface, point) / (point.z * math.sqrt(dot(normal, normal)))
