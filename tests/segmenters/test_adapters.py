import functools
import pickle
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from segtune.config.segmenters import load_segmenter
from segtune.errors import UserError
from tests.commands import result_of
from tests.toys import write_problem

# Labels each quadrant's pixels above a level, from PGM to PGM.
PROGRAM = r"""
#include <stdio.h>
#include <stdlib.h>
int main(int argc, char **argv) {
    FILE *in = fopen(argv[1], "rb"), *out = fopen(argv[2], "wb");
    int width, height, top, invert = atoi(argv[5]);
    if (argc != 6 || fscanf(in, "P5 %d %d %d", &width, &height, &top) != 3) return 1;
    fgetc(in);
    fprintf(out, "P5 %d %d 255\n", width, height);
    for (int i = 0; i < width * height; i++) {
        int inside = (fgetc(in) > atof(argv[4]) * top) != invert;
        fputc(inside * (1 + (i % width >= 16) + 2 * (i / width >= 16)), out);
    }
    return fclose(out);
}
"""
PROGRAM_YAML = """\
command: [./segment, "{input}", "{output}", --level, {level}, "{invert}"]
input_format: pgm
output_format: pgm
parameters:
  level: {type: float, default: 0.2, low: 0.1, high: 0.9}
  invert: {type: bool, default: false}
"""


def script(folder, body, **keys):
    (folder / "run").write_text(f"#!/bin/sh\n{body}\n")
    (folder / "run").chmod(0o755)
    keys = {"command": ["./run", "{input}", "{output}"], "folder": folder} | keys
    return load_segmenter(keys)[0].function


@pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")
def test_a_compiled_program_is_tuned_from_an_awkward_folder(here):
    folder = here / "my café, v2"
    keys = write_problem(folder, images=9)
    (folder / "segment.c").write_text(PROGRAM)
    subprocess.run(["cc", "-o", "segment", "segment.c"], cwd=folder, check=True)
    (folder / "quadrants.yaml").write_text(PROGRAM_YAML)
    result = result_of(*keys, f"segmenter={folder / 'quadrants.yaml'}")
    assert (result["segmenter"], result["failures"]) == ("quadrants", 0)
    assert result["recommended"] == {"level": 0.4, "invert": False}
    assert result["test_auc"] == [1] * 9


def test_segcomp_files_go_in_and_out(tmp_path):
    copy = script(tmp_path, 'cp "$1" "$2"', input_format="range", output_format="ms-seg")
    assert copy(np.uint8([[0, 9, 10, 11]])).tolist() == [[0, 0, 10, 11]]


def test_holes_are_zeros_in_a_format_of_integers(tmp_path):
    copy = script(tmp_path, 'cp "$1" "$2"', input="depth", input_format="pgm", output_format="pgm")
    assert copy(np.float32([[650, np.nan]])).tolist() == [[650, 0]]


def test_a_choice_reaches_the_program_as_one_argument_with_no_shell(tmp_path):
    text = "a b; $(touch made) {input}"
    program = script(
        tmp_path,
        'printf %s "$3" > said; cp "$1" "$2"',
        command=["./run", "{input}", "{output}", "{mode}"],
        parameters={"mode": {"type": "choice", "default": text, "choices": [text]}},
    )
    program(np.uint8([[1]]), mode=text)
    assert (tmp_path / "said").read_text() == text
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("echo bad header >&2; exit 3", "./run exited with 3: bad header"),
        ("kill -SEGV $$", "killed by signal 11"),
        ("true", "wrote no file"),
    ],
)
def test_a_programs_failure_is_described(tmp_path, body, message):
    with pytest.raises(UserError, match=message):
        script(tmp_path, body)(np.uint8([[1]]))


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["./run", "{input}"], 'never uses "{output}"'),
        (["./run", "{input}", "{output}", "{sigma}"], "{sigma} is not a parameter"),
        (["./absent", "{input}", "{output}"], "not an executable file"),
    ],
)
def test_a_bad_command_is_refused(tmp_path, command, message):
    with pytest.raises(UserError, match=message):
        script(tmp_path, "true", command=command)


