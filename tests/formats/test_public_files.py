"""Files from public projects, against the values that their own tools give."""

import numpy as np
import pytest

from segtune.errors import UserError
from segtune.formats import read_cloud, read_image, read_labels, without_copies


@pytest.fixture
def formats(data):
    return data / "formats"


@pytest.mark.parametrize(
    ("name", "shape", "values"),
    [
        ("palette_labelme_voc.png", (338, 500), [0, 1, 2, 3]),
        ("palette_labelme_voc_ignore.png", (338, 500), [0, 5, 15, 255]),
        ("binary_cleargrasp_mask.png", (720, 1280), [0, 255]),
        ("labels_int32.tif", (256, 256), list(range(1, 26))),
        ("labels_int64.tiff", (5, 5), [0, 1, 2, 3]),
        ("labels_blender_float.exr", (1080, 1920), [0, 100, 101, 102, 103, 104]),
    ],
)
def test_labels(formats, name, shape, values):
    labels = read_labels(formats / name)
    assert (labels.shape, np.unique(labels).tolist()) == (shape, values)
    assert labels.dtype.kind in "iu"


def test_a_palette_gives_the_ids_of_its_twin(formats):
    twin = read_labels(formats / "labels_labelme_int32.npy")
    assert np.array_equal(read_labels(formats / "palette_labelme_voc.png"), twin)


def test_colours_give_coco_ids(formats):
    path = formats / "rgb_coco_panoptic.png"
    assert np.array_equal(read_labels(path), read_image(path) @ [1, 256, 65536])
    assert len(np.unique(read_labels(path))) == 19


def test_each_bsds_annotation(formats):
    path = formats / "labels_bsds_groundtruth.mat"
    annotations = [read_labels(path, annotation=number) for number in range(5)]
    assert [len(np.unique(labels)) for labels in annotations] == [5, 7, 8, 13, 19]
    assert annotations[0].shape == (321, 481)


@pytest.mark.parametrize(
    ("name", "shape", "low", "high", "non_finite", "zeros"),
    [
        ("depth16_tum.png", (480, 640), 0, 46655, 0, 48543),
        ("disparity_float32.tif", (375, 450), 0, 55, 0, 5429),
        ("disparity_terrace.pfm", (434, 713), 8.11955, 17.4158, 144901, 0),
        ("depth_real_d435.exr", (720, 1280), 0.428955, 0.949219, 81078, 0),
    ],
)
def test_depth_maps(formats, name, shape, low, high, non_finite, zeros):
    image = without_copies(read_image(formats / name))
    finite = image[np.isfinite(image)].astype(float)
    assert image.shape == shape
    assert (finite.min(), finite.max()) == pytest.approx((low, high), rel=1e-5)
    assert (image.size - finite.size, np.sum(image == 0)) == (non_finite, zeros)


def test_pfm_rows_are_stored_bottom_up(formats):
    assert read_image(formats / "disparity_terrace.pfm")[144, 356] == pytest.approx(9.23705)


@pytest.mark.parametrize(
    ("name", "shape", "low", "high", "unmeasured"),
    [
        ("organized_ascii.pcd", (100, 100), 0.210206, 1.49524, 0),
        ("organized_compressed_xyz.pcd", (480, 640), 1.512, 3.157, 57553),
    ],
)
def test_clouds(formats, name, shape, low, high, unmeasured):
    depth = read_cloud(formats / name).points[..., 2]
    assert (depth.shape, np.isnan(depth).sum()) == (shape, unmeasured)
    assert (np.nanmin(depth), np.nanmax(depth)) == pytest.approx((low, high), rel=1e-5)


def test_a_run_length_sun_raster(formats):
    path = formats / "sun_rle_pal8bit.ras"
    assert len(np.unique(read_labels(path))) == 255
    assert read_image(path).shape == (240, 320, 3)


@pytest.mark.parametrize("read", [read_image, read_labels])
def test_the_stack_is_refused(formats, read):
    with pytest.raises(UserError, match=r"labels_stardist_3d.tif.*3D stack.*\(31, 61, 57\)"):
        read(formats / "labels_stardist_3d.tif")
