"""Blocks like those of the ABW scenes, each of random proportions."""

from random import Random

from segtune.datasets.simulated.solids import Cut, Shape, block, cos_sin


def _extent(random: Random) -> tuple[float, float, float]:
    """Half the width, half the depth, and the height."""
    return random.uniform(24, 40), random.uniform(12, 22), random.uniform(42, 92)


def bevelled_block(random: Random) -> Shape:
    x, y, z = _extent(random)
    edge = Cut((x * random.uniform(-0.4, 0.4), 0, z), (random.uniform(0.5, 1.6), 0, 1))
    corner = Cut((-x, -y, z * random.uniform(0.5, 0.7)), (-1, -1, random.uniform(0.7, 1.2)))
    return (block((-x, -y, 0), (x, y, z), edge, corner),)


def house(random: Random) -> Shape:
    x, y, z = _extent(random)
    ridge = (x * random.uniform(-0.3, 0.3), 0, z)
    roofs = (Cut(ridge, (side * random.uniform(0.3, 1.0), 0, 1)) for side in (-1, 1))
    return (block((-x, -y, 0), (x, y, z), *roofs),)


def nut(random: Random) -> Shape:
    """A prism of five to eight sides, upright or tapering."""
    radius, height = random.uniform(22, 32), random.uniform(35, 75)
    sides, lean = int(random.uniform(5, 9)), max(random.uniform(-0.25, 0.25), 0)
    normals = (cos_sin(360 * side / sides) for side in range(sides))
    cuts = (Cut((radius * x, radius * y, 0), (x, y, lean)) for x, y in normals)
    reach = 1.3 * radius
    return (block((-reach, -reach, 0), (reach, reach, height), *cuts),)


def step(random: Random) -> Shape:
    x, y, z = _extent(random)
    riser = x * random.uniform(-0.3, 0.3)
    return (
        block((-x, -y, 0), (x, y, z * random.uniform(0.3, 0.6))),
        block((riser, -y, 0), (x, y, z)),
    )


def ramp(random: Random) -> Shape:
    """A slope that leads up to a tower."""
    x, y, z = _extent(random)
    slope = Cut((-x, 0, z * random.uniform(0.15, 0.3)), (-random.uniform(0.4, 0.8), 0, 1))
    return (
        block((-x, -y, 0), (x, y, z * 0.7), slope),
        block((x * random.uniform(0.2, 0.5), -y, 0), (x, y, z)),
    )


def fork(random: Random) -> Shape:
    """Two posts on a base."""
    x, y, z = _extent(random)
    inner = x - random.uniform(12, 18)
    return (
        block((-x, -y, 0), (x, y, random.uniform(12, 25))),
        block((-x, -y, 0), (-inner, y, z)),
        block((inner, -y, 0), (x, y, z * random.uniform(0.6, 1.0))),
    )


POLYHEDRA = (bevelled_block, house, nut, step, ramp, fork)
