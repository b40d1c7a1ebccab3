import numpy as np
import pytest
from scipy import ndimage
from skimage.measure import label

from segtune.datasets.arrays import from_arrays
from segtune.errors import UserError
from segtune.scoring.score import Truth

IMAGE = np.ones((2, 5), dtype=np.uint8)
LABELS = np.array([[0, 4, 5, 6, 6], [0, 4, 5, 2**40, 0]])


def sample_of(truth, image=None, **keys):
    image = np.ones(np.shape(truth)) if image is None else image
    return from_arrays([image], [truth], **keys).items[0].load()


def test_a_stack_of_arrays_keeps_its_order_and_groups():
    images = np.arange(11)[:, None, None] * IMAGE
    dataset = from_arrays(images, (LABELS for _ in images), groups=np.arange(11) // 2)
    assert [item.name for item in dataset.items] == sorted(item.name for item in dataset.items)
    assert (dataset.items[10].group, dataset.items[10].load().frame.image[0, 0]) == ("5", 10)
    np.testing.assert_array_equal(dataset.items[0].load().truth, LABELS)


@pytest.mark.parametrize("seed", range(5))
def test_a_mask_gives_its_4_connected_pieces_around_what_is_ignored(seed):
    mask = np.random.default_rng(seed).choice(np.uint8([0, 0, 255, 255, 2]), (60, 60))
    sample = sample_of(mask, ignore=[2, 2**40])
    pieces = label(mask == 255, connectivity=1)
    assert pieces.max() > 255
    np.testing.assert_array_equal(sample.truth == 2, mask == 2)
    score = Truth(sample.truth, ignore=sample.ignore).score(pieces)
    assert (score.truth_regions, score.auc) == (pieces.max(), pytest.approx(1))


def test_a_shadow_belongs_to_no_region_and_cuts_none_in_two():
    depth, mask = np.uint16([[5, 0, 5, 0, 5]]), np.uint8([[1, 1, 1, 9, 1]])
    sample = sample_of(mask, depth, kind="depth", depth_scale=0.2, ignore=[9])
    assert sample.truth.tolist() == [[1, 0, 1, 9, 2]]
    np.testing.assert_array_equal(sample.frame.depth, [[1, np.nan, 1, np.nan, 1]])
    assert mask.tolist() == [[1, 1, 1, 9, 1]]


def test_points():
    points = np.float32([[[1, 2, 3], [0, 0, 0]], [[1, np.nan, 3], [4, 5, 6]]])
    sample = sample_of([[1, 2], [3, 4]], points, kind="points", depth_scale=10)
    assert sample.frame.as_input("points")[1, 1].tolist() == [40, 50, 60]
    assert sample.truth.tolist() == [[1, 0], [0, 4]]


def test_a_channel():
    sample = sample_of(LABELS, np.dstack([IMAGE, IMAGE * 2]), channel=1)
    np.testing.assert_array_equal(sample.frame.image, IMAGE * 2)


def test_minus_one_must_be_explained():
    with pytest.raises(UserError, match=r"truth 0: .*-1.*ignore"):
        sample_of([[-1, 1, 2]])
    assert sample_of([[-1, 1, 2]], ignore=[-1]).truth.tolist() == [[-1, 1, 2]]


def test_a_smoothed_mask_is_refused_but_many_small_regions_are_not():
    disc = np.hypot(*np.ogrid[-20:20, -20:20]) < 12.3
    smoothed = ndimage.gaussian_filter(disc * 255.0, 0.7).round().astype(np.uint8)
    with pytest.raises(UserError, match="smoothed edges"):
        sample_of(smoothed)
    dots = np.arange(256, dtype=np.uint8).reshape(16, 16)
    outlined = np.pad(dots.repeat(3, axis=0).repeat(3, axis=1), 20, constant_values=255)
    for labels in (dots, outlined):
        np.testing.assert_array_equal(sample_of(labels).truth, labels)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"images": []}, "images is empty"),
        ({"truths": [LABELS]}, "2 images but 1 truths"),
        ({"names": "aa"}, "repeat: a"),
        ({"kind": "depth"}, "depth_scale"),
        ({"kind": "points", "depth_scale": 1}, r"image 0: points need the shape \(H, W, 3\)"),
        ({"truths": [LABELS[:1], LABELS]}, "truth 0: its size, 5x1"),
        ({"images": ["a.png", "b.png"]}, "image 0: .*real numbers"),
        (
            {
                "images": [np.dstack([IMAGE, IMAGE, IMAGE * 2])] * 2,
                "kind": "depth",
                "depth_scale": 1,
            },
            "image 0: a depth map has one channel",
        ),
    ],
)
def test_a_mistake_is_named(keys, cause):
    with pytest.raises(UserError, match=cause):
        from_arrays(**{"images": [IMAGE] * 2, "truths": [LABELS] * 2, **keys}).items[0].load()


def test_one_odd_mask_among_binary_ones_is_named():
    masks = [[[255, 0, 255]], [[255, 0, 254]], [[255, 0, 255]]]
    (note,) = from_arrays(masks, masks, names="abc").notes
    assert "those of b hold several values" in note
