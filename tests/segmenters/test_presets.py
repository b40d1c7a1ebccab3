import itertools
import pkgutil
from pathlib import Path

import numpy as np
import pytest
import yaml
from PIL import Image
from scipy import ndimage

from segtune.counts import Counts
from segtune.parameters import Parameter
from segtune.sample import Camera, Frame
from segtune.scoring.score import score
from segtune.segmenters.contract import Segmenter
from segtune.segmenters.watershed import _local_maximum

CONF = Path(__file__).parents[2] / "conf/segmenter"
PRESETS = ["felzenszwalb", "watershed", "opencv_planes"]


def preset(name):
    config = yaml.safe_load((CONF / f"{name}.yaml").read_text())
    parameters = tuple(Parameter(key, **fields) for key, fields in config["parameters"].items())
    return Segmenter(name, pkgutil.resolve_name(config["function"]), parameters, config["input"])


def run(segmenter, image, **setting):
    image = image.view()
    image.flags.writeable = False
    found = segmenter.function(image, **{**segmenter.defaults, **setting})
    return segmenter.checked(found, image.shape[:2])


def as_input(depth, kind):
    depth = depth.astype(np.float32)
    camera = Camera(500, 500, depth.shape[1] / 2, depth.shape[0] / 2)
    return Frame(depth, depth, camera).as_input(kind)


def discs(zoom=1):
    """Two touching discs and two lone ones, with each one's brightness."""
    rows, columns = np.indices((96 * zoom, 128 * zoom)) / zoom
    centres = [(25, 30), (25, 48), (70, 30), (60, 100)]
    distances = np.array([np.hypot(rows - row, columns - column) for row, column in centres])
    truth = (distances.argmin(axis=0) + 1) * (distances.min(axis=0) < 10)
    return truth, np.array([0, 1, 1, 0.5, 0.9])[truth]


def roof(distance, noise):
    """Two planes that meet in a ridge, with a hole that was not measured."""
    columns = np.indices((120, 160))[1]
    truth = 1 + (columns >= 80)
    depth = distance / (1 - np.abs(columns - 79.5) / 500)
    depth += np.random.default_rng(0).normal(0, noise, depth.shape)
    truth[20:60, 10:50], depth[20:60, 10:50] = 0, np.nan
    return truth, as_input(depth, "points")


