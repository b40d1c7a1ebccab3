import numpy as np
import pytest
from pypcd4 import Encoding, PointCloud

from segtune.errors import UserError
from segtune.formats import read_cloud, read_labels
from segtune.sample import Camera
from tests.formats.files import ascii_pcd

CAMERA = Camera(fx=50, fy=40, cx=7.5, cy=5.5)
DEPTH = np.random.default_rng(0).uniform(1, 2, (12, 16)).astype(np.float32)
POINTS = CAMERA.back_project(DEPTH)


def save(path, encoding):
    labels = np.arange(DEPTH.size, dtype=np.uint32)
    colours = np.full(DEPTH.size, 0xFF102030, dtype=np.uint32)
    columns = [*POINTS.reshape(-1, 3).T, colours, labels]
    cloud = PointCloud.from_points(
        columns, ("x", "y", "z", "rgba", "label"), [column.dtype for column in columns]
    )
    cloud.metadata.height, cloud.metadata.width = DEPTH.shape
    cloud.save(path, encoding)
    return path


ENCODINGS = [Encoding.ASCII, Encoding.BINARY, Encoding.BINARY_COMPRESSED]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_encoding(tmp_path, encoding):
    path = save(tmp_path / "a.pcd", encoding)
    path.write_bytes(b"# MATLAB\xae\n" + path.read_bytes().replace(b"VERSION 0.7", b"VERSION .6"))
    cloud = read_cloud(path)
    np.testing.assert_allclose(cloud.points, POINTS, atol=1e-6)
    assert cloud.colours[3, 4].tolist() == [0x10, 0x20, 0x30]
    assert cloud.labels[3, 4] == 3 * 16 + 4


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_truncated_cloud_is_refused(tmp_path, encoding):
    path = save(tmp_path / "a.pcd", encoding)
    whole = path.read_bytes()
    for length in (0, 50, len(whole) // 2, len(whole) - 20):
        path.write_bytes(whole[:length])
        with pytest.raises(UserError, match=r"a\.pcd: it is truncated"):
            read_cloud(path)


def test_an_unmeasured_point_has_no_label(tmp_path):
    values = [[[0, 0, 0, 5], [1, 1, np.inf, 5]], [[np.nan, 1, 1, 5], [1, 2, 3, 5]]]
    path = ascii_pcd(tmp_path / "a.pcd", values, "x y z label", line_end=" \r\n")
    assert read_labels(path).tolist() == [[0, 0], [0, 5]]
    assert np.isnan(read_cloud(path).points).sum() == 9


def test_an_unorganised_cloud_projects_back_and_the_nearest_point_wins(tmp_path):
    points = np.concatenate([POINTS[1:] * 2, POINTS[1:]]).reshape(-1, 3)
    path = ascii_pcd(tmp_path / "a.pcd", np.random.default_rng(0).permutation(points))
    projected = read_cloud(path, camera=CAMERA).points
    np.testing.assert_array_equal(projected[1:], POINTS[1:])
    assert np.isnan(projected[0]).all()
    assert read_cloud(path, camera=CAMERA, shape=(13, 17)).points.shape == (13, 17, 3)


def test_an_off_centre_camera_loses_no_point(tmp_path):
    camera = Camera(fx=50, fy=40, cx=6.9, cy=5.1)
    path = ascii_pcd(tmp_path / "a.pcd", camera.back_project(DEPTH).reshape(-1, 3))
    np.testing.assert_array_equal(read_cloud(path, camera=camera).points[..., 2], DEPTH)


@pytest.mark.parametrize(
    ("camera", "cause"), [(None, "needs a camera"), (Camera(500, 400, 7.5, 5.5), "outside")]
)
def test_an_unorganised_cloud_needs_its_own_camera(tmp_path, camera, cause):
    with pytest.raises(UserError, match=rf"a\.pcd: .*{cause}.*dataset\.camera"):
        read_cloud(ascii_pcd(tmp_path / "a.pcd", POINTS.reshape(-1, 3)), camera=camera)


def test_missing_fields_are_named(tmp_path):
    with pytest.raises(UserError, match="no label field"):
        read_labels(ascii_pcd(tmp_path / "a.pcd", POINTS))
    with pytest.raises(UserError, match="needs the fields x, y and z, and has u, v, w"):
        read_cloud(ascii_pcd(tmp_path / "a.pcd", POINTS, "u v w"))
