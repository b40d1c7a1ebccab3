import math

import cv2
import numpy as np
import pytest

from segtune.matching.descriptors import DESCRIPTORS, describe, entropy, invariants


def edge_map(points, size=40):
    image = np.zeros((size, size), bool)
    for x, y in points:
        image[y, x] = True
    return image


def test_variance_entropy_and_edge_density_of_a_step():
    window = np.full((20, 40), 0.25, np.float32)
    window[:, 20:] = 0.75
    values = dict(zip(DESCRIPTORS, describe(window), strict=True))
    assert values["variance"] == pytest.approx(0.25**2)
    # The brightness sums to 400: half the pixels have a share of 1/1600, half of 3/1600.
    assert values["entropy"] == pytest.approx(math.log(1600) / 4 + 3 * math.log(1600 / 3) / 4)
    assert values["edge_density"] == 20 / 800
    assert values["psi_1"] == pytest.approx(20 * (20**2 - 1) / 12 / 20**2)


def test_entropy_is_of_the_pixels_shares_and_not_of_the_histogram():
    assert entropy(np.array([[1.0, 1.0], [2.0, 0.0]])) == pytest.approx(1.5 * math.log(2))
    assert entropy(np.ones((3, 3))) == pytest.approx(math.log(9))


def test_invariants_of_three_points_worked_by_hand():
    # About the centroid the points are -1-i, 2-i and -1+2i, whose |z|^2 are 2, 5 and 5.
    c11, c22 = 12 / 3**2, 54 / 3**3
    c12 = (3 - 3j) / 3**2.5
    c20 = -6j / 3**2
    c30 = (15 - 15j) / 3**2.5
    c31 = -36j / 3**3
    c40 = -18 / 3**3
    products = [c20 * c12**2, c30 * c12**3, c31 * c12**2, c40 * c12**4]
    parts = [part for product in products for part in (product.real, product.imag)]
    expected = [c11, 18 / 3**5, *parts[:4], c22, *parts[4:]]
    assert invariants(edge_map([(0, 0), (3, 0), (0, 3)])) == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_invariants_survive_translation_and_rotation(seed):
    points = np.random.default_rng(seed).integers(8, size=(12, 2))
    expected = invariants(edge_map(5 * points))
    assert np.abs(expected).min() > 0
    # The 3-4-5 rotation, by 53 degrees, keeps multiples of five on the grid.
    turned = points @ np.array([[3, 4], [-4, 3]]) + (40, 7)
    assert invariants(edge_map(turned, size=100)) == pytest.approx(expected, rel=1e-6)
    assert invariants(np.rot90(edge_map(5 * points))) == pytest.approx(expected, rel=1e-6)


def test_a_mirror_image_negates_the_imaginary_invariants_alone():
    edges = edge_map(np.random.default_rng(0).integers(40, size=(12, 2)))
    signs = np.array([1, 1, 1, -1, 1, -1, 1, 1, -1, 1, -1])
    assert invariants(edges[::-1]) == pytest.approx(signs * invariants(edges), rel=1e-6)


def test_invariants_of_a_shape_barely_change_with_its_scale():
    def triangle(scale):
        corners = scale * np.array([(2, 3), (90, 20), (30, 60)], np.int32)
        return cv2.fillConvexPoly(np.zeros((100 * scale,) * 2, np.uint8), corners, 1) > 0

    assert invariants(triangle(8)) == pytest.approx(invariants(triangle(4)), rel=0.05)


@pytest.mark.parametrize("level", [0, 0.3])
def test_a_flat_window_has_no_edges_and_no_nan(level):
    variance, flat_entropy, *of_edges = describe(np.full((50, 50), level, np.float32))
    assert variance == pytest.approx(0)
    assert flat_entropy == pytest.approx(math.log(2500) if level else 0)
    assert of_edges == [0] * 12
