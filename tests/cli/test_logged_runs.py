"""The commands that start from a logged run."""

import csv
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import segtune
from segtune.formats import write_labels
from segtune.tracking.location import Location
from segtune.tracking.store import Store
from tests.commands import refusal_of, result_of, run
from tests.toys import YAML, scene, write_problem, write_segmenter


def test_select_repeats_the_runs_choice_at_any_level(copied):
    again = result_of("select", f"run={copied.result['run_id']}")
    assert again["n_params"] == copied.result["n_params"] == 2
    assert again["steps"] == [
        {"n": 2, "wins": 9, "losses": 0, "ties": 0, "p": 2 / 2**9, "image_p": 2 / 2**6}
    ]
    assert result_of("select", "run=toy", "alpha=0.001")["n_params"] == 1


def test_a_run_against_itself_is_all_ties_and_is_logged(copied):
    result = result_of("compare", "dataset=squares", "baseline=toy", "challenger=toy")
    assert (result["ties"], result["verdict"], result["mean_difference"]) == (9, "undecided", 0)
    (logged,) = Store(Location.of()).runs(kind="comparison")
    assert logged.tags["verdict"] == "undecided"
    assert logged.params["baseline"] == copied.result["run_id"]


def test_compare_and_report_on_several_runs(copied):
    name = "it's <b>weak</b> & $1"
    weak = result_of(*copied.keys, "protocol.n_params=1", f"segmenter.name={name}")
    result = result_of("compare", f"baseline={name}", "challenger=toy", "t_test=true")
    assert (result["verdict"], result["wins"]) == ("challenger", 9)
    assert result["mean_difference"] == pytest.approx(0.25)
    assert segtune.compare(copied.result["run_id"], weak["run_id"]).verdict == "baseline"

    other = result_of(*copied.keys, "protocol.n_params=1", "seed=1", "segmenter.name=other")
    assert "seed" in refusal_of("compare", "baseline=toy", "challenger=other")
    ran = run("report", "dataset=squares", "baseline=toy", "output=out/page.html")
    assert f"Leaving out other, run {other['run_id']}" in ran.err
    page = Path("out/page.html").read_text()
    assert "&lt;b&gt;weak" in page
    assert "<b>weak" not in page
    files = Path("out/page_files")
    assert {path.suffix for path in files.rglob("[!.]*.*")} == {".svg", ".csv", ".tex"}

    (files / "mine.tex").write_text("The user's own")
    assert run("report", "baseline=other", "output=out/page.html").code == 0
    assert [path.name for path in files.rglob("*") if "leaderboard" in path.name] == []
    assert (files / "mine.tex").exists()


def test_repeating_a_run_leaves_the_reports_verdict_as_it_was(copied):
    def leaderboard():
        assert run("report", "baseline=weak").code == 0
        with Path("report_files/tables/leaderboard.csv").open(encoding="utf-8-sig") as table:
            return list(csv.reader(table))

    result_of(*copied.keys, "protocol.n_params=1", "segmenter.name=weak")
    before = leaderboard()
    again = result_of(*copied.keys)["run_id"]
    assert again != copied.result["run_id"]
    assert leaderboard() == before


def test_unfinished_and_deleted_runs_are_never_picked_by_name(copied):
    store, run_id = Store(Location.of()), copied.result["run_id"]
    store.client.set_terminated(run_id, "KILLED")
    assert "no finished" in refusal_of("select", "run=toy")
    assert f"resume={run_id}" in refusal_of("select", f"run={run_id}")
    store.client.set_terminated(run_id)
    assert "Did you mean toy?" in refusal_of("select", "run=toi")
    assert "Did you mean squares?" in refusal_of("select", "dataset=square")
    store.client.delete_run(run_id)
    assert "no finished" in refusal_of("select", "run=toy")


def test_evaluate_takes_a_runs_dataset_segmenter_and_setting(copied):
    result = result_of("evaluate", "run=last")
    assert (result["images"], result["correct"], result["auc"]) == (18, [72] * 10, 1)


def test_apply_then_score(copied):
    for folder in ("new, é [1]/deep", "truth/deep"):
        Path(folder).mkdir(parents=True)
    for name, seed in [("a.b", 100), ("deep/c", 101)]:
        image, truth = scene(seed)
        Image.fromarray(image).save(f"new, é [1]/{name}.tif")
        np.save(f"truth/{name}.npy", truth)
    keys = ["apply", "run=toy", "input=new, é [1]", "output=found"]
    assert result_of(*keys)["files"] == ["found/a.b.png", "found/deep/c.png"]
    scored = result_of("score", "truth=truth", "found=found")
    assert (scored["images"], scored["truth_regions"], scored["auc"]) == (2, 8, 1)
    assert result_of("score", "truth=truth", "found=found", "ignore=[4]")["correct"] == [6] * 10

    assert "overwrite=true" in refusal_of(*keys)
    assert "it is the input folder" in refusal_of(*keys, "output=new, é [1]")
    shutil.rmtree("found")
    Path("new, é [1]/0.png").write_bytes(b"not a picture")
    assert "0.png" in refusal_of(*keys)
    assert Path("found/deep/c.png").exists()


