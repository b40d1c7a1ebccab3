import io
import itertools

import numpy as np
import pytest
from PIL import Image, ImageColor

from segtune.report.examples import COLOURS, draw_example
from segtune.report.preview import preview
from segtune.sample import Frame, Sample

# Eight stripes: one correct, one split in two, two merged, one missed, one noise, one ignored.
TRUTH = np.array([1, 2, 2, 3, 4, 5, 0, 9])
FOUND = np.array([1, 2, 3, 4, 4, 0, 5, 6])


def stripes(labels, height=16):
    return np.tile(np.repeat(labels, 6), (height, 1))


def draw(truth, found, image=None, ignore=()):
    frame = Frame(np.zeros(truth.shape, np.uint8) if image is None else image)
    return Image.open(io.BytesIO(draw_example(Sample(frame, truth, ignore), found)))


def test_regions_take_the_colour_of_their_outcome():
    picture = draw(stripes(TRUTH), stripes(FOUND), ignore=(9,))
    outcomes = {ImageColor.getrgb(colour): outcome for outcome, colour in COLOURS.items()}

    def panel(left):
        return [outcomes.get(picture.getpixel((left + 48 * i + 24, 90))) for i in range(8)]

    shared = ["correct", "over", "over", "under", "under"]
    assert panel(397) == [*shared, "missed", None, None]
    assert panel(793) == [*shared, None, "noise", None]


@pytest.mark.parametrize("offset", [np.int64(-100), np.int64(2**62), np.uint64(2**63 + 5)])
def test_label_values_do_not_matter(offset):
    def renumbered(labels):
        return np.where(labels, labels.astype(offset.dtype) + offset, 0)

    truth, found = stripes(TRUTH), stripes(FOUND)
    assert draw(renumbered(truth), renumbered(found)).tobytes() == draw(truth, found).tobytes()


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (1500, 2000)])
@pytest.mark.parametrize("is_depth", [False, True])
def test_any_size_gives_a_small_picture(shape, is_depth, recwarn):
    labels, values = np.ones(shape, np.uint8), np.ones(shape, np.float32)
    sample = Sample(Frame(values, values if is_depth else None), labels)
    width, height = Image.open(io.BytesIO(draw_example(sample, labels))).size
    assert width < 1200
    assert height < 500
    assert not recwarn.list


@pytest.mark.parametrize("channels", [(), (1,), (2,), (3,), (7,)])
@pytest.mark.parametrize("dtype", [bool, np.uint8, np.int16, np.float32])
def test_a_dim_input_of_any_kind_fills_the_range(channels, dtype):
    image = np.zeros((20, 20, *channels), dtype)
    image[:, 10:] = 3
    picture = preview(Frame(image), (20, 20))
    assert (picture.getpixel((2, 2)), picture.getpixel((17, 2))) == ((0, 0, 0), (255, 255, 255))


def test_the_faces_of_a_pyramid_differ_and_holes_are_black():
    rows, columns = np.abs(np.mgrid[-50:50, -50:50])
    depth = (900 + np.maximum(rows, columns)).astype(np.float32)
    depth[:5, :5] = np.nan
    picture = np.array(preview(Frame(depth, depth), (100, 100))).astype(int)
    faces = picture[[15, 85, 50, 50], [50, 50, 15, 85]]
    assert min(np.abs(a - b).max() for a, b in itertools.combinations(faces, 2)) > 25
    assert not picture[2, 2].any()


def test_outcomes_differ_in_grey_too():
    greys = sorted(ImageColor.getcolor(colour, "L") for colour in [*COLOURS.values(), "white"])
    assert np.diff(greys).min() >= 25
