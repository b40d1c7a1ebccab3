"""Masks as annotation tools export them."""

import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

import segtune
from segtune.errors import UserError
from segtune.formats import read_labels
from tests.commands import result_of, run

BLOCK = np.pad(np.ones((8, 8), np.uint8), 4)
TRUTH = np.kron(np.arange(1, 10, dtype=np.uint8).reshape(3, 3), BLOCK)
INSIDE = TRUTH > 0
RIMS = ndimage.binary_dilation(INSIDE) & ~INSIDE

EXPORTS = {
    "ilastik": (np.where(INSIDE, 1, 2), ["background=2"], []),
    "black on white": (np.where(INSIDE, 0, 255), ["background=255"], []),
    "two classes": (INSIDE * (1 + TRUTH % 2), ["split=true"], []),
    "VOC": (INSIDE * (1 + TRUTH % 2) + 255 * RIMS, ["split=true"], ["ignore=[255]"]),
    "scribbles": (np.where(INSIDE, 2, ~RIMS), ["background=1"], ["ignore=[0]"]),
}


@pytest.mark.parametrize(("mask", "mend", "keys"), EXPORTS.values(), ids=EXPORTS)
def test_the_note_names_the_key_that_reads_it_rightly(tmp_path, mask, mend, keys):
    np.save(tmp_path / "truth.npy", mask.astype(np.uint8))
    np.save(tmp_path / "found.npy", TRUTH)
    command = ["score", "truth=truth.npy", "found=found.npy", *keys]
    assert mend[0] in run(*command, cwd=tmp_path).err
    result = result_of(*command, *mend, cwd=tmp_path)
    assert (result["truth_regions"], result["auc"]) == (9, 1)


def test_a_background_of_minus_one():
    dataset = segtune.from_arrays([TRUTH], [TRUTH.astype(np.int16) - 1], background=-1)
    assert segtune.score(dataset.items[0].load().truth, TRUTH).auc == 1


def test_split_false_leaves_a_binary_mask_whole():
    dataset = segtune.from_arrays([TRUTH], [INSIDE], split=False)
    assert (dataset.items[0].load().truth.max(), dataset.notes) == (1, ())


@pytest.mark.parametrize("truth", [TRUTH, TRUTH + 1], ids=["on 0", "on a region"])
def test_a_label_for_each_region_gets_no_note(truth):
    assert segtune.from_arrays([TRUTH], [truth]).notes == ()


@pytest.mark.parametrize("colour", [(255, 0, 0), (0, 255, 0), (40, 128, 255)])
def test_smoothed_colour_is_refused(colour):
    large = np.kron(INSIDE, np.ones((6, 6)))
    mask = np.rint(ndimage.gaussian_filter(large, 1)[..., None] * colour).astype(np.uint8)
    with pytest.raises(UserError, match="smoothed edges"):
        segtune.from_arrays([large], [mask]).items[0].load()


def test_feathered_transparency_is_cut_at_half(tmp_path):
    alpha = ndimage.gaussian_filter(255 * INSIDE.astype(np.uint8), 1)
    Image.fromarray(np.dstack([np.full_like(alpha, 200), alpha])).save(tmp_path / "a.png")
    np.testing.assert_array_equal(read_labels(tmp_path / "a.png") > 0, alpha > 127)
