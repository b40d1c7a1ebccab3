"""Shapes of planes, cylinders, spheres, cones and tori, each of random proportions.

A silo, a rounded block and an elbow have smooth joins: faces that meet with no crease.
"""

from random import Random

from segtune.datasets.simulated.solids import ORIGIN, Round, Shape, Solid, X, Y, Z, block, cos_sin

_CLEAR = 1.0  # mm between a body and the sides of its box that must not show


def _upright(radius: float, bottom: float, top: float, body: Round) -> Solid:
    reach = radius + _CLEAR
    return block((-reach, -reach, bottom), (reach, reach, top), body=body)


def can(random: Random) -> Shape:
    radius = random.uniform(18, 34)
    return (_upright(radius, 0, random.uniform(40, 90), Round(ORIGIN, Z, radius)),)


def roller(random: Random) -> Shape:
    """A cylinder on its side."""
    radius, half = random.uniform(15, 26), random.uniform(25, 42)
    reach, body = radius + _CLEAR, Round((0, 0, radius), X, radius)
    return (block((-half, -reach, 0), (half, reach, radius + reach), body=body),)


def ball(random: Random) -> Shape:
    radius = random.uniform(20, 36)
    return (_upright(radius, 0, 2 * radius + _CLEAR, Round((0, 0, radius), Z, radius, ring=0)),)


def cone(random: Random) -> Shape:
    """Pointed or cut short."""
    radius, apex = random.uniform(26, 38), random.uniform(65, 110)
    top = apex * min(random.uniform(0.45, 1.3), 1)
    return (_upright(radius, 0, top, Round(ORIGIN, Z, radius, taper=radius / apex)),)


def bottle(random: Random) -> Shape:
    """A cylinder with a conical shoulder."""
    radius, height = random.uniform(20, 30), random.uniform(30, 55)
    taper = random.uniform(0.4, 0.9)
    shoulder = Round((0, 0, height), Z, radius, taper=taper)
    return (
        _upright(radius, 0, height, Round(ORIGIN, Z, radius)),
        _upright(radius, height, height + 0.6 * radius / taper, shoulder),
    )


def doughnut(random: Random) -> Shape:
    """A torus, flat on the floor or propped up."""
    ring, radius = random.uniform(22, 30), random.uniform(9, 14)
    cos, sin = cos_sin(max(random.uniform(-20, 50), 0))
    height, reach = radius + ring * sin, ring + radius
    body = Round((0, 0, height), (sin, 0, cos), radius, ring)
    return (_upright(reach, 0, 2 * height + _CLEAR, body),)


def silo(random: Random) -> Shape:
    """A cylinder under half a sphere."""
    radius, height = random.uniform(20, 32), random.uniform(30, 60)
    dome = Round((0, 0, height), Z, radius, ring=0)
    return (
        _upright(radius, 0, height, Round(ORIGIN, Z, radius)),
        _upright(radius, height, height + radius + _CLEAR, dome),
    )


def rounded_block(random: Random) -> Shape:
    """Its top runs into one side through a quarter of a cylinder."""
    x, y, z = random.uniform(24, 36), random.uniform(16, 26), random.uniform(48, 75)
    radius = random.uniform(18, 28)
    left, low = x - radius, z - radius
    return (
        block((-x, -y, 0), (left, y, z)),
        block((left, -y, 0), (x, y, low)),
        block((left, -y, low), (x + _CLEAR, y, z + _CLEAR), body=Round((left, 0, low), Y, radius)),
    )


def elbow(random: Random) -> Shape:
    """An upright pipe that bends through a quarter of a torus."""
    radius, bend, height = random.uniform(13, 18), random.uniform(26, 36), random.uniform(25, 45)
    reach, torus = radius + _CLEAR, Round((bend, 0, height), Y, radius, ring=bend)
    return (
        _upright(radius, 0, height, Round(ORIGIN, Z, radius)),
        block((-reach, -reach, height), (bend, reach, height + bend + reach), body=torus),
    )


CURVED_SHAPES = (can, roller, ball, cone, bottle, doughnut, silo, rounded_block, elbow)
