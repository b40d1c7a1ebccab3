import itertools
from pathlib import Path
from random import Random

import numpy as np
import pytest
import yaml
from scipy import ndimage

from segtune.counts import Counts
from segtune.datasets.folder import folder
from segtune.datasets.simulated import curved, sim_curved
from segtune.datasets.simulated.scanner import scan
from segtune.datasets.simulated.solids import Pose, X, cos_sin
from segtune.parameters import Parameter, defaults_of
from segtune.sample import Camera
from segtune.scoring.score import score
from segtune.segmenters.ub_curved import segment
from segtune.segmenters.ub_curved.areas import area_of, connected_parts, eroded, sample_of
from segtune.segmenters.ub_curved.cloud import NOISE, cloud_of
from segtune.segmenters.ub_curved.edges import edge_strengths
from segtune.segmenters.ub_curved.joins import best_join
from segtune.segmenters.ub_curved.patches import Judge
from segtune.segmenters.ub_curved.surfaces import CYCLIDE, PLANE, QUADRIC

CONFIG = yaml.safe_load((Path(__file__).parents[2] / "conf/segmenter/ub_curved.yaml").read_text())
PARAMETERS = [Parameter(name, **fields) for name, fields in CONFIG["parameters"].items()]
DEFAULTS = defaults_of(PARAMETERS)


def run(points, **setting):
    labels = segment(points, **{**DEFAULTS, **setting})
    assert labels.shape == points.shape[:2]
    assert labels.dtype.kind in "iu"
    assert not labels[np.isnan(points[..., 2])].any()
    return labels


def seen(depth):
    height, width = depth.shape
    return Camera(800, 800, width / 2, height / 2).back_project(depth.astype(np.float32))


def with_unit_noise(x, y, z):
    return np.stack([x, y, z + 900, np.ones_like(x)], axis=1).astype(np.float32)


def mask_of(area, shape):
    mask = np.zeros(shape, bool)
    for start, stop in area:
        mask.flat[start:stop] = True
    return mask


def test_it_finds_most_simulated_regions():
    samples = (item.load() for item in sim_curved(scenes=12, seed=2).items)
    scores = (score(sample.truth, run(sample.frame.as_input("points"))) for sample in samples)
    assert Counts.stack(result.counts for result in scores).sum().auc() > 0.7


@pytest.mark.parametrize(
    ("shape", "regions"),
    [(curved.can, 2), (curved.ball, 1), (curved.doughnut, 1), (curved.silo, 2)],
)
def test_each_face_of_a_shape_is_one_region(shape, regions):
    cos, sin = cos_sin(30)
    pose = Pose((0, 40, 920), X, (0, -sin, cos), (0, -cos, -sin))
    sample = scan([(shape(Random(0)), pose)], 512, Random(0))
    result = score(sample.truth, run(sample.frame.as_input("points")))
    assert list(result.truth_outcomes().values()) == ["correct"] * regions


def test_kinect_cylinders_keep_their_sides_whole(data):
    items = {item.name: item for item in folder(images=data / "mosd").items}
    sides = 0
    for name in ("test31", "test36"):
        sample = items[name].load()
        points = sample.frame.as_input("points")
        labels = run(points)
        table, *objects = sorted(set(sample.truth.flat) - {0})
        on_table = points[sample.truth == table][::50].astype(float)
        up = np.linalg.svd(on_table - on_table.mean(axis=0), full_matrices=False)[2][2]
        heights = np.abs((points - on_table.mean(axis=0)) @ up)
        for label in objects:
            body = ndimage.binary_erosion(sample.truth == label, iterations=3)
            bottom, top = np.nanpercentile(heights[body], [1, 99])
            side = labels[body & (heights > bottom + 5) & (heights < top - 15)]
            assert np.bincount(side)[1:].max() > 0.9 * len(side)
            sides += 1
    assert sides == 6


def test_edges_have_the_angle_of_a_crease_and_the_height_of_a_jump():
    y, x = np.indices((40, 120), dtype=float)
    z = 900 + np.abs(x - 39.5) * np.tan(np.radians(25)) + 20 * (x >= 80)
    cloud = cloud_of(np.dstack([x, y, z]))
    jumps, cosines = (array.reshape(x.shape)[20] for array in edge_strengths(cloud, 7.0))
    assert np.flatnonzero(cosines < 0.99).tolist() == [39, 40]
    assert np.degrees(np.arccos(cosines[40])) == pytest.approx(50, abs=1)
    assert np.flatnonzero(jumps > 3).tolist() == [79, 80]
    assert jumps[80] * cloud.pixels[20 * 120 + 80, NOISE] == pytest.approx(20, abs=1)


