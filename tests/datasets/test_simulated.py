import hashlib
from concurrent.futures import ThreadPoolExecutor
from random import Random

import numpy as np
import pytest
from scipy import ndimage

from segtune.datasets.simulated import sim_curved, sim_planar
from segtune.datasets.simulated.polyhedra import step
from segtune.datasets.simulated.raycast import NO_FACE, cast, tabulate
from segtune.datasets.simulated.scanner import scan
from segtune.datasets.simulated.solids import ORIGIN, Cut, Pose, Round, Solid, X, Y, Z, block, unit

CAMERA = Pose(ORIGIN, X, Y, Z)
WALL = Solid(None, (Cut((0, 0, 1050), (0, 0, -1)),))


def load(dataset):
    return [item.load() for item in dataset.items]


def digest(samples):
    arrays = (array for sample in samples for array in (sample.frame.image, sample.truth))
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()[:16]


def plane_errors(sample):
    points = sample.frame.as_input("points").astype(float)
    regions = (points[sample.truth == label] for label in range(1, sample.truth.max() + 1))
    return [np.linalg.svd(p - p.mean(axis=0), compute_uv=False)[2] / len(p) ** 0.5 for p in regions]


def first_hit(solids, towards=Z, start=ORIGIN, limit=np.inf):
    return cast(tabulate([(solids, CAMERA)]), start, towards, limit)


@pytest.fixture(scope="module")
def planar():
    return load(sim_planar())


@pytest.fixture(scope="module")
def curved():
    return load(sim_curved())


@pytest.mark.parametrize("make", [sim_planar, sim_curved])
def test_a_dataset_says_that_it_is_simulated(make):
    dataset = make()
    assert (dataset.name, dataset.simulated) == (make.__name__, True)
    assert len({item.name for item in dataset.items}) == 40


def test_the_scenes_are_the_same_on_every_machine(planar, curved):
    assert (digest(planar), digest(curved)) == ("83b5da12b4c2a002", "4e99484d0c618edd")


def test_a_scene_depends_on_the_seed_and_its_number_alone():
    few = load(sim_planar(scenes=3, size=64))
    with ThreadPoolExecutor(2) as threads:
        items = reversed(sim_planar(scenes=5, size=64).items)
        more = list(threads.map(lambda item: item.load(), items))[::-1]
    assert digest(more[:3]) == digest(few)
    others = load(sim_planar(scenes=3, size=64, seed=1))
    assert len({digest([sample]) for sample in more + others}) == 8


def test_a_smaller_size_shows_the_same_view(planar):
    for small, full in zip(load(sim_planar(scenes=4, size=128)), planar, strict=False):
        gaps = np.abs(small.frame.as_input("points") - full.frame.as_input("points")[2::4, 2::4])
        assert np.nanpercentile(gaps, 95) < 2


def test_planar_scenes_are_like_abw(planar):
    # ABW has 15.2 regions an image, 19% to 37% unmeasured, and a plane-fit RMS of 0.3 to 0.7.
    assert np.mean([sample.truth.max() for sample in planar]) == pytest.approx(15.2, abs=1.5)
    assert 0.19 < np.mean([np.isnan(sample.frame.depth) for sample in planar]) < 0.37
    errors = np.concatenate([plane_errors(sample) for sample in planar[:10]])
    assert 0.3 < np.median(errors) < 0.7
    assert errors.max() < 1


def test_curved_scenes_have_about_nine_regions_and_many_are_no_planes(curved):
    assert np.mean([sample.truth.max() for sample in curved]) == pytest.approx(9, abs=1)
    errors = np.concatenate([plane_errors(sample) for sample in curved[:10]])
    assert 0.3 < np.mean(errors > 1) < 0.7


def test_regions_are_measured_connected_and_no_slivers(planar, curved):
    for sample in planar[:4] + curved[:4]:
        assert np.array_equal(np.isnan(sample.frame.depth), sample.frame.image == 0)
        assert not sample.truth[sample.frame.image == 0].any()
        for label in range(1, sample.truth.max() + 1):
            region = sample.truth == label
            assert region.sum() >= 60
            assert ndimage.label(region, np.ones((3, 3)))[1] == 1


def test_a_block_throws_its_shadow_away_from_the_projector():
    cube = block((0, -20, 900), (40, 20, 940))
    sample = scan([((WALL,), CAMERA), ((cube,), CAMERA)], 128, Random(0))
    row = sample.truth[64]
    on_cube = np.flatnonzero(sample.frame.depth[64] < 950)
    left, right = on_cube[-1] - 25, on_cube[-1] + 1
    assert (row[left], row[right]) == (0, sample.truth[0, 64])
    assert row[right - 2] not in (0, row[right])


def test_sides_in_one_plane_are_one_face():
    shape = step(Random(0))
    (left, _, _), (right, _, top) = shape[0].box[0], shape[1].box[1]
    low = first_hit(shape, Y, start=(left + 1, -100.0, 1.0))
    assert first_hit(shape, Y, start=(right - 1, -100.0, top - 1)) == low
    down = (0.0, 0.0, -1.0)
    tops = {first_hit(shape, down, start=(x, 0.0, 200.0))[1] for x in (left + 1, right - 1)}
    assert len(tops | {low[1], NO_FACE}) == 4


@pytest.mark.parametrize(
    ("body", "equation"),
    [
        (Round((0, 0, 900), Y, 30), lambda x, y, z: np.hypot(x, z) - 30),
        (Round((0, 0, 900), Y, 30, ring=0), lambda x, y, z: np.linalg.norm([x, y, z]) - 30),
        (Round((0, 0, 900), Y, 30, taper=0.3), lambda x, y, z: np.hypot(x, z) + 0.3 * y - 30),
        (Round((0, 0, 900), Z, 15, ring=25), lambda x, y, z: np.hypot(np.hypot(x, y) - 25, z) - 15),
    ],
    ids=["cylinder", "sphere", "cone", "torus"],
)
def test_rays_stop_on_the_near_side_of_a_body(body, equation):
    solids = (block((-60, -60, 840), (60, 60, 960), body=body),)
    for x, y in np.random.default_rng(0).uniform(10, 18, (20, 2)).tolist():
        towards = unit((x, y, 900.0))
        distance, face = first_hit(solids, towards)
        offset = np.multiply(towards, distance) - body.centre
        assert face != NO_FACE
        assert equation(*offset) == pytest.approx(0, abs=0.01)
        assert offset[2] < 0


def test_rays_pass_through_a_torus_and_end_at_their_limit():
    torus = block((-50, -50, 880), (50, 50, 920), body=Round((0, 0, 900), Z, 10, ring=30))
    assert first_hit((torus, WALL))[0] == 1050
    assert first_hit((torus, WALL), limit=1000.0) == (1000, NO_FACE)
