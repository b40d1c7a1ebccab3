import inspect
import itertools
import pickle

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from segtune.counts import USUAL_THRESHOLD, Counts
from segtune.datasets.abw import abw
from segtune.datasets.folder import folder
from segtune.datasets.simulated import sim_planar
from segtune.sample import Camera
from segtune.scoring import score
from segtune.segmenters.planes import measure, propose, segment
from segtune.segmenters.planes.noise import variance
from segtune.segmenters.planes.surface import Surface
from tests.segmenters.range_scenes import (
    count_regions,
    defaults,
    parameters_of,
    plane_depth,
    pyramid,
    rays,
    seen,
    tile,
)


def assert_recovered(truth, labels, threshold=0.9):
    result = score(truth, labels)
    assert set(result.truth_outcomes(threshold).values()) == {"correct"}
    assert result.found_regions == result.truth_regions


def counts_on(dataset):
    samples = (item.load() for item in dataset.items)
    scores = (score(each.truth, segment(each.frame.as_input("points"))) for each in samples)
    return Counts.stack(each.counts for each in scores).sum()


def roof(degrees, shape, noise):
    """Two faces whose normals differ by this angle: points and truth."""
    slope = np.tan(np.radians(degrees / 2))
    left, right = plane_depth(shape, -slope), plane_depth(shape, slope)
    return seen(np.maximum(left, right), noise), np.where(left > right, 1, 2)


def test_the_functions_defaults_are_the_configured_ones():
    declared = {
        name: inspect.signature(stage.function).parameters[name].default
        for stage in segment.stages
        for name in stage.reads
    }
    assert declared == defaults("planes")


@pytest.mark.parametrize("shape", [(7, 7), (50, 70), (43, 201)])
@pytest.mark.parametrize("slopes", [(0, 0), (0.3, -0.5), (-2, 0), (0, 2)])
def test_a_noiseless_plane_is_one_whole_region(shape, slopes):
    assert (segment(seen(plane_depth(shape, *slopes))) == 1).all()


@pytest.mark.parametrize("slope", [0.004, 0.02, 0.1])
def test_the_stairs_of_rounded_depths_are_one_plane(slope):
    assert (segment(seen(plane_depth((200, 300), slope, slope / 3).round())) == 1).all()


@pytest.mark.parametrize("noise", [0, 0.05, 0.4, 1.5])
def test_one_setting_serves_for_any_noise(noise):
    points, truth = pyramid(noise=noise)
    assert_recovered(truth, segment(points))


@pytest.mark.parametrize("factor", [2.0**-10, 2.0**6])
def test_the_unit_of_length_does_not_matter(factor):
    points, truth = pyramid(noise=0.4)
    assert_recovered(truth, segment(points * np.float32(factor)))


@pytest.mark.parametrize("power", [0, 1, 2])
def test_the_noise_is_measured_at_every_depth(power):
    depth = plane_depth((240, 320), slope_y=5)
    points = seen(depth, noise=(depth / 1000) ** power)
    noise = measure(points).noise
    for z in (700, 2000):
        measured = np.sqrt(variance(noise, Surface(0.0, 0.0, 0.0), 1 / z)) * z**2
        assert measured == pytest.approx((z / 1000) ** power, rel=0.1)
    assert (segment(points) == 1).all()


def test_a_crease_lies_where_the_planes_intersect():
    points, truth = roof(30, (80, 120), noise=0.5)
    labels = segment(points)
    assert (labels == labels[0, 0])[truth == truth[0, 0]].mean() > 0.999
    assert (labels == labels[0, -1])[truth == truth[0, -1]].mean() > 0.999


def test_merge_angle_decides_on_a_shallow_crease():
    points, truth = roof(8, (80, 200), noise=0.4)
    assert (segment(points) == 1).all()
    assert_recovered(truth, segment(points, merge_angle=4))


def test_a_shallow_crease_far_above_the_noise_is_kept():
    points, truth = roof(8, (80, 200), noise=0.05)
    assert_recovered(truth, segment(points))


