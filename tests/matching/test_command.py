import json
from pathlib import Path

import numpy as np
import pytest

from segtune.api.match import match, predict_matches
from segtune.cli import main
from segtune.config.match import load_matcher, matcher_config, matcher_configs
from segtune.errors import UserError
from segtune.matching.assessment import assess
from segtune.matching.attempts import Runner
from segtune.matching.cases import Layout, cut_cases
from segtune.matching.matchers import ncc
from segtune.matching.pairs import folder_pairs
from segtune.matching.predictors import Logistic
from tests.matching.scenes import half_matchable, write_pairs

SMALL_KEYS = "patch=24", "window=56"
MINE = """\
import cv2

def match(window, patch, sigma):
    window, patch = (cv2.GaussianBlur(image, (0, 0), sigma) for image in (window, patch))
    return -cv2.matchTemplate(window, patch, cv2.TM_SQDIFF)
"""
MINE_YAML = """\
function: mine.py:match
parameters:
  sigma: {type: float, default: 1.0, low: 0.5, high: 3.0}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("matching")
    write_pairs(folder / "paires, été [1]", {f"={n}": half_matchable(n) for n in range(3)})
    return folder


@pytest.fixture
def pairs(folder, monkeypatch):
    """All tests work in one folder, so that its store is created once."""
    monkeypatch.chdir(folder)
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)
    return "paires, été [1]"


def run(*keys):
    assert main(["match", "workers=1", "json=result.json", *keys]) == 0
    return json.loads(Path("result.json").read_text())


def refusal(capsys, *words):
    capsys.readouterr()
    assert main(words) == 2
    return capsys.readouterr().err


def test_with_no_pairs_they_are_simulated_and_every_output_says_so(pairs, capsys):
    result = run("matcher=ncc", "patch=160", "output=sim.html")
    assert result["simulated"]
    assert 0 < result["right_rate"] < 1
    for predictor in result["predictors"].values():
        assert np.sum(predictor["confusion"]) == result["cases"] == 40
        assert 0 <= predictor["roc_auc"] <= 1
    files = [Path("sim.html"), *Path("sim_files").glob("*/*")]
    for text in capsys.readouterr().out, *(file.read_text() for file in files):
        assert "(simulated)" in text
    assert Path("sim.html").read_text().count('class="picture"') == 2


def test_a_users_matcher_is_compared_and_its_predictor_applied_later(pairs, capsys):
    Path("mine.py").write_text(MINE)
    Path("mine.yaml").write_text(MINE_YAML)
    study = run(f"pairs={pairs}", *SMALL_KEYS, "matcher=mine.yaml", "against=[ncc]")
    assert list(study["matchers"]) == ["mine", "ncc"]
    assert study["comparisons"][0]["interval"] == [-1, 1]

    reference, sensed = half_matchable(9)
    window = reference[:56, :56]
    write_pairs(
        Path("new"), {"in": (window, sensed[5:29, 20:44]), "out": (window, sensed[-24:, :24])}
    )
    forecast = run(f"run={study['run_id']}", "pairs=new")
    assert forecast["predicted"]["ncc"]["surface"] == {"right": 1, "wrong": 1}
    inside, outside = (each for each in forecast["predictions"] if each["matcher"] == "ncc")
    assert (inside["found_row"], inside["found_column"]) == (5, 20)
    assert inside["probability"] > 0.5 > outside["probability"]

    Path("mine.py").write_text(MINE.replace("-cv2", "cv2"))
    assert "code of mine has changed" in refusal(capsys, "match", "run=last", "pairs=new")
    assert list(run("run=last", "pairs=new", "matcher=ncc")["predicted"]) == ["ncc"]


def test_a_stored_predictor_scores_exactly_as_the_fitted_one(pairs):
    def plain(window, patch):
        return ncc(window, patch, 0)

    done = match(pairs, plain, patch=24, window=56, workers=1)
    [outcome] = done.study.outcomes
    [prospect] = predict_matches(done, pairs, plain, workers=1).forecast.prospects
    for name, features in (
        ("descriptors", done.study.descriptors),
        ("surface", outcome.attempts.surface),
    ):
        expected = outcome.learned.predictors[name].model.scores(features)
        np.testing.assert_array_equal(prospect.scores[name], expected)
    with pytest.raises(UserError, match="a Python object"):
        predict_matches(done, pairs)


def test_tuning_is_one_key_and_no_tuning_run_for_other_commands(pairs, capsys):
    result = run(f"pairs={pairs}", *SMALL_KEYS, "matcher=ncc", "tune=true")
    assert result["cases"] == 32
    assert sorted(result["scenes"] + result["tuning_scenes"]) == ["=0", "=1", "=2"]
    assert "no finished tuning run" in refusal(capsys, "report")
    ids = [f"{role}={result['run_id']}" for role in ("baseline", "challenger")]
    assert "is not a tuning run" in refusal(capsys, "compare", *ids)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (["matcher=gradient"], "Did you mean gradients?"),
        (["matcher=ncc", "against=ncc"], "each with a name of its own"),
        (["tolerance=0"], "tolerance cannot be 0"),
        (["run=last"], "pairs is needed"),
        (["run=last", "pairs=new", "patch=40"], "patch cannot go with run"),
    ],
)
def test_mistakes_get_one_message(pairs, capsys, keys, message):
    assert message in refusal(capsys, "match", *keys)


@pytest.mark.parametrize(
    ("matcher", "against", "names"),
    [
        (None, None, "ncc canny gradients"),
        ("canny", None, "canny"),
        ("canny", "all", "canny ncc gradients"),
        (None, "gradients", "ncc gradients"),
        (None, ["canny", "ncc"], "canny ncc"),
        ("ncc", "[canny, gradients]", "ncc canny gradients"),
    ],
)
def test_which_matchers_run(matcher, against, names):
    assert [keys["name"] for keys in matcher_configs(matcher, against)] == names.split()


def attempts_on(folder, name):
    cases, matcher = cut_cases(folder_pairs(folder), Layout()), load_matcher(matcher_config(name))
    [attempts] = Runner(2).attempts(matcher, [matcher.defaults], cases, name)
    return cases, attempts


@pytest.mark.parametrize(("kind", "least"), [("sar", 0.85), ("optical", 0.7)])
def test_gradients_matches_most_real_cases(data, kind, least):
    cases, attempts = attempts_on(data / "pairs" / kind, "gradients")
    assert attempts.right(cases).mean() >= least


def test_the_surface_foretells_ncc_on_real_radar_scenes(data):
    cases, attempts = attempts_on(data / "pairs" / "sar", "ncc")
    right, scenes = attempts.right(cases), cases.scene_numbers
    assert (
        assess(Logistic, attempts.surface, right, scenes, seed=0, workers=1).unseen.roc_auc >= 0.92
    )
