"""What scenes are built from. Lengths are millimetres; in a shape's own frame, z is up."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

Vector: TypeAlias = tuple[float, float, float]

ORIGIN, X, Y, Z = (0.0, 0.0, 0.0), (1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def unit(vector: Vector) -> Vector:
    length = math.sqrt(dot(vector, vector))
    return vector[0] / length, vector[1] / length, vector[2] / length


def cos_sin(degrees: float) -> tuple[float, float]:
    """Rounded, because maths libraries disagree on the last bit."""
    angle = math.radians(degrees)
    return round(math.cos(angle), 9), round(math.sin(angle), 9)


class Cut(NamedTuple):
    """Removes all that lies beyond a plane."""

    point: Vector
    outward: Vector


class Round(NamedTuple):
    """A body of revolution: the points within ``radius`` of a line or of a circle."""

    centre: Vector
    axis: Vector
    radius: float
    ring: float | None = None
    """The circle's radius, which is 0 for a sphere; None for a cylinder or a cone."""
    taper: float = 0.0
    """How much a cone's radius shrinks per millimetre along the axis."""


@dataclass(frozen=True)
class Solid:
    """What is left of a box after some cuts and, if it has a body, inside that body."""

    box: tuple[Vector, Vector] | None
    """Its lowest and highest corners; None for all of space."""
    cuts: tuple[Cut, ...] = ()
    body: Round | None = None

    @property
    def sides(self) -> tuple[Cut, ...]:
        if self.box is None:
            return self.cuts
        low, high = self.box
        upper = [Cut(high, axis) for axis in (X, Y, Z)]
        lower = [Cut(low, (-x, -y, -z)) for x, y, z in (X, Y, Z)]
        return (*self.cuts, *upper, *lower)

    @property
    def hull(self) -> tuple[Vector, float]:
        """The centre and the squared radius of a sphere that holds it."""
        if self.box is None:
            return ORIGIN, math.inf
        (left, front, bottom), (right, back, top) = self.box
        diagonal = right - left, back - front, top - bottom
        centre = (left + right) / 2, (front + back) / 2, (bottom + top) / 2
        return centre, dot(diagonal, diagonal) / 4


def block(low: Vector, high: Vector, *cuts: Cut, body: Round | None = None) -> Solid:
    return Solid((low, high), cuts, body)


Shape: TypeAlias = tuple[Solid, ...]
"""A union of solids. Their sides that lie in one plane make one face."""


class Pose(NamedTuple):
    """A frame's origin and axes, as the camera sees them."""

    origin: Vector
    x: Vector
    y: Vector
    z: Vector

    def direction(self, vector: Vector) -> Vector:
        x, y, z = (dot(row, vector) for row in zip(self.x, self.y, self.z, strict=True))
        return x, y, z

    def point(self, point: Vector) -> Vector:
        x, y, z = self.direction(point)
        return self.origin[0] + x, self.origin[1] + y, self.origin[2] + z

    def moved(self, to: Vector, *, turn: float) -> "Pose":
        """The frame at the point ``to`` of this one, turned by so many degrees about z."""
        cos, sin = cos_sin(turn)
        x, y = self.direction((cos, sin, 0)), self.direction((-sin, cos, 0))
        return Pose(self.point(to), x, y, self.z)


Scene: TypeAlias = list[tuple[Shape, Pose]]
