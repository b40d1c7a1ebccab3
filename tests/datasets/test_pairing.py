import pytest

from segtune.datasets.pairing import files_in, pair_files, pair_with_labels, subject_of
from segtune.errors import UserError


def touch(root, names):
    for name in names.split():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()


def paired(root, images, labels):
    pairs, problems = pair_with_labels(root / images, root / labels)
    assert problems == []
    return [
        (pair.first.relative_to(root).as_posix(), pair.second.relative_to(root).as_posix())
        for pair in pairs
    ]


@pytest.mark.parametrize(
    ("image", "label"),
    [
        ("a{}.png", "a{}.tif"),
        ("a{}.png", "a{}_mask.png"),
        ("a{}.JPG", "A{}_Label.PNG"),
        ("a{}.jpg", "a{}.jpg.png"),
        ("a{}.ome.tif", "a{}-gt.npy"),
        ("a{}_img.tif", "a{}_cp_masks.tif"),
        ("a{}_depth.png", "a{}_depth_mask.png"),
        ("image_{}.png", "mask_{}.png"),
        ("img{}.png", "label{}.png"),
        ("a.test.{}.range", "a.test.{}.gt-seg"),
        ("case{}/image.png", "case{}/mask.png"),
        ("caf\u00e9{}.png", "cafe\u0301{}.png"),
        ("Valid/x/{}.png", "validation/x/{}.png"),
        ("train/{}.png", "{}.png"),
    ],
)
def test_ways_to_name_partners(tmp_path, image, label):
    expected = [(f"i/{image.format(n)}", f"l/{label.format(n)}") for n in (1, 11, 2)]
    touch(tmp_path, " ".join(name for pair in expected for name in pair))
    assert sorted(paired(tmp_path, "i", "l")) == sorted(expected)


@pytest.mark.parametrize(
    ("images", "labels", "expected"),
    [
        (".", ".", [("a.png", "a_mask.png"), ("b.tif", "b_mask.png")]),
        (".", ".", [("a.range", "a.gt-seg")]),
        (".", ".", [("train/images/a.png", "train/masks/a.png")]),
        (".", "drawn", [("a.png", "drawn/a.png")]),
        ("shot", ".", [("shot/a.png", "a.png")]),
        ("i", "l", [("i/a.png", "l/a.png"), ("i/a_mask.png", "l/a_mask.png")]),
        ("i", "l", [("i/test/a.png", "l/test/a.png"), ("i/train/a.png", "l/train/a.png")]),
    ],
)
def test_ways_to_lay_out_folders(tmp_path, images, labels, expected):
    touch(tmp_path, " ".join(name for pair in expected for name in pair))
    assert paired(tmp_path, images, labels) == expected


def test_stray_files_and_loops_are_passed_over(tmp_path):
    touch(tmp_path, "b.PNG z/a.tif ._b.png Thumbs.db README.txt .cache/c.png __MACOSX/b.png")
    (tmp_path / "z/back").symlink_to(tmp_path)
    assert files_in(tmp_path) == [tmp_path / "b.PNG", tmp_path / "z/a.tif"]


def test_every_file_that_does_not_pair_is_listed(tmp_path):
    touch(tmp_path / "i", "good.png alone.png twice.png both.png both.tif")
    touch(tmp_path / "l", "good.png orphan.png twice.png twice_mask.png both.png")
    with pytest.raises(UserError, match="4 problems") as error:
        pair_files(tmp_path / "i", tmp_path / "l")
    error.match(r"alone\.png: it has no partner")
    error.match(r"orphan\.png: it has no partner")
    error.match(r"twice\.png: it has 2 possible partners.*twice\.png.*twice_mask\.png")
    error.match(r"both\.png: it has 2 possible partners.*both\.png.*both\.tif")


@pytest.mark.parametrize(
    ("names", "labels", "cause"),
    [
        ("i/a.png l/b.png", "l", "no file of .* has a partner.*a.png.*b.png"),
        ("i/train/a.png l/test/a.png", "l", "no file of .* has a partner"),
        ("i/a.png l/a.json", "l", "holds no file ending in"),
        ("i/a.png", "l", "no such folder"),
        ("i/a.png l", "l", "it is a file"),
        ("i/a.jpg i/a.png", "i", "cannot tell its images from its labels"),
    ],
)
def test_folders_that_cannot_pair(tmp_path, names, labels, cause):
    touch(tmp_path, names)
    with pytest.raises(UserError, match=cause):
        pair_with_labels(tmp_path / "i", tmp_path / labels)


def test_names_are_the_same_on_every_system(tmp_path):
    touch(tmp_path, "i/x/cafe\u0301.png l/x/caf\u00e9.png")
    assert pair_files(tmp_path / "i", tmp_path / "l")[0].name == "x/caf\u00e9"


def test_a_folder_is_named_for_what_it_holds(tmp_path):
    assert subject_of(tmp_path / "nuclei/Images") == subject_of(tmp_path / "nuclei") == "nuclei"
