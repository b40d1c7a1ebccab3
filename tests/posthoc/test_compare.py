import math
from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest, ttest_rel

from segtune.counts import area
from segtune.errors import UserError
from segtune.posthoc import compare_records, compare_with_defaults, leaderboard, pooled_auc
from segtune.stats import holm, sign_flip_test
from tests.posthoc.simulation import simulate
from tests.records import FALL, counts_of, make_record, make_splits


def scoring(shares, name="mine", splits=None, objective="correct", **options):
    """A run in which every setting gets these shares of 1,000 regions right, image by image."""
    splits = splits or make_splits(len(shares))
    test = counts_of(np.tile(shares, (10, 1)), 1000, **options)
    return make_record(name, splits=splits, objective=objective, test=test)


def explain(baseline, challenger):
    return " ".join(compare_records(baseline, challenger).explanation)


def test_equal_segmenters_are_seldom_told_apart_though_the_sign_test_often_does():
    comparisons = list(simulate(1000, shift=0))
    assert np.mean([each.verdict != "undecided" for each in comparisons]) <= 0.07
    assert np.mean([each.sign_p <= 0.05 for each in comparisons]) > 0.5
    for each in comparisons:
        assert (each.verdict == "undecided") == (each.interval[0] <= 0 <= each.interval[1])


@pytest.mark.parametrize("objective", ["correct", "f1"])
def test_a_difference_of_one_sd_is_found(objective):
    comparisons = simulate(400, shift=1, objective=objective)
    assert np.mean([each.verdict == "challenger" for each in comparisons]) >= 0.85


@pytest.mark.parametrize("objective", ["correct", "f1"])
def test_a_run_against_itself_is_all_ties_and_undecided(objective):
    record = make_record(objective=objective)
    result = compare_records(record, record, t_test=True)
    assert (result.wins, result.losses, result.ties) == (0, 0, 100)
    assert (result.sign_p, result.image_p, result.t_p) == (1, 1, 1)
    assert (result.verdict, result.mean_difference, result.curves_cross) == ("undecided", 0, False)
    assert "The two score the same on every test image." in result.explanation


def test_the_papers_tests_equal_scipys():
    baseline, challenger = make_record("a"), make_record("b", quality=0.752)
    result = compare_records(baseline, challenger, t_test=True)
    before, after = baseline.test_auc.ravel(), challenger.test_auc.ravel()
    assert (result.wins, result.losses) == (sum(after > before), sum(after < before))
    assert result.sign_p == pytest.approx(binomtest(result.wins, 100 - result.ties).pvalue)
    assert result.t_p == pytest.approx(ttest_rel(after, before).pvalue)
    assert compare_records(baseline, challenger).t_p is None


def test_images_count_by_their_correct_regions():
    baseline, challenger = make_record("a"), make_record("b")
    gains = area(challenger.test.of("correct") - baseline.test.of("correct")).mean(axis=0)
    expected = sign_flip_test(gains / baseline.test.truth_regions.mean())
    result = compare_records(baseline, challenger)
    assert result.image_p == expected.p
    assert result.interval == pytest.approx(expected.interval)


@pytest.mark.parametrize("objective", ["correct", "f1"])
def test_exchanging_the_runs_mirrors_the_result(objective):
    worse, better = (make_record(quality=each, objective=objective) for each in (0.6, 0.7))
    there, back = compare_records(worse, better), compare_records(better, worse)
    assert (there.verdict, back.verdict) == ("challenger", "baseline")
    assert there.mean_difference == pytest.approx(pooled_auc(better) - pooled_auc(worse))
    assert (there.wins, there.image_p) == (back.losses, back.image_p)
    assert there.interval == pytest.approx((-back.interval[1], -back.interval[0]))


def test_only_f1_minds_noise():
    def verdict(objective):
        clean, noisy = (scoring([0.7] * 9, objective=objective, noise=each) for each in (0, 200))
        return compare_records(clean, noisy).verdict

    assert (verdict("correct"), verdict("f1")) == ("undecided", "baseline")


def test_frames_of_a_few_videos_are_not_many_images():
    splits = make_splits(12, group_size=4)
    result = compare_records(scoring([0.5] * 12, "a", splits), scoring([0.9] * 12, "b", splits))
    assert (result.verdict, result.image_p, result.units) == ("undecided", 0.25, 3)
    assert result.interval == (-math.inf, math.inf)
    assert "12 simulated test images in 3 groups" in result.explanation[0]
    assert "with 3 groups in the test pool: that takes at least 6" in result.explanation[1]


