"""What ub and yar must both do."""

import itertools
import pickle

import numpy as np
import pytest

from segtune.counts import USUAL_THRESHOLD, Counts
from segtune.datasets.abw import abw
from segtune.scoring import score
from segtune.segmenters import ub, yar
from tests.segmenters.range_scenes import (
    count_regions,
    defaults,
    parameters_of,
    plane_depth,
    pyramid,
    seen,
    tile,
)

SEGMENTERS = {"ub": ub.segment, "yar": yar.segment}
pytestmark = pytest.mark.parametrize("name", SEGMENTERS)


def run(name, points, **changes):
    return SEGMENTERS[name](points, **defaults(name, **changes))


def corners(name):
    ranges = {key: (spec["low"], spec["high"]) for key, spec in parameters_of(name).items()}
    return [dict(zip(ranges, ends, strict=True)) for ends in itertools.product(*ranges.values())]


def test_the_stages_read_exactly_the_configured_parameters(name):
    read = [key for stage in SEGMENTERS[name].stages for key in stage.reads]
    assert sorted(read) == sorted(parameters_of(name))


@pytest.mark.parametrize("slopes", [(0, 0), (0.3, -0.5), (-2, 0), (0, 2)])
def test_a_noiseless_plane_is_one_whole_region(name, slopes):
    assert (run(name, seen(plane_depth((50, 70), *slopes))) == 1).all()


@pytest.mark.parametrize("seed", range(3))
def test_creases_part_the_faces_of_a_noisy_pyramid(name, seed):
    points, truth = pyramid(noise=0.4, seed=seed)
    result = score(truth, run(name, points))
    assert set(result.truth_outcomes(0.9).values()) == {"correct"}
    assert result.found_regions == 5


@pytest.mark.parametrize("height", [8, 300])
def test_a_jump_parts_parallel_planes(name, height):
    points, truth = tile(30, height)
    assert score(truth, run(name, points)).auc == 1


def test_min_area_drops_smaller_regions(name):
    points, _ = tile(20, 50)
    assert count_regions(run(name, points, min_area=380)) == 2
    assert not run(name, points, min_area=401)[33:47, 38:52].any()
    assert count_regions(run(name, points, min_area=401)) == 1


def test_a_shadow_parts_a_plane_and_gets_no_label(name):
    points = seen(plane_depth((60, 80), 0.2, 0.1))
    points[:, 40] = np.nan
    expected = np.broadcast_to(np.repeat([1, 0, 2], [40, 1, 39]), (60, 80))
    labels = run(name, points)
    assert score(expected, labels).auc == 1
    assert np.array_equal(labels == 0, expected == 0)


def test_a_wild_value_spoils_only_its_own_pixels(name):
    points = seen(plane_depth((60, 80), 0.2, 0.1))
    points[:4, :4] *= 1e12
    points[30, 30, 0] = np.inf
    labels = run(name, points)
    assert labels[30, 30] == labels[0, 0] == 0
    assert (labels == 1).sum() >= labels.size - 17


def test_more_regions_than_a_byte_holds(name):
    truth = np.arange(1, 18 * 18 + 1).reshape(18, 18).repeat(20, axis=0).repeat(20, axis=1)
    points = seen(1000.0 + 30 * (truth % 5))
    assert score(truth, run(name, points)).correct[USUAL_THRESHOLD] == 18 * 18


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (3, 2), (1, 300), (300, 1)])
def test_an_image_too_small_for_a_plane_has_no_region(name, shape):
    assert np.array_equal(run(name, seen(plane_depth(shape))), np.zeros(shape))


@pytest.mark.parametrize("value", [np.nan, 0.0])
def test_an_image_with_no_surface_has_no_region(name, value):
    assert not run(name, np.full((30, 40, 3), value, np.float32)).any()


def test_memory_layout_does_not_matter(name):
    points, _ = pyramid(noise=0.4)
    expected = run(name, points)
    strided = points.repeat(2, axis=1)[:, ::2]
    strided.flags.writeable = False
    for variant in (strided, np.asfortranarray(points), points.astype(np.float64)):
        assert np.array_equal(run(name, variant), expected)


def test_every_corner_of_the_ranges_keeps_the_contract(name):
    points, _ = pyramid((70, 90), noise=0.8)
    holes = np.random.default_rng(0).random((70, 90)) < 0.05
    points[holes] = np.nan
    for setting in corners(name):
        labels = run(name, points, **setting)
        assert not labels[holes].any()
        assert (np.bincount(labels.ravel())[1:] >= setting["min_area"]).all()


def test_no_stage_writes_to_its_input_or_varies(name):
    result, setting = pyramid(noise=0.6)[0], defaults(name)
    for stage in SEGMENTERS[name].stages:
        before = pickle.dumps(result)
        first, second = stage(result, setting), stage(result, setting)
        assert pickle.dumps(result) == before
        assert pickle.dumps(first) == pickle.dumps(second)
        result = first


def test_the_defaults_find_most_abw_regions(name, data):
    samples = (item.load() for item in abw(data / "abw").items)
    counts = Counts.stack(
        score(sample.truth, run(name, sample.frame.as_input("points"))).counts for sample in samples
    )
    assert counts.sum().curve()[USUAL_THRESHOLD] >= {"ub": 0.83, "yar": 0.80}[name]
