"""Cases: a sensed patch, and a reference window in which to find it."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, product
from typing import NamedTuple

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from segtune.errors import UserError, refuse_if_any
from segtune.matching.contract import Image
from segtune.matching.pairs import Pairs, Scene

# A gap that both images share is a landmark, which would flatter every matcher.
_MOST_MISSING = 0.05
_LEAST_PATCH, _LEAST_MARGIN = 8, 16


@dataclass(frozen=True)
class Layout:
    """The sizes of a case, in pixels. The defaults are the paper's."""

    patch: int = 80
    window: int = 240
    tolerance: float = 3.0
    """A match is right when it is nearer than this to the true place."""

    def __post_init__(self) -> None:
        if self.patch < _LEAST_PATCH:
            raise UserError(f"patch: {self.patch} pixels are too few. Use {_LEAST_PATCH} or more.")
        if self.window < self.patch + _LEAST_MARGIN:
            raise UserError(
                f"window: {self.window} pixels leave no room to search for a patch of "
                f"{self.patch}. Use {self.patch + _LEAST_MARGIN} or more, or a smaller patch."
            )


class Site(NamedTuple):
    """Where a case lies: the top left corners, as row and column, in its scene's two images."""

    scene: str
    patch: tuple[int, int]
    window: tuple[int, int]

    @property
    def truth(self) -> tuple[int, int]:
        """The patch's place in the window, if the images are co-registered."""
        return self.patch[0] - self.window[0], self.patch[1] - self.window[1]

    def __str__(self) -> str:
        return f"scene {self.scene}, row {self.patch[0]}, column {self.patch[1]}"


class Case(NamedTuple):
    site: Site
    window: Image
    patch: Image


@dataclass(frozen=True)
class Cases:
    """Cases that are cut anew at each pass, so that only a scene or two is ever in memory."""

    pairs: Pairs
    layout: Layout
    sites: tuple[Site, ...]
    """Scene by scene."""
    notes: tuple[str, ...] = ()

    @property
    def scenes(self) -> list[str]:
        return list(dict.fromkeys(site.scene for site in self.sites))

    @property
    def scene_numbers(self) -> NDArray[np.intp]:
        """Each case's place in ``scenes``."""
        numbers = {scene: number for number, scene in enumerate(self.scenes)}
        return np.array([numbers[site.scene] for site in self.sites], np.intp)

    def only(self, sites: Iterable[Site]) -> "Cases":
        return Cases(self.pairs, self.layout, tuple(sites), self.notes)

    def __len__(self) -> int:
        return len(self.sites)

    def __iter__(self) -> Iterator[Case]:
        scenes = {scene.name: scene for scene in self.pairs.scenes}
        for name, sites in groupby(self.sites, key=lambda site: site.scene):
            reference, sensed = scenes[name].load()
            for site in sites:
                window = _filled(_square(reference, site.window, self.layout.window))
                yield Case(site, window, _filled(_square(sensed, site.patch, self.layout.patch)))


class _Survey(NamedTuple):
    sites: tuple[Site, ...] = ()
    left_out: int = 0
    problem: str | None = None


def cut_cases(
    pairs: Pairs, layout: Layout, *, seed: int = 0, workers: int = 1, labelled: bool = True
) -> Cases:
    """Tile each sensed image with patches, and put a window round each at a seeded place.

    Unless the cases must be ``labelled`` with their true places, a pair may also be one
    ready-made window and patch.
    """
    surveys: list[_Survey] = Parallel(workers, backend="threading")(
        delayed(_survey)(scene, layout, seed, labelled) for scene in pairs.scenes
    )
    refuse_if_any([survey.problem for survey in surveys if survey.problem])
    sites = tuple(site for survey in surveys for site in survey.sites)
    cause = (
        f"over {_MOST_MISSING:.0%} of the patch has no data in one of the images. If zeros at an "
        "image's edge are real ground, set nodata=null."
    )
    if not sites:
        raise UserError(f"pairs: {pairs.name} gives no case, because everywhere {cause}")
    left_out = sum(survey.left_out for survey in surveys)
    note = f"Left out {left_out} of {left_out + len(sites)} cases, where {cause}"
    return Cases(pairs, layout, sites, (note,) if left_out else ())


def _survey(scene: Scene, layout: Layout, seed: int, labelled: bool) -> _Survey:
    try:
        reference, sensed = scene.load()
    except UserError as error:
        return _Survey(problem=str(error))
    shapes = reference.shape, sensed.shape
    if not labelled and shapes == ((layout.window,) * 2, (layout.patch,) * 2):
        sites, images = [Site(scene.name, (0, 0), (0, 0))], [sensed]
    elif problem := _size_problem(reference, sensed, layout, labelled):
        return _Survey(problem=f"scene {scene.name}: {problem}")
    else:
        sites, images = _sites(scene.name, sensed.shape, layout, seed), [reference, sensed]

    def has_data(site: Site) -> bool:
        patches = (_square(image, site.patch, layout.patch) for image in images)
        return all(np.isnan(patch).mean() <= _MOST_MISSING for patch in patches)

    kept = tuple(filter(has_data, sites))
    return _Survey(kept, len(sites) - len(kept))


def _size_problem(reference: Image, sensed: Image, layout: Layout, labelled: bool) -> str | None:
    first, second = (f"{image.shape[1]}x{image.shape[0]}" for image in (reference, sensed))
    window, patch = (f"{side}x{side}" for side in (layout.window, layout.patch))
    ready_made = f"Give the predictor's own sizes, a {window} reference and a sensed {patch}"
    if first != second:
        mend = "Resample them to one grid" if labelled else f"{ready_made}, or images of one size"
        return f"the sizes differ: the reference is {first} and the sensed image {second}. {mend}."
    if min(reference.shape) < layout.window:
        mend = "Remove it, or set a smaller window and patch" if labelled else ready_made
        return f"its images, {first}, are smaller than the window, {window}. {mend}."
    return None


def _sites(scene: str, shape: tuple[int, ...], layout: Layout, seed: int) -> list[Site]:
    # Seeded by name too, so that adding a scene moves no other scene's windows.
    random = np.random.default_rng([seed, zlib.crc32(scene.encode())])

    def window_start(start: int, length: int) -> int:
        first = max(0, start + layout.patch - layout.window)
        return int(random.integers(first, min(start, length - layout.window), endpoint=True))

    starts = (range(n % layout.patch // 2, n - layout.patch + 1, layout.patch) for n in shape)
    return [
        Site(scene, (row, column), (window_start(row, shape[0]), window_start(column, shape[1])))
        for row, column in product(*starts)
    ]


def _square(image: Image, corner: tuple[int, int], side: int) -> Image:
    row, column = corner
    return image[row : row + side, column : column + side]


def _filled(image: Image) -> Image:
    """A copy whose gaps hold the mean, which adds nothing to a correlation."""
    filled, missing = image.copy(), np.isnan(image)
    if missing.any():
        filled[missing] = 0 if missing.all() else image[~missing].mean()
    return filled
