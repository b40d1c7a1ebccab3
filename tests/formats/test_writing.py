import cv2
import numpy as np
import pytest

from segtune.errors import UserError
from segtune.formats import WRITABLE_SUFFIXES, read_image, read_labels, write_image, write_labels

RANDOM = np.random.default_rng(0)
ARRAYS = {
    "grey": RANDOM.integers(1, 256, (7, 5), dtype=np.uint8),
    "deep": RANDOM.integers(1, 65536, (7, 5), dtype=np.uint16),
    "colour": RANDOM.integers(1, 256, (7, 5, 3), dtype=np.uint8),
    "deep colour": RANDOM.integers(1, 65536, (7, 5, 3), dtype=np.uint16),
    "depth": np.float32([[0.1, np.nan, 900.5], [1, 2, 3]]),
    "points": RANDOM.random((3, 5, 3), dtype=np.float32),
    "doubles": RANDOM.random((7, 5)),
    "five channels": RANDOM.integers(1, 256, (7, 9, 5), dtype=np.uint8),
}
SUN = (".ras", ".sun", ".sr", ".range", ".gt-seg", ".ms-seg")
HOLDS = {
    ".png": {"grey", "deep", "colour", "deep colour"},
    ".pgm": {"grey", "deep"},
    ".ppm": {"colour", "deep colour"},
    ".bmp": {"grey", "colour"},
    ".pfm": set(ARRAYS) - {"doubles", "five channels"},
    ".pcd": {"colour", "deep colour", "points"},
    **dict.fromkeys(SUN, frozenset({"grey"})),
    **dict.fromkeys((".tif", ".tiff", ".npy"), frozenset(ARRAYS)),
}


@pytest.mark.parametrize("suffix", sorted(WRITABLE_SUFFIXES))
@pytest.mark.parametrize("kind", ARRAYS)
def test_an_image_comes_back_exactly_or_is_refused(tmp_path, suffix, kind):
    path = tmp_path / f"é, a{suffix.upper()}"
    if kind in HOLDS[suffix]:
        write_image(path, ARRAYS[kind])
        np.testing.assert_array_equal(read_image(path), ARRAYS[kind])
    else:
        with pytest.raises(UserError, match=r"é, a.*Use \.tif or \.npy"):
            write_image(path, ARRAYS[kind])
        assert not path.exists()


@pytest.mark.parametrize(
    ("suffix", "largest", "too_large"),
    [(".bmp", 255, 256), (".png", 65535, 65536), (".pgm", 400, -1), (".pfm", 2**24, 2**24 + 1)],
)
def test_labels_never_overflow(tmp_path, suffix, largest, too_large):
    path = tmp_path / f"a{suffix}"
    write_labels(path, np.array([[0, 1], [2, largest]]))
    assert read_labels(path).tolist() == [[0, 1], [2, largest]]
    with pytest.raises(UserError, match="would change"):
        write_labels(path, np.array([[0, 1], [2, too_large]]))


def test_a_tiff_holds_any_label(tmp_path):
    write_labels(tmp_path / "a.tif", np.array([[0, -3, 2**40]]))
    assert read_labels(tmp_path / "a.tif").tolist() == [[0, -3, 2**40]]


def test_segcomp_regions_start_at_ten(tmp_path):
    path = tmp_path / "a.ms-seg"
    write_labels(path, np.uint8([[0, 1, 246]]))
    assert read_labels(path).tolist() == [[0, 10, 255]]
    write_labels(path, np.uint8([[0, 12, 255]]))
    assert read_labels(path).tolist() == [[0, 12, 255]]
    with pytest.raises(UserError, match="would change"):
        write_labels(path, np.uint8([[0, 1, 247]]))


def test_opencv_reads_our_sun_rasters(tmp_path):
    write_image(tmp_path / "a.ras", ARRAYS["grey"])
    np.testing.assert_array_equal(cv2.imread(str(tmp_path / "a.ras"))[..., 0], ARRAYS["grey"])


@pytest.mark.parametrize(("name", "cause"), [("a.jpg", "that format"), ("no/a.png", "No such")])
def test_an_unwritable_path_is_named(tmp_path, name, cause):
    with pytest.raises(UserError, match=f"{name}: cannot write.*{cause}"):
        write_image(tmp_path / name, ARRAYS["grey"])
