"""The first face that a ray meets. All is in the camera's frame."""

import math
from itertools import count
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from segtune.compiled import inline_kernel
from segtune.datasets.simulated.solids import ORIGIN, Round, Scene, Vector, Z, dot, unit

NO_FACE = 0

_TOUCHING = 1e-3  # mm
_MAX_STEPS = 400

_PLANE = np.dtype([("outward", "f8", 3), ("offset", "f8"), ("face", "i8")])
_BODY = np.dtype(
    [
        ("centre", "f8", 3),
        ("axis", "f8", 3),
        ("radius", "f8"),
        ("ring", "f8"),  # negative for a cylinder or a cone
        ("taper", "f8"),
        ("face", "i8"),  # NO_FACE for a polyhedron
    ]
)
_HULL = np.dtype([("centre", "f8", 3), ("reach2", "f8"), ("first", "i8"), ("stop", "i8")])


class Tables(NamedTuple):
    """A scene as kernels read it."""

    hulls: NDArray[np.void]
    """For each solid, a sphere round it and the range of its planes."""
    bodies: NDArray[np.void]
    planes: NDArray[np.void]


def tabulate(scene: Scene) -> Tables:
    hulls, bodies = [], []
    planes: list[tuple[Vector, float, int]] = []
    new_faces = count(NO_FACE + 1)
    for shape, pose in scene:
        faces: dict[tuple[Vector, float], int] = {}
        for solid in shape:
            first = len(planes)
            for point, outward in solid.sides:
                face = faces.setdefault((outward, dot(point, outward)), next(new_faces))
                normal = pose.direction(unit(outward))
                planes.append((normal, dot(normal, pose.point(point)), face))
            middle, reach2 = solid.hull
            hulls.append((pose.point(middle), reach2, first, len(planes)))
            centre, axis, radius, ring, taper = solid.body or Round(ORIGIN, Z, 0)
            placed = pose.point(centre), pose.direction(unit(axis))
            face = next(new_faces) if solid.body else NO_FACE
            bodies.append((*placed, radius, -1 if ring is None else ring, taper, face))
    return Tables(np.array(hulls, _HULL), np.array(bodies, _BODY), np.array(planes, _PLANE))


@inline_kernel
def cast(tables: Tables, start: Vector, towards: Vector, limit: float) -> tuple[float, int]:
    """The distance to the first face within ``limit`` along a unit vector, and that face."""
    nearest, nearest_face = limit, NO_FACE
    for index in range(len(tables.hulls)):
        hull, body = tables.hulls[index], tables.bodies[index]
        if _passes_by(hull, start, towards):
            continue
        enter, leave, face = _clip(tables.planes, hull, start, towards, nearest)
        if enter < leave and body["face"] != NO_FACE:
            inside = _advance_to(body, start, towards, enter, leave)
            if inside > enter:
                enter, face = inside, body["face"]
        if enter < leave:
            nearest, nearest_face = enter, face
    return nearest, nearest_face


@inline_kernel
def _passes_by(hull: np.void, start: Vector, towards: Vector) -> bool:
    offset = _from(hull["centre"], start)
    along = _dot(offset, towards)
    return bool(_dot(offset, offset) - along * along > hull["reach2"])


@inline_kernel
def _clip(
    planes: NDArray[np.void], hull: np.void, start: Vector, towards: Vector, limit: float
) -> tuple[float, float, int]:
    """Where a ray enters and leaves a solid's polyhedron, and the face that it enters by."""
    enter, leave, face = 0.0, limit, NO_FACE
    for index in range(hull["first"], hull["stop"]):
        plane = planes[index]
        rate = _dot(plane["outward"], towards)
        crossing = (plane["offset"] - _dot(plane["outward"], start)) / rate
        if math.copysign(1.0, rate) > 0:
            leave = min(leave, crossing)
        elif crossing > enter:
            enter, face = crossing, plane["face"]
        if enter >= leave:
            break
    return enter, leave, face


@inline_kernel
def _advance_to(body: np.void, start: Vector, towards: Vector, enter: float, leave: float) -> float:
    """Sphere tracing: a step as long as the distance to the body cannot pass through it."""
    x, y, z = _from(body["centre"], start)
    for _ in range(_MAX_STEPS):
        point = x + enter * towards[0], y + enter * towards[1], z + enter * towards[2]
        gap = _distance(body, point)
        if gap < _TOUCHING or enter >= leave:
            return enter
        enter += gap
    return leave


@inline_kernel
def _distance(body: np.void, offset: Vector) -> float:
    """From the body's surface to a point at this offset from its centre; negative inside."""
    height = _dot(body["axis"], offset)
    off_axis = math.sqrt(max(_dot(offset, offset) - height * height, 0.0))
    if body["ring"] < 0:
        taper = body["taper"]
        return float(off_axis + taper * height - body["radius"]) / math.sqrt(1 + taper * taper)
    off_ring = off_axis - body["ring"]
    return float(math.sqrt(off_ring * off_ring + height * height) - body["radius"])


@inline_kernel
def _from(origin: Vector, point: Vector) -> Vector:
    return point[0] - origin[0], point[1] - origin[1], point[2] - origin[2]


_dot = inline_kernel(dot)
