"""Shapes set out on a floor before a backdrop, and the datasets made of such scenes."""

from collections.abc import Callable, Sequence
from functools import partial
from random import Random
from typing import Annotated, TypeAlias, TypeVar

from pydantic import Field

from segtune.datasets.contract import Dataset, Item
from segtune.datasets.simulated.curved import CURVED_SHAPES
from segtune.datasets.simulated.polyhedra import POLYHEDRA
from segtune.datasets.simulated.scanner import scan
from segtune.datasets.simulated.solids import ORIGIN, Cut, Pose, Scene, Shape, Solid, Z, cos_sin
from segtune.sample import Sample

Scenes: TypeAlias = Annotated[int, Field(ge=1, le=10_000)]
Size: TypeAlias = Annotated[int, Field(ge=16, le=4096)]
_Maker: TypeAlias = Callable[[Random], Shape]
_Option = TypeVar("_Option")

_ROOM = (Solid(None, (Cut(ORIGIN, Z),)), Solid(None, (Cut((0, 50, 0), (0, -0.88, 0.48)),)))
_PLACES = ((-52, -22), (42, -10), (-22, -108), (60, -92))


def sim_planar(scenes: Scenes = 40, size: Size = 512, seed: int = 0) -> Dataset:
    """Simulated range images of polyhedra. A smaller ``size`` shows the same view."""
    return _dataset("sim_planar", POLYHEDRA, (1, 2, 3, 3, 4, 4), scenes, size, seed)


def sim_curved(scenes: Scenes = 40, size: Size = 512, seed: int = 0) -> Dataset:
    """Simulated range images of planes, cylinders, spheres, cones and tori."""
    return _dataset("sim_curved", CURVED_SHAPES, (2, 3, 3, 3), scenes, size, seed)


def _dataset(
    name: str, makers: Sequence[_Maker], crowds: Sequence[int], scenes: int, size: int, seed: int
) -> Dataset:
    """``crowds`` holds the numbers of shapes that a scene may have."""
    items = (
        Item(f"scene{index:02}", partial(_render, makers, crowds, size, f"{name} {seed} {index}"))
        for index in range(scenes)
    )
    return Dataset(name, tuple(items), simulated=True)


def _render(makers: Sequence[_Maker], crowds: Sequence[int], size: int, seed: str) -> Sample:
    random = Random(seed)
    floor = _floor(random)
    scene: Scene = [(_ROOM, floor)]
    places = sorted(_PLACES, key=lambda _: random.random())
    for x, y in places[: _pick(crowds, random)]:
        place = x + random.uniform(-8, 8), y + random.uniform(-8, 8), 0
        pose = floor.moved(place, turn=random.uniform(0, 360))
        scene.append((_pick(makers, random)(random), pose))
    return scan(scene, size, random)


def _floor(random: Random) -> Pose:
    """The floor's frame, much as ABW's camera saw it: x runs along the backdrop, y towards it."""
    cos_yaw, sin_yaw = cos_sin(random.uniform(23, 26))
    cos_tilt, sin_tilt = cos_sin(random.uniform(27, 32))
    x = cos_yaw, 0, sin_yaw
    y = -sin_yaw * cos_tilt, -sin_tilt, cos_yaw * cos_tilt
    z = sin_yaw * sin_tilt, -cos_tilt, -cos_yaw * sin_tilt
    return Pose((0, 0, random.uniform(950, 962)), x, y, z)


def _pick(options: Sequence[_Option], random: Random) -> _Option:
    # Random.choice may change between Python versions.
    return options[int(random.random() * len(options))]