def test_a_program_travels_with_its_files(tmp_path):
    (tmp_path / "gone").mkdir()
    sent = pickle.dumps(script(tmp_path / "gone", 'cp "$1" "$2"'))
    shutil.rmtree(tmp_path / "gone")
    assert pickle.loads(sent)(np.uint8([[3, 4]])).tolist() == [[3, 4]]


def test_the_source_digest_follows_the_file_and_its_neighbours(tmp_path):
    (tmp_path / "mine.py").write_text("def segment(image):\n    import helper\n")
    digests = []
    for helper, unrelated in [("a = 1", "b = 1"), ("a = 1", "b = 2"), ("a = 2", "b = 2")]:
        (tmp_path / "helper.py").write_text(helper)
        (tmp_path / "unrelated.py").write_text(unrelated)
        digests.append(
            load_segmenter({"function": "mine.py:segment", "folder": tmp_path})[0].source
        )
    assert digests[0] == digests[1] != digests[2]


def test_a_files_stages_share_a_slow_first_step(here):
    keys = write_problem(here)
    with (here / "toy.py").open("a") as file:
        file.write(
            "import segtune\n"
            "def predict(image):\n"
            "    with open('predictions', 'a') as log:\n"
            "        log.write('.')\n"
            "    return image\n"
            "segment = segtune.stages(predict, segment)\n"
        )
    assert result_of(*keys, "workers=1")["evaluations"] > 100
    assert len((here / "predictions").read_text()) <= 18


def function_in(folder, files, reference="seg.py:segment", **keys):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return load_segmenter({"function": reference, "folder": folder, **keys})[0].function


def test_two_folders_helpers_of_one_name_do_not_mix(tmp_path):
    segment = "from utils import VALUE\ndef segment(image): return VALUE"
    first, second = (
        function_in(tmp_path / value, {"seg.py": segment, "utils.py": f"VALUE = {value}"})
        for value in "12"
    )
    assert (first(None), second(None)) == (1, 2)


@pytest.mark.parametrize(("package", "place"), [("kit", "kit/seg.py"), ("box", "box.seg")])
def test_a_package_beside_the_yaml_travels_whole(tmp_path, package, place):
    files = {"__init__.py": "", "parts.py": "VALUE = 7"}
    files["seg.py"] = "from .parts import VALUE\ndef segment(image): return VALUE"
    files = {f"{package}/{name}": text for name, text in files.items()}
    function = function_in(tmp_path, files, f"{place}:segment")
    assert function(None) == 7
    assert dict(function.sources.files).keys() == files.keys()


def test_importing_a_file_does_not_move_the_job(tmp_path):
    before = Path.cwd()
    function_in(tmp_path, {"seg.py": "import os\nos.chdir('/')\ndef segment(image): pass"})
    assert Path.cwd() == before


def test_a_decorator_may_supply_an_argument():
    def segment(image, extra):
        return extra

    wrapper = functools.wraps(segment)(lambda image: segment(image, 5))
    assert load_segmenter(wrapper)[0].function(None) == 5


def test_choices_keep_their_types():
    for default, choices in [(np.int64(1), np.arange(1, 4)), (1.0, [1, 2, 3])]:
        parameters = {"n": {"type": "choice", "default": default, "choices": choices}}
        keys = {"function": lambda image, n: n, "parameters": parameters}
        (parameter,) = load_segmenter(keys)[0].parameters
        assert repr((parameter.default, parameter.choices)) == "(1, (1, 2, 3))"


def test_a_segmenter_may_start_processes_of_its_own(tmp_path):
    fault = (
        "import multiprocessing\n"
        "with multiprocessing.get_context('spawn').Pool(1) as pool:\n"
        "    level = pool.apply(half, (1.0,))"
    )
    keys = write_problem(tmp_path, images=1, fault=fault)[:-2]
    with (tmp_path / "toy.py").open("a") as file:
        file.write("def half(value):\n    return value / 2\n")
    assert result_of("evaluate", *keys, "engine.time_limit=60", "workers=1")["auc"] == 0.75