@pytest.mark.parametrize("deviation", [0.3, 3.0])
def test_the_noise_is_measured(deviation):
    depth = np.random.default_rng(0).normal(900, deviation, (200, 200))
    assert np.median(cloud_of(seen(depth)).pixels[:, NOISE]) == pytest.approx(deviation, rel=0.1)


def test_each_surface_gets_the_simplest_kind_that_fits():
    u, v = np.random.default_rng(0).uniform(-1.5, 1.5, (2, 400))
    ring = 30 + 12 * np.sin(v)
    surfaces = [
        (PLANE, 30 * u, 30 * v, 10 * u - 5 * v),
        (QUADRIC, 30 * np.sin(u), 30 * v, -30 * np.cos(u)),
        (QUADRIC, (30 + 9 * v) * np.sin(u), 30 * v, -(30 + 9 * v) * np.cos(u)),
        (CYCLIDE, ring * np.cos(2 * u), ring * np.sin(2 * u), -12 * np.cos(v)),
    ]
    for kind, *coordinates in surfaces:
        patch = Judge(fit_tolerance=0.6, join_gain=1.3).fit(with_unit_noise(*coordinates))
        assert (patch.kind, patch.error) == (kind, pytest.approx(0, abs=0.001))


def test_the_join_of_a_cylinder_and_its_dome_is_found():
    angle, y = np.random.default_rng(0).uniform((-1.4, -40), (1.4, 28), (400, 2)).T
    radius = np.sqrt(30**2 - np.maximum(y, 0) ** 2)
    plane = best_join(with_unit_noise(radius * np.sin(angle), y, -radius * np.cos(angle)))
    assert abs(plane.normal.y) > 0.95
    assert abs(plane.normal.z * 880 + plane.offset) < 6


@pytest.mark.parametrize("seed", range(30))
def test_runs_behave_like_the_mask_that_they_stand_for(seed):
    random = np.random.default_rng(seed)
    shape = height, width = random.integers(1, 25, 2).tolist()
    mask = random.random(shape) < random.uniform(0.5, 1)
    area = area_of(mask.ravel(), width)
    assert np.array_equal(mask_of(eroded(area, width), shape), ndimage.binary_erosion(mask))
    labels, count = ndimage.label(mask)
    parts = [labels == label for label in range(1, count + 1)]
    found = [mask_of(part, shape) for part in connected_parts(area, width, 3)]
    assert np.array_equal(found, [part for part in parts if part.sum() >= 3])
    numbered = np.arange(height * width, dtype=np.float32).repeat(4).reshape(-1, 4)
    assert np.array_equal(sample_of(area, numbered, 1000)[:, 0], np.flatnonzero(mask))


@pytest.mark.parametrize("slope", [0, 0.3])
def test_a_noiseless_plane_is_one_region(slope):
    depth = 900 / (1 + slope * np.indices((60, 80))[1] / 800)
    assert (run(seen(depth)) == 1).all()


@pytest.mark.parametrize("missing", [np.nan, np.inf])
def test_an_image_with_no_measurement_has_no_region(missing):
    assert not run(np.full((30, 40, 3), missing, np.float32)).any()


@pytest.mark.parametrize("shape", [(0, 0), (1, 1), (1, 300), (300, 1), (2, 2), (3, 50), (9, 9)])
def test_tiny_and_degenerate_images_are_survived(shape):
    rough = seen(np.random.default_rng(0).uniform(800, 900, shape))
    for points in (rough, np.zeros_like(rough)):
        for min_area in (1, 100):
            run(points, min_area=min_area)


def test_the_layout_of_the_input_makes_no_difference():
    points = sim_curved(size=128, seed=2).items[0].load().frame.as_input("points")
    expected = run(points)
    assert expected.max() > 2
    points.flags.writeable = False
    for variant in (points, np.asfortranarray(points), points.repeat(2, axis=1)[:, ::2]):
        assert np.array_equal(run(variant), expected)


def test_every_corner_of_the_ranges_finds_the_backdrop():
    sample = sim_curved(size=128, seed=2).items[0].load()
    points, backdrop = sample.frame.as_input("points"), sample.truth == sample.truth[5, 100]
    for corner in itertools.product(*((p.low, p.high) for p in PARAMETERS)):
        labels = run(points, **dict(zip(DEFAULTS, corner, strict=True)))
        assert np.mean(labels[backdrop] > 0) > 0.8