def test_a_win_says_what_it_speaks_of():
    text = explain(scoring([0.5] * 8, "a"), scoring([0.6] * 8, "b"))
    assert "b is better than a: +0.100 in AUC" in text
    assert "these tuned settings on new images of the same kind" in text
    assert "sign test" not in text


def test_a_disagreement_of_the_tests_is_explained():
    text = explain(scoring([0.5] * 13, "a"), scoring([0.6] * 4 + [0.5] * 9, "b"))
    assert "differ on only 4 images" in text
    assert "favours b" in text
    assert "its 100 pairs reuse the same 13 images" in text


def test_sets_that_miss_the_difference_are_explained():
    splits = make_splits(200)
    used = set().union(*splits.sets["test"])
    shares = [0.5 if name in used else 0.6 for name in splits.pools["test"]]
    text = explain(scoring([0.5] * 200, "a"), scoring(shares, "b"))
    assert "finds no difference (p = 1)" in text
    assert f"hold only {len(used)} of the 200 test images" in text


def test_what_an_undecided_pool_could_have_shown_is_what_it_then_shows():
    detectable = np.mean([each.detectable for each in simulate(100, shift=0)])
    comparisons = simulate(300, shift=detectable / 0.04)
    assert np.mean([each.verdict == "challenger" for each in comparisons]) == pytest.approx(
        0.8, abs=0.06
    )


def test_crossing_curves_say_who_leads_where():
    flat, steep = scoring([0.5] * 8, "flat", fall=0 * FALL), scoring([0.5] * 8, "steep")
    assert compare_records(flat, steep).curves_cross
    assert "steep is ahead at T = 0.51 to 0.7, and flat at T = 0.75 to 0.95" in explain(flat, steep)
    assert not compare_records(flat, scoring([0.56] * 8)).curves_cross  # they only touch


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"fingerprint": "0", "dataset": "other"}, r"data differ \(shapes, other\)"),
        ({"fingerprint": "0"}, "images or labels of shapes"),
        ({"objective": "f1"}, r"objectives differ \(correct, f1\)"),
        ({"thresholds": (0.6, 0.8)}, "thresholds differ"),
        ({"splits": make_splits(sets=5)}, r"protocol.sets \(10, 5\)"),
        ({"splits": make_splits(12), "seed": 4}, r"seed \(0, 4\)"),
        ({"splits": make_splits(group_size=2)}, "dataset.group"),
    ],
)
def test_unlike_runs_are_refused_with_the_difference_named(change, named):
    record = make_record()
    with pytest.raises(UserError, match=named):
        compare_records(record, replace(record, **change))


def test_tuning_is_compared_with_the_defaults():
    record = make_record("ub")
    result = compare_with_defaults(record)
    assert "tuned ub is better than untuned ub" in result.explanation[0]
    gain = pooled_auc(record) - record.default_test.sum().auc()
    assert result.mean_difference == pytest.approx(gain)


def test_the_leaderboard_corrects_for_several_challengers():
    baseline = scoring([0.5] * 13, "base")
    barely = scoring([0.6] * 6 + [0.5] * 7, "barely")
    records = [barely, baseline, scoring([0.9] * 13, "best"), scoring([0.5] * 13, "same")]
    standings = leaderboard(records, baseline)
    assert [each.name for each in standings] == ["best", "barely", "base", "same"]
    comparisons = [each.comparison for each in standings if each.record is not baseline]
    assert [each.corrected_p for each in comparisons] == holm([c.image_p for c in comparisons])
    assert [each.verdict for each in comparisons] == ["challenger", "undecided", "undecided"]
    assert compare_records(baseline, barely).verdict == "challenger"
    assert "not as one of several comparisons" in comparisons[1].explanation[1]


def test_runs_of_one_segmenter_get_names_that_tell_them_apart():
    records = [
        make_record("ub", run_id="a" * 32),
        make_record("ub", run_id="b" * 32),
        make_record("ub", run_id="c" * 32, sampler="tpe"),
    ]
    names = [each.name for each in leaderboard(records, records[0])]
    assert names == ["ub (aaaaaaaa)", "ub (bbbbbbbb)", "ub (tpe)"]