@pytest.mark.parametrize(("degrees", "width"), [(20, 80), (30, 50), (45, 36)])
def test_small_faces_at_a_blunt_crease_are_not_taken_for_a_curve(degrees, width):
    points, truth = roof(degrees, (60, width), noise=0.3)
    assert_recovered(truth, segment(points))


def test_a_cylinder_gets_no_region_and_the_wall_behind_it_does():
    across = rays((150, 260))[..., 0] * 1000
    on_cylinder = np.abs(across) < 45
    depth = np.where(on_cylinder, 1000 - np.sqrt(np.maximum(60**2 - across**2, 0)), 1050)
    labels = segment(seen(depth, noise=0.3))
    assert (labels[on_cylinder] == 0).mean() > 0.9
    assert_recovered(np.sign(across).astype(int) * ~on_cylinder, labels)


@pytest.mark.parametrize("warp", [-1.0, 1.0])
@pytest.mark.parametrize("tilt", [-0.05, 0.05])
def test_slightly_bent_planes_at_a_jump_are_not_taken_for_a_curve(warp, tilt):
    shape = (80, 160)
    columns = np.indices(shape)[1]
    depth = np.where(columns < 80, plane_depth(shape, tilt), plane_depth(shape, depth=1030))
    depth += warp * (columns % 80 / 40 - 1) ** 2
    assert_recovered(1 + columns // 80, segment(seen(depth, noise=0.4)))


def test_a_narrow_face_is_found():
    shape = (100, 120)
    top, bevel = plane_depth(shape), plane_depth(shape, 1.5)
    lower = plane_depth(shape, depth=1009)
    truth = 1 + (bevel > top) + (bevel > lower)
    assert (truth[0] == 2).sum() == 6
    assert_recovered(truth, segment(seen(np.clip(bevel, top, lower), noise=0.3)))


@pytest.mark.parametrize("height", [3, 300])
def test_a_jump_parts_parallel_planes(height):
    points, truth = tile(30, height)
    assert score(truth, segment(points)).auc == 1


def test_min_area_drops_smaller_regions():
    points, truth = tile(12, 50)
    assert count_regions(segment(points, min_area=144)) == 2
    assert np.array_equal(segment(points, min_area=145), truth == 1)


@pytest.mark.parametrize(("gap", "regions"), [(2, 1), (10, 2)])
def test_a_plane_goes_on_across_a_scratch_but_not_a_shadow(gap, regions):
    points = seen(plane_depth((60, 90), 0.2, 0.1), noise=0.3)
    points[:, 40 : 40 + gap] = np.nan
    labels = segment(points)
    assert count_regions(labels) == regions
    assert np.array_equal(labels == 0, np.isnan(points[..., 2]))


@pytest.mark.parametrize(("spoil", "share"), [(np.nan, 0.3), (1.2, 0.005)])
def test_scattered_bad_pixels_get_no_region_and_spoil_none(spoil, share):
    points, truth = pyramid(noise=0.4)
    bad = np.random.default_rng(0).random(truth.shape) < share
    points[bad] *= spoil
    labels = segment(points)
    assert not labels[bad].any()
    assert_recovered(truth * ~bad, labels)


def test_wild_values_spoil_only_their_own_pixels():
    points = seen(plane_depth((60, 80), 0.2, 0.1))
    points[:4, :4] *= 1e12
    points[20, 20] *= 1e-12
    points[30, 30, 0], points[40, 40], points[50, 50, 2] = np.inf, 0, -1
    assert (segment(points) == 1).sum() == 60 * 80 - 20


@pytest.mark.parametrize("noise", [0, 0.5])
def test_faces_smaller_than_the_noise_windows_and_more_than_a_byte_holds(noise):
    truth = np.arange(1, 18 * 18 + 1).reshape(18, 18).repeat(20, axis=0).repeat(20, axis=1)
    assert_recovered(truth, segment(seen(1000.0 + 30 * (truth % 5), noise)))


@pytest.mark.parametrize("seed", range(6))
def test_a_cloud_in_another_frame_gives_the_same_regions(seed):
    points, truth = pyramid(noise=0.4, seed=seed)
    random = np.random.default_rng(seed)
    turn = Rotation.random(rng=random).as_matrix()
    assert_recovered(truth, segment(points @ turn + random.normal(0, 1000, 3)))


def test_a_floor_at_height_zero_and_a_height_map_are_segmented():
    rows, columns = np.indices((80, 100)) + 1
    assert (segment(np.dstack([columns, rows, 0 * rows])) == 1).all()
    heights = np.maximum(0.5 * (columns - 49.5), 0)
    assert_recovered(1 + (heights > 0), segment(np.dstack([columns, rows, heights])))


@pytest.mark.parametrize("shape", [(0, 0), (0, 9), (1, 1), (3, 2), (1, 300), (300, 1)])
def test_an_image_too_small_for_a_plane_has_no_region(shape):
    assert np.array_equal(segment(seen(plane_depth(shape))), np.zeros(shape))


@pytest.mark.parametrize("value", [np.nan, np.inf, 0.0])
def test_an_image_with_no_surface_has_no_region(value):
    assert not segment(np.full((30, 40, 3), value, np.float32)).any()


def test_a_scatter_of_depths_is_no_plane():
    assert not segment(seen(np.random.default_rng(0).uniform(500, 3000, (90, 120)))).any()


def test_memory_layout_does_not_matter():
    points, _ = pyramid(noise=0.4)
    strided = points.repeat(2, axis=1)[:, ::2]
    strided.flags.writeable = False
    for variant in (strided, np.asfortranarray(points), points.astype(np.float64)):
        assert np.array_equal(segment(variant), segment(points))


@pytest.mark.parametrize("seed", range(4))
def test_every_corner_of_the_ranges_keeps_the_contract(seed):
    random = np.random.default_rng(seed)
    points, truth = pyramid(tuple(random.integers(20, 110, 2)), noise=0.8)
    holes = random.random(truth.shape) < 0.1
    points[holes] = np.nan
    ranges = {key: (spec["low"], spec["high"]) for key, spec in parameters_of("planes").items()}
    for ends in itertools.product(*ranges.values()):
        setting = dict(zip(ranges, ends, strict=True))
        labels = segment(points, **setting)
        assert not labels[holes].any()
        assert (np.bincount(labels.ravel())[1:] >= setting["min_area"]).all()


def test_running_moments_stay_those_of_the_pixels():
    scan, _, (owners, moments) = propose(measure(pyramid(noise=0.8)[0]))
    owned = owners > 0
    assert np.array_equal(moments[:, 0], np.bincount(owners[owned], minlength=len(moments)))
    sums = np.bincount(owners[owned], scan.samples[owned, 2], minlength=len(moments))
    np.testing.assert_allclose(moments[:, 3], sums, atol=1e-12)


def test_no_stage_writes_to_its_input_or_varies():
    result = pyramid(noise=0.6)[0]
    for stage in segment.stages:
        before = pickle.dumps(result)
        first, second = stage(result, {}), stage(result, {})
        assert pickle.dumps(result) == before
        assert pickle.dumps(first) == pickle.dumps(second)
        result = first


def test_the_defaults_find_nearly_all_simulated_regions():
    assert counts_on(sim_planar(scenes=4, size=512, seed=5)).curve()[USUAL_THRESHOLD] >= 0.9


def test_the_defaults_beat_the_published_record_on_abw(data):
    dataset = abw(data / "abw")
    counts = counts_on(dataset)
    assert counts.curve()[USUAL_THRESHOLD] >= 0.9
    assert counts.of("noise")[USUAL_THRESHOLD] <= 0.8 * len(dataset.items)


def test_a_kinects_table_is_one_region(data):
    items = folder(data / "mosd", camera=Camera(525, 525, 319.5, 239.5)).items
    for item in (item for item in items if item.name in ("test0", "test36", "test47")):
        sample = item.load()
        labels = segment(sample.frame.as_input("points"))
        on_table = labels[sample.truth == np.bincount(sample.truth[sample.truth > 0]).argmax()]
        assert np.bincount(on_table)[1:].max() > 0.98 * len(on_table)
