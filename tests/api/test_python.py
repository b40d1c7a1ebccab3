import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

import segtune
from tests.toys import scene

LEVEL = {"level": {"type": "float", "default": 0.2, "low": 0.1, "high": 0.9}}

SCRIPT = """\
import json, segtune
from scipy import ndimage
from tests.toys import scene

def segment(image, level):
    return ndimage.label(image > level)[0]

run = segtune.tune(tuple(zip(*map(scene, range(9)))), segment, parameters={level}, input="gray")
print(json.dumps(run.recommended))
"""


def test_a_script_needs_no_main_guard(here):
    (here / "script.py").write_text(SCRIPT.format(level=LEVEL))
    (here / "tests").symlink_to(Path(__file__).parents[1])
    ran = subprocess.run([sys.executable, "script.py"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    assert json.loads(ran.stdout) == {"level": 0.4}


def test_tune_and_compare_on_arrays_and_closures(tmp_path, empty_store, monkeypatch):
    def threshold(image, level):
        return ndimage.label(image > level)[0]

    def top_half(image, level):
        return np.where(np.arange(32)[:, None] < 16, threshold(image, level), 0)

    monkeypatch.chdir(tmp_path)
    dataset = segtune.from_arrays(*zip(*map(scene, range(18)), strict=True))
    options = {"protocol": {"sets": 2}, "tracking": {"uri": tmp_path / "elsewhere"}}
    whole = segtune.tune(dataset, threshold, parameters=LEVEL, input="gray", **options)
    parameters = (segtune.Parameter("level", **LEVEL["level"]),)
    half = segtune.tune(dataset, segtune.Segmenter("half", top_half, parameters, "gray"), **options)
    assert (whole.segmenter, whole.test_auc, half.test_auc) == ("threshold", [1] * 4, [0.5] * 4)
    comparison = segtune.compare(half, whole)
    assert (comparison.verdict, comparison.mean_difference) == ("challenger", 0.5)
    with pytest.raises(segtune.UserError, match="a Python object"):
        segtune.evaluate(run=whole)
    arrays = list(zip(*map(scene, range(3)), strict=True))
    assert segtune.evaluate(arrays, threshold, run=whole).auc == 1
    assert segtune.check(arrays, threshold, parameters=LEVEL, input="gray").true_regions == 4


def test_apply_reads_new_images_as_the_arrays_were_read(here):
    def threshold(image, level):
        return ndimage.label(image > level)[0]

    images, truths = zip(*map(scene, range(4)), strict=True)
    images = [np.dstack([255 - image, 255 - image, image]) for image in images]
    dataset = segtune.from_arrays(images[:3], truths[:3], channel=np.int64(2))
    run = segtune.tune(dataset, threshold, parameters=LEVEL, input="gray", workers=1)
    np.save("new.npy", images[3])
    (file,) = segtune.apply(run, "new.npy", "found", format="npy", segmenter=threshold, workers=1)
    assert segtune.score(truths[3], np.load(file)).auc == 1


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
def test_integers_too_wide_to_scale_to_grey_are_refused(dtype):
    image, truth = scene(0)
    with pytest.raises(segtune.UserError, match="Convert it to uint8, uint16 or float"):
        segtune.evaluate(([image.astype(dtype)], [truth]), "watershed", workers=1)


def test_every_public_name_resolves():
    assert all(callable(getattr(segtune, name)) for name in segtune.__all__)
