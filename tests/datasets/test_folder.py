import numpy as np
import pytest
from PIL import Image

from segtune.datasets.folder import folder
from segtune.errors import UserError
from segtune.formats import write_image
from segtune.sample import Camera
from tests.formats.files import ascii_pcd

IMAGE = np.arange(1, 13, dtype=np.uint8).reshape(3, 4)
LABELS = np.uint8([[0, 4, 4, 5], [0, 4, 4, 5], [6, 6, 0, 5]])
MASK = np.uint8([[255, 0, 255, 255], [0, 255, 0, 0], [0, 255, 0, 0]])
CAMERA = {"fx": 50, "fy": 50, "cx": 1.5, "cy": 1}


@pytest.fixture
def root(tmp_path):
    return tmp_path / "mes données, v2"


def add(root, name, image=IMAGE, labels=LABELS, suffix=".png"):
    for part, array in (("images", image), ("labels", labels)):
        if array is not None:
            path = root / part / f"{name}{suffix}"
            path.parent.mkdir(parents=True, exist_ok=True)
            write_image(path, array)


def load(root, **keys):
    return folder(root / "images", root / "labels", **keys)


def test_images_of_mixed_sizes_load_on_demand(root):
    add(root, "b")
    add(root, "a", IMAGE.T, LABELS.T)
    dataset = load(root, camera=dict.fromkeys(CAMERA))
    assert (dataset.name, dataset.notes) == ("mes données, v2", ())
    assert [(item.name, item.pool, item.group) for item in dataset.items] == [
        ("a", None, None),
        ("b", None, None),
    ]
    add(root, "b", IMAGE + 1)
    np.testing.assert_array_equal(dataset.items[1].load().frame.image, IMAGE + 1)
    np.testing.assert_array_equal(dataset.items[0].load().truth, LABELS.T)


