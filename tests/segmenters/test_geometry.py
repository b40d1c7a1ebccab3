import numpy as np
import pytest
from scipy import ndimage

from segtune.segmenters.geometry import (
    Point,
    add_point,
    as_points,
    fit_plane,
    fit_plane_along_sight,
    no_moments,
    plane_distance,
    smooth,
)
from tests.segmenters.range_scenes import plane_depth, seen


def moments_of(points):
    moments = no_moments()
    for point in np.reshape(points, (-1, 3)).tolist():
        moments = add_point(moments, Point(*map(float, point)))
    return moments


@pytest.mark.parametrize("seed", range(20))
def test_fit_plane_agrees_with_an_eigensolver(seed):
    random = np.random.default_rng(seed)
    rotation, _ = np.linalg.qr(random.normal(size=(3, 3)))
    points = random.normal(size=(60, 3)) * [30, 5, seed / 8] @ rotation + [100, -200, 1000]
    values, vectors = np.linalg.eigh(np.cov(points.T, bias=True))
    plane = fit_plane(moments_of(points))
    assert plane.mse == pytest.approx(values[0], abs=1e-6)
    assert abs(vectors[:, 0] @ plane.normal) == pytest.approx(1)
    assert plane.offset == pytest.approx(-points.mean(axis=0) @ plane.normal)
    assert plane.offset > 0


@pytest.mark.parametrize("count", [1, 2, 5])
def test_points_on_a_line_get_a_unit_normal(count):
    plane = fit_plane(moments_of([[i, 0, 1000] for i in range(count)]))
    assert np.linalg.norm(plane.normal) == pytest.approx(1)
    assert plane_distance(plane, Point(0.0, 0.0, 1000.0)) == pytest.approx(0, abs=1e-9)


def test_the_two_fits_agree_on_a_wide_patch():
    moments = moments_of(seen(plane_depth((40, 40), 0.5, -0.3), noise=0.3))
    along, across = fit_plane_along_sight(moments), fit_plane(moments)
    assert along.normal == pytest.approx(across.normal, abs=1e-3)
    assert along.mse == pytest.approx(across.mse, rel=1e-2)


def test_only_the_fit_along_sight_survives_a_narrow_noisy_strip():
    moments = moments_of(seen(plane_depth((3, 200)), noise=1.5))
    assert fit_plane_along_sight(moments).normal.z < -0.95
    assert abs(fit_plane(moments).normal.z) < 0.3


def test_smooth_is_the_median_away_from_holes_and_the_rim():
    random = np.random.default_rng(0)
    points = random.normal(size=(20, 30, 3)).astype(np.float32)
    holes = random.random((20, 30)) < 0.03
    median = ndimage.median_filter(points, (3, 3, 1))
    points[holes] = np.nan
    untouched = ndimage.binary_dilation(holes, np.ones((3, 3)), border_value=1)
    np.testing.assert_array_equal(smooth(points), np.where(untouched[..., None], points, median))


def test_smooth_leaves_a_plane_where_it_is():
    points = seen(plane_depth((20, 30), 0.7, -0.4))
    np.testing.assert_allclose(smooth(points), points, atol=1e-3)


def test_a_point_with_a_bad_coordinate_is_unmeasured():
    points = np.array([[[1, 2, 3], [np.nan, 2, 3], [1, np.inf, 3]]])
    np.testing.assert_array_equal(as_points(points), [[[1, 2, 3], [np.nan] * 3, [np.nan] * 3]])


def test_a_depth_map_is_not_points():
    with pytest.raises(ValueError, match=r"\(height, width, 3\)"):
        as_points(np.ones((4, 3)))
