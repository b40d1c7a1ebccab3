import json
import os

import cv2
import numpy as np
import pytest

from segtune.errors import UserError
from segtune.matching import sentences
from segtune.matching.as_json import study_json
from segtune.matching.attempts import Runner
from segtune.matching.cases import cut_cases
from segtune.matching.contract import Matcher
from segtune.matching.matchers import ncc
from segtune.matching.pairs import folder_pairs
from segtune.matching.report import study_report
from segtune.matching.study import run_study
from segtune.parameters import Parameter
from tests.matching.scenes import NCC, SMALL, half_matchable, write_pairs


def cases_of(folder, pairs):
    return cut_cases(folder_pairs(write_pairs(folder, pairs)), SMALL)


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    pairs = {f"s{seed}": half_matchable(seed) for seed in range(6)}
    return cases_of(tmp_path_factory.mktemp("pairs"), pairs)


def strict_json(study):
    return json.loads(json.dumps(study_json(study), allow_nan=False))


def test_the_surface_foretells_what_the_window_alone_cannot(cases):
    study = run_study(cases, [NCC], Runner())
    result = strict_json(study)
    assert result["cases"] == 96
    assert result["right_rate"] == pytest.approx(0.5, abs=0.03)
    surface, descriptors = result["predictors"]["surface"], result["predictors"]["descriptors"]
    assert surface["roc_auc"] > 0.95
    assert surface["beats_majority"]
    assert not descriptors["beats_majority"]
    assert np.sum(surface["confusion"], axis=0).tolist() == [
        round(96 * result["right_rate"]),
        round(96 * (1 - result["right_rate"])),
    ]
    assert "the surface predictor beats the majority rate" in sentences.findings(study)[0]


def test_any_number_of_workers_gives_the_same_result(cases):
    mine = Matcher("mine", lambda window, patch: -cv2.matchTemplate(window, patch, cv2.TM_SQDIFF))
    one, two = (run_study(cases, [NCC, mine], Runner(workers)) for workers in (1, 2))
    assert study_json(one) == study_json(two)
    assert one.outcomes[1].learned == two.outcomes[1].learned


def test_a_single_scene_gives_its_rate_and_no_headline_for_the_predictors(tmp_path):
    study = run_study(cases_of(tmp_path, {"a": half_matchable(0)}), [NCC], Runner())
    result = strict_json(study)
    assert result["right_rate"] == pytest.approx(0.5, abs=0.1)
    assert result["predictors"]["surface"]["accuracy"] is None
    assert "only one scene" in result["notes"][0]
    assert "only one scene" in study_report(study, "id").html
    with pytest.raises(UserError, match="only one scene"):
        run_study(study.cases, [NCC], Runner(), tune=True)


@pytest.mark.parametrize("flat", [False, True])
def test_one_outcome_class_gives_its_rate_and_says_why_there_is_no_predictor(tmp_path, flat):
    images = [half_matchable(seed)[0] for seed in range(2)]
    pairs = {str(n): (image, 0 * image + 9 if flat else image) for n, image in enumerate(images)}
    study = run_study(cases_of(tmp_path, pairs), [NCC], Runner())
    result = strict_json(study)
    # A corner patch lies at the first place of its window: a flat surface must not score it.
    assert result["right_rate"] == (0 if flat else 1)
    assert result["predictors"]["descriptors"]["majority"] == 1
    assert "only one outcome class" in study_report(study, "id").html


def test_a_match_is_right_under_the_tolerance_and_not_at_it(cases):
    def off_by(*shift):
        def match(window, patch):
            surface = ncc(window, patch, 0)
            return np.add(np.unravel_index(surface.argmax(), surface.shape), shift)

        return Matcher(str(shift), match)

    matchable = cases.only(site for site in cases.sites if site.patch[0] < 48)
    study = run_study(matchable, [off_by(2, -2), off_by(0, 3)], Runner())
    assert [outcome.rate for outcome in study.outcomes] == [1, 0]


def test_a_matcher_that_gives_positions_has_no_surface_predictor(cases):
    def match(window, patch):
        _, height, _, (column, row) = cv2.minMaxLoc(ncc(window, patch, 0))
        return (row, column) if height > 0.99 else None

    study = run_study(cases, [Matcher("<b>mine", match)], Runner())
    assert study.outcomes[0].rate == 0.5
    assert strict_json(study)["predictors"]["surface"]["roc_auc"] is None
    assert "&lt;b&gt;mine gives positions" in study_report(study, "id").html


@pytest.mark.parametrize(
    ("match", "message"),
    [
        (lambda window, patch: window, r"shape \(56, 56\). Return a surface of shape \(33, 33\)"),
        (lambda window, patch: "here", "returned a str"),
        (lambda window, patch: 1 / 0, "scene s0, row 0, column 0, failed with ZeroDivisionError"),
    ],
)
def test_a_matcher_that_breaks_the_contract_is_told_how(cases, match, message):
    with pytest.raises(UserError, match=message):
        run_study(cases, [Matcher("mine", match)], Runner())


def test_a_matcher_that_kills_its_worker_is_named(cases):
    with pytest.raises(UserError, match="mine crashed"):
        run_study(cases, [Matcher("mine", lambda window, patch: os._exit(1))], Runner(2))


def test_tuning_finds_the_setting_and_reports_only_the_other_scenes(cases):
    tried = {}

    def match(window, patch, shift):
        tried.setdefault(shift, set()).add(patch.tobytes())
        return np.roll(ncc(window, patch, 0), shift - 30, axis=0)

    matcher = Matcher("mine", match, (Parameter("shift", "int", 0, 0, 40),))
    study = run_study(cases, [matcher], Runner(), tune=True)
    [outcome] = study.outcomes
    assert outcome.learned.setting == {"shift": 30}
    assert outcome.against_defaults.mean_difference == pytest.approx(0.5, abs=0.05)
    assert sorted([*study.tuning_scenes, *study.cases.scenes]) == cases.scenes
    assert len(tried[10]) == 32
    assert tried[10].isdisjoint(case.patch.tobytes() for case in study.cases)


def test_tuning_keeps_defaults_that_nothing_beats(cases):
    parameters = (Parameter("unused", "float", 0.123, 0, 1),)
    matcher = Matcher("mine", lambda window, patch, unused: ncc(window, patch, 0), parameters)
    [outcome] = run_study(cases, [matcher], Runner(), tune=True).outcomes
    assert outcome.learned.setting == {"unused": 0.123}
