import numpy as np
import pytest
from scipy import ndimage

from segtune.segmenters.geometry import (
    Point,
    add_point,
    as_points,
    fit_plane_along_sight,
    no_moments,
    smooth,
)
from tests.segmenters.range_scenes import plane_depth, seen


def moments_of(points):
    moments = no_moments()
    for point in np.reshape(points, (-1, 3)).tolist():
        moments = add_point(moments, Point(*map(float, point)))
    return moments


@pytest.mark.parametrize("seed", range(20))
def test_the_fit_agrees_with_total_least_squares_on_a_wide_patch(seed):
    slopes = np.random.default_rng(seed).uniform(-0.7, 0.7, 2)
    points = seen(plane_depth((40, 40), *slopes), noise=0.3).reshape(-1, 3).astype(float)
    values, vectors = np.linalg.eigh(np.cov(points.T, bias=True))
    plane = fit_plane_along_sight(moments_of(points))
    assert plane.mse == pytest.approx(values[0], rel=1e-2)
    assert abs(vectors[:, 0] @ plane.normal) == pytest.approx(1)
    assert plane.offset == pytest.approx(-points.mean(axis=0) @ plane.normal)
    assert plane.offset > 0


def test_the_fit_survives_a_narrow_noisy_strip():
    moments = moments_of(seen(plane_depth((3, 200)), noise=1.5))
    assert fit_plane_along_sight(moments).normal.z < -0.95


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
