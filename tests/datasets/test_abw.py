import hashlib
import shutil
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import numpy as np
import pooch
import pytest

from segtune.datasets import abw as module
from segtune.datasets.abw import abw
from segtune.errors import UserError
from segtune.formats import write_image


def make_images(folder, *names):
    folder.mkdir(parents=True, exist_ok=True)
    steps = np.full((512, 512), 100, dtype=np.uint8)
    steps[0] = 0
    truth = np.full((512, 512), 10, dtype=np.uint8)
    truth[0] = 2
    for name in names:
        write_image(folder / f"{name}.range", steps)
        write_image(folder / f"{name}.gt-seg", truth)
    return folder


@pytest.fixture(autouse=True)
def mirror(tmp_path, monkeypatch):
    """Every download goes to this loopback server, and into a cache of the test's own."""
    served = make_images(tmp_path / "served", "abw.test.0", "abw.test.1")
    checksums = tmp_path / "checksums"
    checksums.write_text(
        "".join(
            f"{hashlib.sha256(path.read_bytes()).hexdigest()}  {path.name}\n"
            for path in sorted(served.iterdir())
        )
    )
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def send_head(self):
            requests.append(self.path)
            return super().send_head()

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=served)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("SEGTUNE_ABW_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("SEGTUNE_DATA", raising=False)
        monkeypatch.setattr(module, "_CHECKSUMS", checksums)
        monkeypatch.setattr(pooch, "os_cache", lambda project: tmp_path / "cache")
        yield SimpleNamespace(served=served, requests=requests, cache=tmp_path / "cache/abw")
        server.shutdown()


def test_any_subset_loads_with_its_calibration(tmp_path):
    make_images(tmp_path / "root/ABW-TEST-IMAGES", "abw.test.19")
    make_images(tmp_path / "root/ABW-TRAIN-IMAGES", "abw.train.0")
    dataset = abw(tmp_path / "root")
    assert [(item.name, item.pool) for item in dataset.items] == [
        ("abw.test.19", None),
        ("abw.train.0", None),
    ]
    calibrations = [(785.410786, 0.773545, 1610.981722), (771.016866, 0.791686, 1586.072821)]
    for item, (offset, scale, focal) in zip(dataset.items, calibrations, strict=True):
        sample = item.load()
        points = sample.frame.as_input("points")
        depth = 100 / scale + offset
        expected = (400 - 255) * depth / focal, (10 - 255) * depth / (1.4508 * focal), depth
        assert points[10, 400] == pytest.approx(expected)
        assert np.isnan(points[0]).all()
        assert np.unique(sample.truth).tolist() == [0, 10]


def test_the_root_comes_first_then_the_data_folder(tmp_path, monkeypatch, mirror):
    make_images(tmp_path / "data/abw", "abw.test.5")
    monkeypatch.setenv("SEGTUNE_DATA", str(tmp_path / "data"))
    assert abw().items[0].name == "abw.test.5"
    assert abw(make_images(tmp_path / "root", "abw.test.6")).items[0].name == "abw.test.6"
    with pytest.raises(UserError, match=r"nowhere.*dataset\.root.*sim_planar"):
        abw(tmp_path / "nowhere")
    assert not mirror.requests


def test_files_without_a_partner_are_all_named(tmp_path):
    root = make_images(tmp_path / "root", "abw.test.0", "abw.test.1", "abw.test.2")
    (root / "abw.test.0.range").unlink()
    (root / "abw.test.2.gt-seg").unlink()
    with pytest.raises(UserError, match=r"(?s)0\.range is missing.*2\.gt-seg is missing"):
        abw(root)


def test_two_copies_of_an_image_are_refused(tmp_path):
    shutil.copytree(make_images(tmp_path / "root/a", "abw.test.0"), tmp_path / "root/b")
    with pytest.raises(UserError, match="same name"):
        abw(tmp_path / "root")


@pytest.mark.parametrize("name", ["abw.test.0.range", "abw.test.0.gt-seg"])
def test_a_file_of_another_size_is_named(tmp_path, name):
    root = make_images(tmp_path / "root", "abw.test.0")
    write_image(root / name, np.ones((4, 4), dtype=np.uint8))
    with pytest.raises(UserError, match=rf"{name}: .*\(4, 4\)"):
        abw(root).items[0].load()


def test_the_download_happens_once_and_mends_damage(mirror, capsys):
    assert [item.load().frame.shape for item in abw().items] == [(512, 512)] * 2
    assert len(mirror.requests) == 4
    assert "Downloading ABW" in capsys.readouterr().err
    abw()
    assert capsys.readouterr().err == ""
    (mirror.cache / "abw.test.1.range").write_bytes(b"cut short")
    abw()
    assert mirror.requests[4:] == ["/abw.test.1.range"]


def test_a_changed_file_is_refused_and_not_kept(mirror):
    (mirror.served / "abw.test.1.range").write_bytes(b"something else")
    with pytest.raises(UserError, match=r"1\.range.*checksum.*dataset\.root.*sim_planar"):
        abw()
    assert not (mirror.cache / "abw.test.1.range").exists()


def test_a_failed_download_is_never_a_smaller_dataset(mirror):
    (mirror.served / "abw.test.1.gt-seg").unlink()
    for _ in range(2):
        with pytest.raises(UserError, match=r"1\.gt-seg.*dataset\.root.*sim_planar"):
            abw()


def test_the_real_images(data):
    dataset = abw(data / "abw")
    for item in dataset.items:
        sample = item.load()
        assert 8 <= len(np.unique(sample.truth)) - 1 <= 27


def test_the_packaged_checksums_fit_the_real_images(data, monkeypatch):
    monkeypatch.undo()
    checksums = {
        name: sha for sha, name in map(str.split, module._CHECKSUMS.read_text().splitlines())
    }
    assert len(checksums) == 60
    for path in (data / "abw").glob("abw.test.*"):
        assert pooch.file_hash(path) == checksums[path.name]
