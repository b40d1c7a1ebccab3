import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

from segtune.cli.commands import COMMANDS
from tests.commands import refusal_of, run
from tests.toys import YAML, write_problem


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evalute", "Did you mean evaluate?"),
        ("segmenter=yarr", "no segmenter called yarr. Did you mean yar?"),
        ("-m dataset=sim_planar,abx", "no dataset called abx"),
        ("sed=1", "Did you mean seed?"),
        ("protocol.max_param=2", "Did you mean max_params?"),
        ("segmenter=yar segmenter.parameters.windw.low=3", "Did you mean window?"),
        ("+protocol.extra=1", "protocol.extra is not a known key"),
        ("+extra=1", "extra is not a known key"),
        ("seed=0,1", "to sweep, add -m"),
        ("seed=[", "cannot be read"),
        ("--workers 2", "Options are written key=value"),
        ("seed=-1", "seed cannot be -1"),
        ("workers=0", "workers cannot be 0"),
        ("protocol.sets=many", "protocol.sets cannot be 'many'"),
        ("protocol.objective=dice", "'correct' or 'f1'"),
        ("protocol.n_params=8", "protocol.n_params: 8 is more than"),
        ("protocol.max_params=7", "trials, past the limit of 1,000,000"),
        ("segmenter.parameters.seed_gap.default=11", "seed_gap: the default 11 is outside"),
        ("segmenter=absent.yaml", "absent.yaml: No such file"),
        ("sampler.grid_points=1", "sampler"),
        ("sampler=tpe sampler.trials=null", "sampler.trials"),
        ("dataset.scenes=2", "too few images"),
        ("dataset=folder", "dataset.images is needed"),
        ("dataset=abw dataset.root=absent", "dataset.root"),
        ("engine=dask", "engine.address is needed"),
        ("dataset.images=cells", "did you leave out dataset=folder?"),
        ("json=/dev/null/result.json", "not a writable folder"),
        ("check output=preview.jpg", "must end in .png"),
        ("apply input=. output=found.png", "must be a folder"),
        ("json=.", "is a folder"),
        ("score truth=a.png", "found is needed"),
        ("score truth=a.png found=b.png", "a.png"),
        ("compare baseline=ub challenger=yar", "there are no runs here"),
        ("ui port=0", "port cannot be 0"),
        ("resume=last", "there are no runs here"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing_behind(tmp_path, arguments, message):
    assert message in refusal_of(*arguments.split(), cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_all_bad_files_are_named_at_once(tmp_path):
    keys = write_problem(tmp_path)
    (tmp_path / "images/03.png").write_bytes((tmp_path / "images/03.png").read_bytes()[:200])
    Image.fromarray(np.ones((5, 5), np.uint8)).save(tmp_path / "labels/07.png")
    message = refusal_of(*keys, cwd=tmp_path)
    assert "images/03.png" in message
    assert "labels/07.png" in message
    assert not (tmp_path / "mlruns").exists()


def test_the_same_image_in_two_pools_is_refused(tuned, tmp_path):
    keys = write_problem(tmp_path)
    original, copy = (tuned.result["pools"][pool][0] for pool in ("train", "test"))
    Image.open(tmp_path / f"images/{original}.png").convert("RGB").save(
        tmp_path / f"images/{copy}.tif"
    )
    (tmp_path / f"images/{copy}.png").unlink()
    assert "are the same image, in different pools" in refusal_of(*keys, cwd=tmp_path)


def test_json_never_replaces_another_kind_of_file(tmp_path):
    (tmp_path / "toy.yaml").write_text(YAML)
    assert "is no earlier result" in refusal_of("json=toy.yaml", cwd=tmp_path)
    assert (tmp_path / "toy.yaml").read_text() == YAML


def test_a_range_segmenter_needs_depth_and_a_camera(tuned, tmp_path):
    keys = [*tuned.keys, "segmenter=ub"]
    assert "dataset.kind=depth" in refusal_of(*keys, cwd=tmp_path)
    keys += ["dataset.kind=depth"]
    assert "dataset.depth_scale" in refusal_of(*keys, cwd=tmp_path)
    assert "dataset.camera.fx" in refusal_of(*keys, "dataset.depth_scale=1", cwd=tmp_path)


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("return image > level", "a Boolean mask"),
        ("return image", "float32 values"),
        ("return None", "a NoneType"),
        ("return np.zeros((3, 3), int)", "shape (3, 3)"),
    ],
)
def test_a_result_of_the_wrong_kind_is_refused(tmp_path, fault, message):
    keys = write_problem(tmp_path, images=3, fault=fault)
    assert message in refusal_of("check", *keys, "workers=1", cwd=tmp_path)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("toy.py:segment", "toy.py:segmnt", "Did you mean segment?"),
        ("toy.py:segment", "gone.py:segment", "there is no file"),
        ("toy.py:segment", "toy.py", "file.py:segment"),
        ("toy.py:segment", "absent_package:segment", "No module named"),
        ("level:", "levl:", "do not fit segment(image, level, min_area)"),
        ("low: 0.1", "min: 0.1", "segmenter.parameters.level.min is not a known key"),
        ("type: int", "type: integer", "'float', 'int', 'bool' or 'choice'"),
        ("high: 40}", "high: 40, log: true}", "a log range must start above 0"),
        ("input: gray", "input: grey", "segmenter.input cannot be 'grey'"),
        ("  level", "\tlevel", "is not valid YAML"),
        ("name: toy", "command: [toy]", "either a function or a command"),
    ],
)
def test_a_mistake_in_a_segmenters_yaml_is_named(tuned, tmp_path, old, new, message):
    shutil.copy(tuned.folder / "toy.py", tmp_path)
    (tmp_path / "toy.yaml").write_text(YAML.replace(old, new))
    assert message in refusal_of("segmenter=toy.yaml", cwd=tmp_path)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_has_help_and_a_config(command):
    assert "usage: segtune" in run(command, "--help").out
    shown = run(command, "--cfg", "job")
    assert shown.code == 0
    assert ("truth:" if command == "score" else "tracking:") in shown.out


@pytest.mark.parametrize("argument", ["--help", "sed=1"])
def test_help_and_a_mistyped_key_import_nothing_heavy(argument):
    script = (
        f"import sys; from segtune.cli import main; main([{argument!r}]); "
        "sys.exit(' '.join({'numpy', 'numba', 'mlflow', 'optuna'} & set(sys.modules)) or 0)"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
