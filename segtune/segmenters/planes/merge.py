"""Neighbours that are parts of one plane become one region."""

import math

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import kernel
from segtune.segmenters.geometry import Moments, add_moments, moments_at, store_moments
from segtune.segmenters.planes.layout import Edges, Seams, find_seams, reassign
from segtune.segmenters.planes.noise import Noise, variance
from segtune.segmenters.planes.scan import Scan, owner_at, sample_at
from segtune.segmenters.planes.surface import (
    Indices,
    Regions,
    Surface,
    cosine,
    fit_surface,
    fit_surfaces,
    mean_square,
    normal_of,
    residual,
)
from segtune.segmenters.regions import root_of

_WIDEST_SCRATCH = 4  # pixels of no region that may run through a plane
_LEAST_SCRATCH = 0.3  # of the smaller region's side; corners that nearly touch stay apart
_MOST_ADDED_ERROR = 3.0  # variances
_MOST_BEND = 100.0  # variances; more than this is no fault of the sensor's
_HIGHEST_STEP = 4.0  # standard deviations; one level of a rounded depth is 3.5
_STEP_SPAN = 2  # pixels back from the seam on each side, for sensors smooth a step


def merge_coplanar(
    scan: Scan, noise: Noise, regions: Regions, edges: Edges, merge_angle: float
) -> None:
    """Merge where one plane fits both, or where they meet with no step at a shallow angle.

    The second rule keeps a table whole although the sensor bends it.
    """
    seams = find_seams(regions, edges, _WIDEST_SCRATCH)
    normals = fit_surfaces(regions.moments)[seams.pairs]
    cosines = normals.prod(axis=1).sum(axis=1) / np.linalg.norm(normals, axis=2).prod(axis=1)
    order = np.argsort(-cosines, kind="stable")
    heirs = np.arange(len(regions.moments), dtype=np.int32)
    _merge(scan, noise, regions, seams, order, math.cos(math.radians(merge_angle)), heirs)
    reassign(regions, edges, heirs)


@kernel
def _merge(
    scan: Scan,
    noise: Noise,
    regions: Regions,
    seams: Seams,
    order: NDArray[np.intp],
    least_cosine: float,
    heirs: Indices,
) -> None:
    owners, moments = regions
    for seam in order:
        a, b = root_of(heirs, seams.pairs[seam, 0]), root_of(heirs, seams.pairs[seam, 1])
        if moments[a, 0] < moments[b, 0]:
            a, b = b, a
        large, small = moments_at(moments, a), moments_at(moments, b)
        contacts = seams.contacts[seams.starts[seam] : seams.starts[seam + 1]]
        if a == b or not _adjoin(contacts, scan.width, small.n):
            continue
        both, surface = add_moments(large, small), fit_surface(large)
        strain = max(_added_error(noise, large, both), _added_error(noise, small, both))
        if strain < _MOST_ADDED_ERROR or (
            strain < _MOST_BEND
            and cosine(normal_of(surface), normal_of(fit_surface(small))) > least_cosine
            and _step_height(scan, noise, owners, contacts, surface) < _HIGHEST_STEP
        ):
            heirs[b] = a
            store_moments(moments, a, both)
    for region in range(len(heirs)):
        heirs[region] = root_of(heirs, heirs[region])


@kernel
def _adjoin(contacts: Indices, width: int, smaller_area: float) -> bool:
    for i in range(len(contacts)):
        apart = abs(contacts[i, 1] - contacts[i, 0])
        if apart == 1 or apart == width:
            return True
    return len(contacts) >= _LEAST_SCRATCH * math.sqrt(smaller_area)


@kernel
def _added_error(noise: Noise, part: Moments, whole: Moments) -> float:
    """How much worse the whole's plane suits a part than its own does, in variances."""
    common, own_error = fit_surface(whole), mean_square(fit_surface(part), part)
    unit = max(own_error, variance(noise, common, part.z / part.n))
    return (mean_square(common, part) - own_error) / unit


@kernel
def _step_height(
    scan: Scan, noise: Noise, owners: Indices, contacts: Indices, surface: Surface
) -> float:
    """The mean jump of the measured points across a seam, in standard deviations."""
    samples, width, _ = scan
    total = 0.0
    for i in range(len(contacts)):
        near, far = contacts[i, 0], contacts[i, 1]
        span = _STEP_SPAN * (1 if abs(far - near) < width else width) * (1 if far > near else -1)
        before = sample_at(samples, _further_in(owners, near, -span))
        after = sample_at(samples, _further_in(owners, far, span))
        jump = residual(surface, after) - residual(surface, before)
        total += jump / math.sqrt(variance(noise, surface, before.z))
    return abs(total) / len(contacts)


@kernel
def _further_in(owners: Indices, pixel: int, step: int) -> int:
    return pixel + step if owner_at(owners, pixel + step) == owner_at(owners, pixel) else pixel
