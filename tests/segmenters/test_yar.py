import numpy as np

from segtune.segmenters import yar
from segtune.segmenters.yar.windows import local_planes
from tests.segmenters.range_scenes import count_regions, defaults, plane_depth, pyramid, seen, tile


def run(points, **changes):
    return yar.segment(points, **defaults("yar", **changes))


def test_normals_stay_true_up_to_a_crease():
    faces = np.stack([plane_depth((40, 60), 1), plane_depth((40, 60), -1)])
    normals = local_planes(seen(faces.max(axis=0)), 17).normals
    expected = np.array([[1, 0, -1], [-1, 0, -1]])[faces.argmax(axis=0)] / np.sqrt(2)
    np.testing.assert_allclose(normals, expected, atol=1e-3)


def test_a_face_narrower_than_the_window_gets_its_normal():
    points, truth = tile(12, 50)
    np.testing.assert_allclose(local_planes(points, 17).normals[truth == 2, 2], -1, atol=1e-6)


def test_seeds_are_the_measured_pixels_with_the_smoothest_first():
    points = seen(plane_depth((40, 80)), noise=0.1)
    points[:, :40] = seen(plane_depth((40, 80)), noise=2.0)[:, :40]
    points[5, 5] = np.nan
    seeds = local_planes(points, 9).seeds
    assert np.array_equal(np.sort(seeds), np.flatnonzero(~np.isnan(points[..., 2])))
    assert (seeds[:1000] % 80 >= 39).all()


def test_angle_decides_whether_a_crease_is_a_border():
    points, _ = pyramid()
    loose = {"plane_distance": 100}
    assert count_regions(run(points, angle=20, **loose)) == 5
    assert count_regions(run(points, angle=100, **loose)) == 1


def test_either_distance_makes_a_low_step_a_border():
    points, _ = tile(30, 4)
    assert count_regions(run(points, plane_distance=5, point_distance=10)) == 1
    assert count_regions(run(points, plane_distance=2, point_distance=10)) == 2
    assert count_regions(run(points, plane_distance=5, point_distance=3)) == 2


def test_a_region_floods_round_corners():
    points = seen(plane_depth((100, 100), 0.2, 0.3))
    points[:80, 30] = points[20:, 60] = np.nan
    assert np.array_equal(run(points), ~np.isnan(points[..., 2]))
