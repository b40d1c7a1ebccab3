import codecs
import shutil

import pytest

from segtune.config.datasets import load_dataset
from segtune.config.files import options_of
from segtune.config.launch import Launcher
from segtune.config.protocol import load_sampler
from segtune.config.segmenters import load_segmenter
from tests.toys import YAML, write_problem, write_segmenter


def composed(*arguments, sweeping=False, config="config", config_dir=None):
    return Launcher(config, arguments, sweeping, config_dir).run(lambda call: call.config)


@pytest.mark.parametrize("name", options_of("segmenter"))
def test_every_segmenter_composes_and_loads(name):
    (config,) = composed(f"segmenter={name}")
    assert load_segmenter(config["segmenter"])[0].name == name


@pytest.mark.parametrize("name", options_of("sampler"))
def test_every_sampler_composes_and_knows_its_size(name):
    (config,) = composed(f"sampler={name}")
    choice, _ = load_sampler(config["sampler"])
    assert choice.name == name
    assert choice.estimated_trials(load_segmenter("ub")[0].parameters[:2]) > 10


@pytest.mark.parametrize(
    "saved",
    [
        YAML.replace("\n", "\r\n").encode(),
        codecs.BOM_UTF8 + YAML.encode(),
        YAML.encode("utf-16"),
        YAML.replace("low: 0.1", "low: 1e-1").replace("high: 40", "high: 4e1").encode(),
        f"---\n# é\n{YAML}".replace("0.9", "'0.9'").replace("0.2", '"0.2"').encode(),
    ],
    ids=["crlf", "bom", "utf-16", "exponents", "quoted"],
)
def test_a_yaml_saved_another_way_gives_the_same_segmenter(tmp_path, saved):
    write_segmenter(tmp_path)
    clean = load_segmenter(tmp_path / "toy.yaml")[0]
    (tmp_path / "toy.yaml").write_bytes(saved)
    (config,) = composed(f"segmenter={tmp_path / 'toy.yaml'}")
    assert load_segmenter(config["segmenter"])[0] == clean


@pytest.mark.parametrize(
    "path", ["a b", "é,è", "[x] (1)", "007", "1e5", "true", "it's", 'say "x"', "a=b", "a\\", "${x}"]
)
def test_paths_work_as_typed(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    write_problem(tmp_path / path, images=0)
    for sweeping in (False, True):
        keys = ["dataset=folder", f"dataset.images={path}", f"segmenter={path}/toy.yaml"]
        (config,) = composed(*keys, sweeping=sweeping)
        assert config["dataset"]["images"] == path
        assert config["segmenter"]["folder"] == str(tmp_path / path)


def test_on_and_off_stay_words_among_choices(tmp_path):
    write_segmenter(tmp_path)
    (tmp_path / "toy.yaml").write_text(
        "function: toy.py:segment\nparameters:\n"
        "  level: {type: choice, default: on, choices: [off, on, No, true]}\n"
        "  min_area: {type: bool, default: yes}\n"
    )
    level, flag = load_segmenter(tmp_path / "toy.yaml")[0].parameters
    assert (level.default, level.choices, flag.default) == ("on", ("off", "on", "No", True), True)


def test_under_a_sweep_an_unquoted_comma_sweeps(tmp_path):
    write_segmenter(tmp_path)
    keys = ["json=é,'b,c'", f"segmenter=ub,{tmp_path / 'toy.yaml'}"]
    jobs = [(each["json"], each["segmenter"]["name"]) for each in composed(*keys, sweeping=True)]
    assert jobs == [("é", "ub"), ("é", "toy"), ("b,c", "ub"), ("b,c", "toy")]


def test_a_users_config_wins_over_the_packaged_one(tmp_path):
    (tmp_path / "segmenter").mkdir()
    (tmp_path / "segmenter/ub.yaml").write_text(YAML)
    assert composed(config_dir=tmp_path)[0]["segmenter"]["name"] == "toy"


def test_a_datasets_yaml_has_paths_relative_to_itself(tuned, tmp_path):
    shutil.copytree(tuned.folder, tmp_path / "cells")
    (tmp_path / "cells/data.yaml").write_text("images: images\nlabels: labels\n")
    (config,) = composed(f"dataset={tmp_path / 'cells/data.yaml'}", "dataset.ignore=[4]")
    dataset, _ = load_dataset(config["dataset"])
    assert (len(dataset.items), dataset.items[0].load().ignore) == (18, (4,))
