import json

import numpy as np
import pytest
from PIL import Image

from segtune.counts import OUTCOMES
from segtune.errors import UserError
from segtune.scoring import score
from tests.scoring.literal import literal_counts, literal_outcomes


def counts_of(result):
    return {name: getattr(result, name).tolist() for name in OUTCOMES}


def row(runs):
    labels, lengths = zip(*runs, strict=True)
    return np.repeat(labels, lengths)[None]


def random_pair(seed):
    """A truth, and a result that shifts, splits and merges its regions."""
    rng = np.random.default_rng(seed)
    truth = np.repeat(rng.integers(0, 8, 8), rng.choice([1, 2, 5, 20, 40], 8))
    found = np.roll(truth, rng.integers(0, 3))
    for _ in range(rng.integers(0, 6)):
        start = rng.integers(len(found))
        found[start : start + rng.choice([1, 3, 15])] = rng.integers(0, 12)
    return truth[None], found[None]


def reference_cases(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_equals_the_reference_tool_on_rows(data):
    cases = reference_cases(data / "hoover/rows.jsonl")
    assert len(cases) == 300
    for case in cases:
        assert counts_of(score(row(case.pop("truth")), row(case.pop("found")))) == case


def test_equals_the_reference_tool_on_abw(data):
    cases = reference_cases(data / "hoover/abw.jsonl")
    assert len(cases) == 72
    for case in cases:
        truth = np.asarray(Image.open(data / "abw" / case.pop("truth")))
        found = np.asarray(Image.open(data / "hoover/found" / case.pop("found")))
        assert counts_of(score(np.where(truth < 10, 0, truth), found)) == case


def test_equals_the_literal_definition():
    seen = set()
    for seed in range(150):
        truth, found = random_pair(seed)
        result = score(truth, found)
        assert counts_of(result) == literal_counts(truth, found)
        outcomes = result.truth_outcomes(0.6), result.found_outcomes(0.6)
        assert outcomes == literal_outcomes(truth, found, 60)
        seen.update(*(side.values() for side in outcomes))
    assert seen == set(OUTCOMES)


def test_relabelling_changes_no_count():
    for seed in range(50):
        truth, found = random_pair(seed)
        labels = np.random.default_rng(seed).integers(-(2**62), 2**62, (2, 12))
        labels[:, 0] = 0
        assert score(labels[0][truth], labels[1][found]).counts == score(truth, found).counts


def test_a_truth_against_itself_is_perfect():
    for seed in range(50):
        truth, _ = random_pair(seed)
        result = score(truth, truth)
        assert result.auc == 1
        assert result.correct.tolist() == [len(set(truth.flat) - {0})] * 10
        assert not np.any([result.over, result.under, result.missed, result.noise])


def test_ignoring_is_the_same_as_cutting_the_pixels_out():
    for seed in range(50):
        truth, found = random_pair(seed)
        kept = ~np.isin(truth, [0, 3])
        assert score(truth, found, ignore=[0, 3]).counts == score(truth[kept], found[kept]).counts


@pytest.mark.parametrize("dtype", ["u1", "i2", ">u2", "u4", "u8", "f4"])
def test_type_and_memory_order_change_nothing(dtype):
    truth, found = (np.tile(side, (3, 1)) for side in random_pair(5))
    expected = score(truth, found).counts
    assert score(np.asfortranarray(truth.astype(dtype)), found.astype(dtype)).counts == expected


def test_an_overlap_exactly_at_the_threshold_counts():
    result = score(row([(1, 100)]), row([(1, 55), (0, 45)]))
    assert result.correct.tolist() == [1, 1, 0, 0, 0, 0, 0, 0, 0, 0]
    assert result.auc == pytest.approx((0.04 + 0.025) / 0.44)


def test_sparse_labels_are_one_region_each():
    assert score([[0, 4, 5, 6]], [[0, 4, 5, 2**40]]).correct.tolist() == [3] * 10


def test_400_found_regions_do_not_overflow_an_8_bit_truth():
    truth = np.repeat(np.arange(1, 201, dtype=np.uint8), 2)[None]
    result = score(truth, np.arange(1, 401)[None])
    assert (result.found_regions, result.over.tolist()) == (400, [200] * 10)


def test_empty_sides_give_no_nan():
    empty, one = np.zeros((4, 4), int), np.ones((4, 4), int)
    assert (score(empty, one).auc, score(empty, one).noise[0]) == (0, 1)
    assert (score(one, empty).auc, score(one, empty).missed[0]) == (0, 1)
    assert score(empty, empty).counts.auc("f1") == 0


@pytest.mark.parametrize(
    ("found", "message"),
    [
        ([[1, 1, 1]], r"shape \(1, 2\) but found has \(1, 3\)"),
        ([[1, 0.5]], "whole numbers"),
        (np.ones((2, 2, 3), int), "colour mask"),
    ],
)
def test_bad_arrays_are_refused(found, message):
    with pytest.raises(UserError, match=message):
        score([[1, 2]], found)