def test_evaluate_says_how_the_labels_were_read(here):
    keys = write_problem(here, images=3)[:5]
    for file in Path("labels").iterdir():
        Image.open(file).point(lambda label: 255 * (label > 0)).save(file)
    assert "binary masks" in run("evaluate", *keys).err


def test_range_files_are_abws_only_if_the_run_read_no_others(copied):
    Path("new").mkdir()
    image, truth = scene(100)
    write_labels(Path("new/a.ras"), image)
    Path("new/a.ras").rename("new/a.range")
    (file,) = result_of("apply", "input=new", "output=found")["files"]
    assert segtune.score(truth, np.asarray(Image.open(file))).auc == 1


def test_check_tries_the_ends_and_writes_a_preview(tuned, tmp_path):
    result = result_of("check", *tuned.keys, "segmenter.parameters.level.low=0", cwd=tmp_path)
    probes = [(probe["parameter"], probe["value"]) for probe in result["probes"]]
    assert probes == [("level", 0), ("level", 0.9), ("min_area", 0), ("min_area", 40)]
    assert set(result["images_tried"]) <= set(tuned.result["pools"]["train"])
    assert 0 < result["least_seconds"] <= result["most_seconds"]
    assert [path.name for path in tmp_path.iterdir()] == ["preview.png"]


def test_kinect_clouds_go_through_check_and_apply(data, here):
    camera = {"fx": 525, "fy": 525, "cx": 319.5, "cy": 239.5}
    keys = ["dataset=folder", f"dataset.images={data / 'mosd'}", "segmenter=planes"]
    keys += [f"dataset.camera.{name}={value}" for name, value in camera.items()]
    assert not any(probe["failure"] for probe in result_of("check", *keys)["probes"])
    result_of(*keys, "protocol.n_params=1", "protocol.sets=1")
    files = result_of("apply", f"input={data / 'mosd'}", "output=planes")["files"]
    assert [Image.open(file).size for file in files] == [(640, 480)] * 12


def test_a_runs_setting_is_never_used_with_another_segmenter_unasked(here):
    result_of(*write_problem(here, images=3), "protocol.n_params=1")
    write_segmenter(here, "image = image / 2")
    assert "code of toy has changed" in refusal_of("apply", "input=images", "output=found")
    assert result_of("evaluate", "run=toy", "segmenter=toy.yaml")["auc"] == 0
    keys = ["evaluate", "run=toy", "segmenter=toy.yaml"]
    assert "whole setting" in refusal_of(*keys, "segmenter.parameters.level.default=0.3")
    (here / "toy.yaml").write_text(YAML.replace("gray", "image"))
    assert "had the input gray" in refusal_of(*keys)


def test_a_short_id_names_a_run(copied):
    assert result_of("select", f"run={copied.result['run_id'][:8]}")["n_params"] == 2


def test_a_read_only_copy_of_a_store_still_gives_a_verdict(copied, monkeypatch):
    before = Path("mlruns/mlflow.db").read_bytes()
    # Permissions would not stop root.
    monkeypatch.setattr("os.access", lambda path, mode: mode != os.W_OK and Path(path).exists())
    ran = run("compare", "baseline=toy", "challenger=toy")
    assert "Verdict: undecided" in ran.out
    assert "not logged" in ran.err
    assert Path("mlruns/mlflow.db").read_bytes() == before


def test_check_points_at_likely_mistakes(tmp_path):
    keys = write_problem(tmp_path, images=3, fault="return (image > 0.5).astype(np.uint8) * 255")
    camera = [f"dataset.camera.{name}=320" for name in ("fx", "fy", "cx", "cy")]
    keys += ["workers=1", "dataset.kind=depth", "dataset.depth_scale=1000", *camera]
    depth, centre, mask = result_of("check", *keys, cwd=tmp_path)["notes"]
    assert "from 64,000 to" in depth
    assert "far from the middle" in centre
    assert "foreground mask" in mask
    write_segmenter(tmp_path, "return np.random.default_rng().integers(0, 900, image.shape)")
    assert "two different results" in refusal_of("check", *keys, cwd=tmp_path)