AWKWARD = {
    "constant": np.full((21, 37), 800.3),
    "noiseless plane": 1e6 / (1000 + np.indices((21, 37)).sum(axis=0)),
    "no valid pixel": np.full((21, 37), np.nan),
    "one valid pixel": np.pad([[800.0]], 5, constant_values=np.nan),
    "noise": np.random.default_rng(0).uniform(500, 900, (21, 37)),
    "one pixel": np.array([[800.0]]),
    "one row": np.array([[800.0, 900, 900, 800, 800]]),
    "one column": np.array([[800.0], [900], [800]]),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("name", PRESETS)
def test_awkward_images_give_the_same_labels_twice_at_every_corner(name, case):
    segmenter = preset(name)
    image = as_input(AWKWARD[case], segmenter.input)
    ends = [(p.low, p.high) if p.is_numeric else p.choices[::2] for p in segmenter.parameters]
    for corner in [segmenter.defaults.values(), *itertools.product(*ends)]:
        setting = dict(zip(segmenter.defaults, corner, strict=True))
        assert np.array_equal(run(segmenter, image, **setting), run(segmenter, image, **setting))


@pytest.mark.parametrize("name", PRESETS)
def test_the_stages_read_exactly_the_parameters(name):
    segmenter = preset(name)
    read = [parameter for stage in segmenter.stages for parameter in stage.reads]
    assert sorted(read) == sorted(segmenter.defaults)


@pytest.mark.parametrize("zoom", [1, 3, 5])
@pytest.mark.parametrize(("gain", "offset"), [(0.6, 0.1), (-0.6, 0.9), (0.01, 0), (4000, 100)])
def test_watershed_parts_blobs_at_any_size_exposure_and_polarity(zoom, gain, offset):
    truth, brightness = discs(zoom)
    uneven_light = np.linspace(0, 0.2, truth.shape[1])
    noise = np.random.default_rng(0).normal(0, 0.03, truth.shape)
    gray = offset + gain * (ndimage.gaussian_filter(brightness, zoom) + uneven_light + noise)
    found = run(preset("watershed"), gray.astype(np.float32))
    assert found.max() == 4
    assert set(score(truth, found).truth_outcomes(0.8).values()) == {"correct"}


@pytest.mark.parametrize("seed", range(30))
def test_watershed_local_maximum_is_exact_for_any_window(seed):
    random = np.random.default_rng(seed)
    image = random.normal(size=random.integers(1, 40, 2)).astype(np.float32)
    reach = int(random.integers(1, 25))
    expected = ndimage.maximum_filter(image, 2 * reach + 1, mode="nearest")
    assert np.array_equal(_local_maximum(image, reach), expected)


def test_watershed_takes_a_stated_polarity():
    truth, brightness = discs()
    gray, watershed = brightness.astype(np.float32), preset("watershed")
    assert score(truth, run(watershed, gray, polarity="bright")).auc > 0.8
    assert score(truth, run(watershed, gray, polarity="dark")).auc == 0


@pytest.mark.parametrize("case", ["constant", "no valid pixel"])
def test_watershed_finds_nothing_in_a_blank_image(case):
    assert not run(preset("watershed"), as_input(AWKWARD[case], "gray")).any()


def test_watershed_on_real_nuclei(data):
    watershed, counts = preset("watershed"), []
    for path in sorted((data / "nuclei/images").iterdir()):
        gray = Frame(np.asarray(Image.open(path).convert("RGB"))).as_input("gray")
        truth = np.asarray(Image.open(data / "nuclei/labels" / path.name))
        counts.append(score(truth, run(watershed, gray)).counts)
    assert Counts.stack(counts).sum().auc() >= 0.42


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("channels", [(), (1,), (3,), (5,)])
def test_felzenszwalb_labels_every_pixel_alike_at_any_bit_depth(channels):
    truth = np.kron([[1, 2], [3, 4]], np.ones((20, 30), dtype=int))
    noise = np.random.default_rng(0).integers(0, 5, truth.shape + channels)
    image = (50 * truth.reshape(truth.shape + (1,) * len(channels)) + noise).astype(np.uint8)
    felzenszwalb = preset("felzenszwalb")
    found = run(felzenszwalb, image, sigma=0)
    assert score(truth, found).auc == 1
    for deeper in (image * np.uint16(257), image * np.uint16(16), image.astype(np.float32)):
        assert np.array_equal(run(felzenszwalb, deeper, sigma=0), found)


@pytest.mark.parametrize("distance", [500, 5000])
def test_opencv_planes_finds_planes_near_and_far_and_none_in_a_hole(distance):
    truth, points = roof(distance, noise=0.2)
    planes = preset("opencv_planes")
    found = run(planes, points)
    assert score(truth, found).truth_outcomes(0.9) == {1: "correct", 2: "correct"}
    assert not found[truth == 0].any()
    assert np.array_equal(run(planes, np.nan_to_num(points)), found)


def test_opencv_planes_takes_a_noiseless_plane_whole():
    found = run(preset("opencv_planes"), as_input(np.full((50, 70), 800), "points"))
    assert (found == 1).all()


@pytest.mark.parametrize(("distance", "is_tolerated"), [(1000, False), (2000, True)])
def test_opencv_planes_tolerates_depth_noise_by_the_square_of_true_depth(distance, is_tolerated):
    depth = np.random.default_rng(0).normal(distance, 0.2, (64, 64))
    depth[30, 30] += 12
    found = run(preset("opencv_planes"), as_input(depth, "points"), depth_noise=4)
    assert (found[30, 30] == found[0, 0] == 1) == is_tolerated