def test_masks_are_split_only_if_all_are_binary(root):
    add(root, "a", labels=MASK)
    add(root, "b", labels=MASK // 255)
    add(root, "c", labels=MASK * 0)
    dataset = load(root)
    assert [item.load().truth.max() for item in dataset.items] == [3, 3, 0]
    assert "4-connected" in dataset.notes[0]
    add(root, "d")
    dataset = load(root)
    np.testing.assert_array_equal(dataset.items[0].load().truth, MASK)
    assert "those of d hold several values" in dataset.notes[0]


def test_depth_in_three_equal_channels(root):
    depth = np.float32([[1.5, 0, np.nan, np.inf], [-1, 2, 2, 2], [2, 2, 2, 2]])
    add(root, "a", np.dstack([depth] * 3), suffix=".tif")
    dataset = load(root, kind="depth", depth_scale=1000, camera=CAMERA)
    sample = dataset.items[0].load()
    assert sample.frame.as_input("points")[0, 0].tolist() == [-45, -30, 1500]
    assert np.isnan(sample.frame.depth).sum() == 4
    assert sample.truth.tolist() == [[0, 0, 0, 0], *LABELS[1:].tolist()]


def test_clouds_carry_their_labels_or_take_label_images(root):
    points = Camera(**CAMERA).back_project(IMAGE.astype(np.float32))
    (root / "images").mkdir(parents=True)
    ascii_pcd(root / "images/a.pcd", np.dstack([points, LABELS]).reshape(-1, 4), "x y z label")
    for labels in (None, root / "images"):
        sample = folder(root / "images", labels, camera=CAMERA).items[0].load()
        np.testing.assert_array_equal(sample.truth, LABELS)
        np.testing.assert_allclose(sample.frame.points, points * 1000, rtol=1e-6)
    add(root, "a", None, np.pad(LABELS, ((0, 2), (0, 2))))
    sample = load(root, camera=CAMERA, depth_scale=1).items[0].load()
    assert sample.frame.shape == (5, 6)
    np.testing.assert_array_equal(sample.frame.depth[:3, :4], IMAGE)


def test_three_subfolders_name_the_pools_and_two_do_not(root):
    add(root, "Train/a")
    add(root, "test/a")
    dataset = load(root)
    assert [item.pool for item in dataset.items] == [None, None]
    assert "No subfolder names a validation pool" in dataset.notes[0]
    add(root, "valid/day 1/a")
    assert {item.name: item.pool for item in load(root).items} == {
        "Train/a": "train",
        "valid/day 1/a": "validation",
        "test/a": "test",
    }
    add(root, "stray")
    with pytest.raises(UserError, match=r"stray\.png: it is outside"):
        load(root)


@pytest.mark.parametrize(
    ("pattern", "groups"),
    [("^[^_]+", ["s1", "s1", "s2"]), (r"_t(\d)$", ["1", "2", "1"]), ("(.*)/", ["x", "y", "y"])],
)
def test_groups(root, pattern, groups):
    for name in ("x/s1_t1", "y/s1_t2", "y/s2_t1"):
        add(root, name)
    assert [item.group for item in load(root, group=pattern).items] == groups


def test_a_group_in_two_pools_leaks(root):
    for name in ("train/s1_a", "val/s2_a", "test/s1_b"):
        add(root, name)
    with pytest.raises(UserError, match=r"s1_a\.png: its group, s1, also has test/s1_b.*leaks"):
        load(root, group="^[^_]+")


def test_every_bad_file_is_listed_at_once(root):
    add(root, "good")
    add(root, "alone", labels=None)
    add(root, "small", labels=LABELS[:2])
    add(root, "turned", labels=LABELS.T)
    add(root, "blurred", labels=LABELS / 4, suffix=".npy")
    add(root, "stack", np.ones((20, 20, 20)), np.ones((20, 20, 20)), suffix=".npy")
    add(root, "lossy", labels=None)
    Image.fromarray(LABELS).save(root / "labels/lossy.jpg")
    with pytest.raises(UserError) as error:
        load(root)
    for line in (
        "images/alone.png: it has no partner",
        "labels/small.png: its size, 4x2, differs from .*images/small.png, 4x3",
        "labels/turned.png: .*EXIF",
        "labels/blurred.npy: .*fractional",
        "images/stack.npy: .*3D stack",
        "labels/stack.npy: .*3D stack",
        "labels/lossy.jpg: it is a JPEG",
    ):
        error.match(line)
    assert "good.png" not in str(error.value)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"kind": "depth"}, "needs dataset.depth_scale"),
        ({"kind": "dept"}, "Did you mean depth"),
        ({"kind": "depth", "depth_scale": 0}, "positive"),
        ({"camera": CAMERA | {"cy": None}}, "Also set dataset.camera.cy"),
        ({"camera": CAMERA | {"fx": 0}}, "dataset.camera.fx cannot be 0"),
        ({"camera": CAMERA | {"k1": 0}}, "no key k1"),
        ({"group": "*_a"}, "not a regular expression"),
        ({"group": "slide"}, r"a\.png: dataset.group, slide, matches nothing"),
        ({"ignore": (4, 5, 6)}, "no region at all"),
        ({"labels": None}, "dataset.labels is not set"),
        ({"images": "nowhere"}, "dataset.images: nowhere: there is no such folder"),
    ],
)
def test_a_wrong_key_is_named(root, keys, cause):
    add(root, "a")
    with pytest.raises(UserError, match=cause):
        folder(**{"images": root / "images", "labels": root / "labels", **keys})


def test_the_real_nuclei(data):
    dataset = folder(data / "nuclei/images", data / "nuclei/labels")
    samples = [item.load() for item in dataset.items]
    assert (dataset.name, len(samples)) == ("nuclei", 60)
    assert sum(len(np.unique(sample.truth)) - 1 for sample in samples) == 2725
    assert not any(sample.frame.problem_with("gray") for sample in samples)


def test_the_real_kinect_clouds(data):
    camera = Camera(525, 525, 319.5, 239.5)
    samples = {item.name: item.load() for item in folder(data / "mosd", camera=camera).items}
    assert [sample.truth.shape for sample in samples.values()] == [(480, 640)] * 12
    labelled_everywhere = samples["test63"]
    assert np.array_equal(labelled_everywhere.truth == 0, np.isnan(labelled_everywhere.frame.depth))
    unorganised = samples["test43"].frame
    assert np.isfinite(unorganised.depth).sum() == 170_986
    np.testing.assert_allclose(camera.back_project(unorganised.depth), unorganised.points, atol=0.1)
