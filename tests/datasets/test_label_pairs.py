import numpy as np
import pytest

from segtune.datasets.label_pairs import label_pairs
from segtune.errors import UserError
from segtune.formats import write_labels

MASK = np.uint8([[255, 0, 255]])


@pytest.fixture
def root(tmp_path):
    for name in ("truth/a_mask.png", "truth/b_mask.png", "found/a.tif", "found/b.npy"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        write_labels(tmp_path / name, MASK)
    return tmp_path


@pytest.mark.parametrize(
    ("truth", "found", "count"), [("truth", "found", 2), ("truth/a_mask.png", "found/b.npy", 1)]
)
def test_binary_truth_is_split_and_found_labels_never(root, truth, found, count):
    pairs, notes = label_pairs(root / truth, root / found)
    assert (len(pairs), pairs[0].name) == (count, "a_mask")
    assert [labels.tolist() for labels in pairs[0].load()] == [[[1, 0, 2]], [[255, 0, 255]]]
    assert "binary masks" in notes[0]


def test_both_files_are_named_when_sizes_differ(root):
    write_labels(root / "found/a.tif", MASK[:, :2])
    with pytest.raises(UserError, match=r"a_mask\.png: its size, 3x1, .*a\.tif, 2x1"):
        label_pairs(root / "truth", root / "found").pairs[0].load()


@pytest.mark.parametrize(
    ("found", "cause"), [("found/a.tif", "two files or two folders"), ("gone", "gone: .*in found")]
)
def test_wrong_paths(root, found, cause):
    with pytest.raises(UserError, match=cause):
        label_pairs(root / "truth", root / found)


def test_the_choice_of_annotation_is_noted(data):
    path = data / "formats/labels_bsds_groundtruth.mat"
    assert "annotation=N" in label_pairs(path, path).notes[0]
    pairs, notes = label_pairs(path, path, annotation=4)
    assert ([labels.max() for labels in pairs[0].load()], notes) == ([19, 5], ())
