import numpy as np
import pytest

from segtune.errors import UserError
from segtune.matching.cases import Layout, cut_cases
from segtune.matching.pairs import folder_pairs
from segtune.matching.simulated import simulated_pairs
from tests.matching.scenes import SMALL, half_matchable, texture, write_pairs


def cases_of(folder, pair, suffix=".tif", **reading):
    return cut_cases(folder_pairs(write_pairs(folder, {"a": pair}, suffix), **reading), SMALL)


@pytest.mark.parametrize("shape", [(56, 56), (57, 130), (101, 72)])
def test_patches_tile_the_scene_and_lie_where_the_truth_says(tmp_path, shape):
    image = texture(0, shape)
    cases = cases_of(tmp_path, (image, image))
    assert len(cases) == (shape[0] // 24) * (shape[1] // 24)
    covered = np.zeros(shape, int)
    for site, window, patch in cases:
        row, column = site.truth
        assert window.shape == (56, 56)
        np.testing.assert_array_equal(window[row : row + 24, column : column + 24], patch)
        covered[site.patch[0] :, site.patch[1] :][:24, :24] += 1
    assert covered.max() == 1


def test_windows_depend_on_the_seed_and_not_on_other_scenes(tmp_path):
    alone = folder_pairs(write_pairs(tmp_path, {"b": half_matchable(0)}))
    both = folder_pairs(write_pairs(tmp_path, {"a": half_matchable(1)}))
    sites = cut_cases(alone, SMALL).sites
    assert cut_cases(both, SMALL, workers=2).sites[16:] == sites
    assert cut_cases(alone, SMALL, seed=1).sites != sites


@pytest.mark.parametrize(
    "saved",
    [
        lambda image: image.astype(np.uint16) * 16,
        lambda image: image.astype(np.int16) - 300,
        lambda image: image.astype(np.float32) * 1e-6,
        lambda image: image.astype(np.float64) / 10 - 30,
        lambda image: np.dstack([image] * 3),
    ],
    ids=["12 bits in 16", "signed", "reflectance", "decibels", "colour"],
)
def test_the_way_a_file_is_saved_makes_no_difference(tmp_path, saved):
    pair = half_matchable(0)
    expected = cases_of(tmp_path / "plain", pair, ".png")
    found = cases_of(tmp_path / "other", tuple(map(saved, pair)))
    assert found.sites == expected.sites
    for case, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(case.window, other.window, atol=1e-5)
        np.testing.assert_allclose(case.patch, other.patch, atol=1e-5)


@pytest.mark.parametrize(
    ("fill", "nodata"),
    [
        (0, "auto"),
        (np.nan, "auto"),
        (-np.inf, None),
        (-9999, "auto"),
        (-3.4e38, "auto"),
        (3.4e38, "auto"),
        (300, 300),
    ],
)
def test_a_border_with_no_data_gives_no_case_and_no_landmark(tmp_path, fill, nodata):
    pair = [image.astype(np.float32) for image in half_matchable(0)]
    for image in pair:
        image[:, :20] = fill
    cases = cases_of(tmp_path, pair, nodata=nodata)
    assert {site.patch[1] for site in cases.sites} == {24, 48, 72}
    assert "Left out 4 of 16" in cases.notes[0]
    for site, window, _ in cases:
        assert window.std() > 0.05
        np.testing.assert_allclose(window[:, : max(0, 20 - site.window[1])], window.mean(), 1e-4)


@pytest.mark.parametrize(("dtype", "cases"), [(np.uint8, 16), (np.int16, 12), (np.uint16, 12)])
def test_a_border_at_the_largest_integer_is_no_data_from_16_bits_up(tmp_path, dtype, cases):
    pair = [image.astype(dtype) for image in half_matchable(0)]
    for image in pair:
        image[:, :20] = np.iinfo(dtype).max
    assert len(cases_of(tmp_path, pair)) == cases


def test_scattered_gaps_are_filled_and_inner_zeros_are_ground(tmp_path):
    reference, sensed = (image.astype(np.float32) for image in half_matchable(0))
    sensed[::9, ::9] = np.nan
    reference[30:60, 30:60] = 0
    cases = cases_of(tmp_path, (reference, sensed))
    assert len(cases) == 16
    assert all(np.isfinite(case.patch).all() for case in cases)


def test_a_blank_pair_names_the_key_that_takes_it_as_ground(tmp_path):
    blank = (np.zeros((96, 96), np.uint8),) * 2
    with pytest.raises(UserError, match="nodata=null"):
        cases_of(tmp_path, blank)
    assert len(cases_of(tmp_path, blank, nodata=None)) == 16


def test_many_bands_need_a_choice(tmp_path):
    reference, sensed = half_matchable(0)
    pair = np.dstack([sensed, sensed, sensed, sensed, reference]), reference
    for side, image in zip(("reference", "sensed"), pair, strict=True):
        (tmp_path / side).mkdir()
        np.save(tmp_path / side / "a.npy", image)
    with pytest.raises(UserError, match=r"a\.npy: it has 5 bands.*band=4"):
        cut_cases(folder_pairs(tmp_path), SMALL)
    np.testing.assert_array_equal(*folder_pairs(tmp_path, band=4).scenes[0].load())


def test_every_bad_pair_is_named_at_once(tmp_path):
    image, _ = half_matchable(0)
    pairs = {"good": (image, image), "odd": (image, image[:90]), "tiny": (image[:40],) * 2}
    with pytest.raises(UserError, match="2 problems") as refusal:
        cut_cases(folder_pairs(write_pairs(tmp_path, pairs)), SMALL)
    assert "odd: the sizes differ: the reference is 96x96 and the sensed image 96x90" in str(
        refusal.value
    )
    assert "tiny: its images, 96x40, are smaller than the window" in str(refusal.value)


def test_wrong_folders_are_explained(tmp_path):
    folder = write_pairs(tmp_path / "sar", {"a": half_matchable(0), "b": half_matchable(1)})
    with pytest.raises(UserError, match="no folder"):
        folder_pairs(tmp_path / "missing")
    with pytest.raises(UserError, match=r"Did you mean .*sar\?"):
        folder_pairs(tmp_path)
    (folder / "sensed" / "b.png").unlink()
    with pytest.raises(UserError, match=r"b\.png: it has no partner"):
        folder_pairs(folder)


def test_a_window_must_leave_room_to_search():
    with pytest.raises(UserError, match="window: 80 pixels leave no room"):
        Layout(window=80)


def test_the_simulated_pairs_say_so():
    assert simulated_pairs().title == "sim_pairs (simulated)"
