import cv2
import numpy as np
import pytest

from benchmarks.matching import nine_channel_loop
from segtune.matching.correlation import correlate
from segtune.matching.matchers import canny, gradients, ncc
from segtune.matching.surface import find_peak
from tests.matching.scenes import BUILT_INS, texture


@pytest.mark.parametrize("seed", range(40))
def test_correlation_agrees_with_opencv_for_any_size_and_channels(seed):
    random = np.random.default_rng(seed)
    channels, (height, width) = random.integers(1, 5), random.integers(8, 30, 2)
    window = random.random((height + seed, width + 2 * seed + 1, channels), np.float32)
    patch = random.random((height, width, channels), np.float32)
    expected = cv2.matchTemplate(window, patch, cv2.TM_CCOEFF_NORMED)
    found = correlate(*(np.moveaxis(image, 2, 0).copy() for image in (window, patch)))
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize(("match", "setting"), BUILT_INS)
@pytest.mark.parametrize(("floor", "gain"), [(0, 1), (0.2, 0.01), (0, 1e-8)])
def test_a_patch_is_found_whatever_its_contrast(match, setting, floor, gain):
    window = texture(0)
    patch = floor + gain * window[17:57, 40:80]
    assert find_peak(match(window, patch, **setting)).position == (17, 40)


def test_edges_and_gradients_find_an_inverted_patch_and_grey_values_do_not():
    window = texture(0)
    patch = 1 - window[17:57, 40:80]
    assert find_peak(gradients(window, patch, 0.6, 0.8)).position == (17, 40)
    assert find_peak(canny(window, patch, 1.5, 0.8)).position == (17, 40)
    assert find_peak(ncc(window, patch, 0)).position != (17, 40)


def test_three_harmonics_correlate_as_nine_orientations_do():
    window, patch = texture(0), texture(0)[17:57, 40:80] + texture(1, (40, 40)) / 2
    surfaces = [match(window, patch, 0.6, 0.8) for match in (gradients, nine_channel_loop)]
    assert np.corrcoef([surface.ravel() for surface in surfaces])[0, 1] > 0.98


@pytest.mark.parametrize(("match", "setting"), BUILT_INS)
@pytest.mark.parametrize("level", [0, 0.3, 1])
def test_flat_images_give_no_nan_and_no_match(match, setting, level):
    flat = np.full((96, 96), level, np.float32)
    for window, patch in (flat, texture(0)), (texture(0), flat), (flat, flat):
        surface = match(window, patch[:30, :30].copy(), **setting)
        assert not surface.any()
        peak = find_peak(surface)
        assert np.isnan(peak.position).all()
        assert np.isfinite(peak.features).all()


@pytest.mark.parametrize(("match", "setting"), BUILT_INS)
def test_a_flat_part_of_the_window_attracts_no_match(match, setting):
    window = texture(0)
    window[:, :50] = 0.9
    surface = match(window, window[20:50, 60:90].copy(), **setting)
    assert find_peak(surface).position == (20, 60)
    assert not surface[:, :10].any()


def test_surface_features_worked_by_hand():
    surface = np.zeros((20, 20), np.float32)
    surface[4, 5], surface[4, 8], surface[15, 15] = 1, 0.75, 0.25  # a peak, a ripple and a rival
    mean = 2 / 400
    deviation = ((1 + 0.75**2 + 0.25**2) / 400 - mean**2) ** 0.5
    rise = 1 - mean
    peak = find_peak(surface)
    assert peak.position == (4, 5)
    expected = 1, (0.25 - mean) / rise, (1 - 1 / 25) / rise, rise / deviation
    assert peak.features == pytest.approx(expected)
    assert find_peak(100 * surface - 300).features[1:] == pytest.approx(expected[1:])


def test_scores_that_are_not_finite_never_win():
    surface = texture(0, (20, 20))
    expected = find_peak(surface).position
    surface[0, :3] = np.nan, np.inf, -np.inf
    assert find_peak(surface).position == expected
    assert np.isfinite(find_peak(surface).features).all()
