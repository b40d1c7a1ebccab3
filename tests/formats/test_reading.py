import struct
import warnings

import cv2
import imagecodecs
import numpy as np
import OpenEXR
import pytest
import scipy.io
import tifffile
from PIL import Image

from segtune.errors import UserError
from segtune.formats import read_image, read_labels, write_image
from tests.formats.files import png_header_only

RANDOM = np.random.default_rng(0)
GREY = RANDOM.integers(0, 256, (20, 31), dtype=np.uint8)
DEEP = RANDOM.integers(0, 65536, (20, 31), dtype=np.uint16)
COLOUR = RANDOM.integers(0, 256, (20, 31, 3), dtype=np.uint8)
DEEP_COLOUR = RANDOM.integers(0, 65536, (20, 31, 3), dtype=np.uint16)
FIVE_CHANNELS = RANDOM.integers(0, 65536, (20, 31, 5), dtype=np.uint16)
FLOATS = RANDOM.random((20, 31), dtype=np.float32)
MASK = GREY > 100
WHITE = MASK * np.uint8(255)
OPAQUE = np.full_like(GREY, 255)
PALETTE = RANDOM.integers(0, 256, (256, 3), dtype=np.uint8)


def pillow(array, palette=None, **options):
    def save(path):
        image = Image.fromarray(array)
        if palette is not None:
            image.putpalette(palette.tobytes())
        image.save(path, **options)

    return save


def opencv(array):
    return lambda path: cv2.imwrite(str(path), array)


def tiff(array, **options):
    return lambda path: tifffile.imwrite(path, array, **options)


def npy(array):
    return lambda path: np.save(path, array)


def mat(**variables):
    return lambda path: scipy.io.savemat(path, variables, do_compression=True)


def exr(**channels):
    return lambda path: OpenEXR.File({}, channels.copy()).write(str(path))


def raw(*parts):
    return lambda path: path.write_bytes(b"".join(parts))


def planes(array):
    return np.moveaxis(array, 2, 0)


def appended_pages(path):
    for _ in range(3):
        tifffile.imwrite(path, GREY, append=True)


def npy_header_only(path):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)


def saved(tmp_path, suffix, save):
    path = tmp_path / f"café [1].{suffix}"
    save(path)
    return path


IMAGES = {
    "alpha": ("png", pillow(np.dstack([COLOUR, GREY])), COLOUR),
    "grey and alpha": ("png", pillow(np.dstack([GREY, OPAQUE])), GREY),
    "16 bits": ("PNG", pillow(DEEP), DEEP),
    "16-bit colour": ("png", opencv(DEEP_COLOUR[..., ::-1]), DEEP_COLOUR),
    "16-bit grey and alpha": ("png", raw(imagecodecs.png_encode(np.dstack([DEEP, DEEP]))), DEEP),
    "1 bit": ("png", pillow(MASK), WHITE),
    "palette": ("png", pillow(GREY, PALETTE), PALETTE[GREY]),
    "grey palette": ("bmp", pillow(GREY, PALETTE[:, [0, 0, 0]]), PALETTE[GREY, 0]),
    "misnamed": ("jpg", pillow(COLOUR, format="PNG"), COLOUR),
    "LZW": ("tif", opencv(DEEP), DEEP),
    "float predictor": ("tif", tiff(FLOATS, compression="zlib", predictor=3), FLOATS),
    "big-endian": ("tif", tiff(DEEP, byteorder=">"), DEEP),
    "TIFF alpha": ("tif", pillow(np.dstack([COLOUR, GREY])), COLOUR),
    "OpenCV's alpha": ("tif", opencv(np.dstack([COLOUR[..., ::-1], OPAQUE])), COLOUR),
    "TIFF palette": ("tif", pillow(GREY, PALETTE), PALETTE[GREY]),
    "ImageJ tint": ("tif", tiff(GREY, imagej=True, colormap=PALETTE.T * np.uint16(256)), GREY),
    "planar": ("tif", tiff(planes(COLOUR), photometric="rgb", planarconfig="separate"), COLOUR),
    "ImageJ channels": ("tif", tiff(planes(FIVE_CHANNELS), imagej=True), FIVE_CHANNELS),
    "OME": ("ome.tif", tiff(planes(FIVE_CHANNELS), metadata={"axes": "CYX"}), FIVE_CHANNELS),
    "bare TIFF channels": ("tif", tiff(FIVE_CHANNELS), FIVE_CHANNELS),
    "one slice": ("tif", tiff(DEEP[None, None]), DEEP),
    "12-bit PGM": (
        "pgm",
        raw(b"P5\n# by a camera\n31 20\n4095\n", (DEEP >> 4).astype(">u2").tobytes()),
        DEEP >> 4,
    ),
    "text PGM": ("pgm", raw(b"P2 2 2 12\r\n0 1\r\n2 12\r\n"), np.uint8([[0, 1], [2, 12]])),
    "big-endian PFM": (
        "pfm",
        raw(b"Pf\r\n31 20\r\n0.0039\r\n", FLOATS[::-1].astype(">f4").tobytes()),
        FLOATS,
    ),
    "channels first": ("npy", npy(planes(COLOUR)), COLOUR),
    "array with alpha": ("npy", npy(np.dstack([COLOUR, OPAQUE])), COLOUR),
    "four channels": ("npy", npy(FIVE_CHANNELS[..., :4]), FIVE_CHANNELS[..., :4]),
    "Fortran order": ("npy", npy(np.asfortranarray(DEEP.astype(">u2"))), DEEP),
    "MAT": ("mat", mat(depth=FLOATS, scale=2.0, note="text"), FLOATS),
    "EXR depth": ("exr", exr(Z=FLOATS), FLOATS),
    "EXR colour": (
        "exr",
        exr(A=FLOATS, B=FLOATS * 3, G=FLOATS * 2, R=FLOATS),
        np.dstack([FLOATS, FLOATS * 2, FLOATS * 3]),
    ),
}


@pytest.mark.parametrize("case", IMAGES)
def test_an_image_is_read_as_stored(tmp_path, case):
    suffix, save, expected = IMAGES[case]
    image = read_image(saved(tmp_path, suffix, save))
    np.testing.assert_array_equal(image, expected, strict=True)
    assert image.flags.c_contiguous


@pytest.mark.parametrize("case", [case for case in IMAGES if case != "text PGM"])
def test_a_truncated_file_never_gives_other_pixels(tmp_path, case):
    suffix, save, expected = IMAGES[case]
    path = saved(tmp_path, suffix, save)
    whole = path.read_bytes()
    refusals = []
    for length in np.linspace(0, len(whole) - 1, 12, dtype=int):
        path.write_bytes(whole[:length])
        try:
            np.testing.assert_array_equal(read_image(path), expected)
        except UserError as error:
            refusals.append(str(error))
    assert len(refusals) > 6
    assert all(message.startswith(str(path)) for message in refusals)


LABELS = {
    "palette": ("png", pillow(GREY, PALETTE), GREY),
    "TIFF palette": ("tif", pillow(GREY, PALETTE), GREY),
    "GIF": ("gif", pillow(GREY, PALETTE, optimize=False), GREY),
    "1 bit": ("png", pillow(MASK), MASK),
    "grey as colour": ("png", pillow(np.dstack([GREY] * 3)), GREY),
    "grey as RGBA": ("png", pillow(np.dstack([GREY] * 3 + [OPAQUE])), GREY),
    "colour": ("bmp", pillow(COLOUR), COLOUR @ [1, 2**8, 2**16]),
    "16-bit colour": ("png", opencv(DEEP_COLOUR[..., ::-1]), DEEP_COLOUR @ [1, 2**16, 2**32]),
    "hidden white": ("png", pillow(np.dstack([np.where(MASK, GREY, 255), WHITE])), GREY * MASK),
    "black on transparent": ("png", pillow(np.dstack([0 * COLOUR, WHITE])), WHITE),
    "all transparent": ("png", pillow(np.dstack([OPAQUE, 0 * GREY])), 0 * GREY),
    "alpha never set": ("png", pillow(np.dstack([GREY, 0 * GREY])), GREY),
    "whole floats": ("tif", tiff(DEEP.astype(np.float32)), DEEP),
    "huge and negative": ("npy", npy([[2**40, -7]]), [[2**40, -7]]),
    "trailing axis": ("npy", npy(GREY[..., None]), GREY),
    "struct": ("mat", mat(GTinst={"Boundaries": MASK, "Segmentation": GREY}), GREY),
    "SegComp": ("gt-seg", lambda path: write_image(path, GREY), GREY * (GREY >= 10)),
}


@pytest.mark.parametrize("case", LABELS)
def test_labels(tmp_path, case):
    suffix, save, expected = LABELS[case]
    labels = read_labels(saved(tmp_path, suffix, save))
    np.testing.assert_array_equal(labels, expected)
    assert labels.dtype.kind in "iu"


STACK = RANDOM.integers(0, 9, (6, 20, 31), dtype=np.uint8)
MATLAB_7_3 = b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM"
BAD_LABELS = {
    "JPEG": ("jpg", pillow(GREY), "JPEG"),
    "JPEG renamed": ("png", pillow(GREY, format="JPEG"), "JPEG"),
    "JPEG in a TIFF": ("tif", tiff(GREY, compression="jpeg"), "JPEG"),
    "fractions": ("npy", npy([[1, 2.5]]), "fractional.*2.5"),
    "NaN": ("npy", npy([[1, np.nan]]), "non-finite"),
    "three slices": ("npy", npy(STACK[:3]), "3D stack"),
    "three planes": ("tif", tiff(STACK[:3], photometric="rgb", planarconfig=2), "3D stack"),
    "two channels": ("npy", npy(COLOUR[..., :2]), "3D stack"),
    "two variables": ("mat", mat(cells=GREY, nuclei=GREY), "several matrices: cells, nuclei"),
}
BAD_FILES = {
    "stack": ("npy", npy(STACK), r"3D stack of shape \(6, 20, 31\)"),
    "pages": ("tif", tiff(STACK), "3D stack"),
    "appended pages": ("tif", appended_pages, "3D stack"),
    "two slices": ("tif", tiff(STACK[:2], imagej=True, metadata={"axes": "ZYX"}), "3D stack"),
    "animation": ("png", pillow(GREY, append_images=[Image.fromarray(WHITE)], save_all=True), "3D"),
    "pickle": ("npy", npy({"masks": GREY}), "pickled"),
    "a row": ("npy", npy(GREY[0]), "rows and columns"),
    "text": ("npy", npy([["a"]]), "real numbers"),
    "MATLAB 7.3": ("mat", raw(MATLAB_7_3), "v7.3.*'-v7'"),
    "no matrix": ("mat", mat(note="text"), "no numeric matrix"),
    "not an image": ("png", raw(b"<html>"), "not a .png file"),
    "unknown": ("docx", raw(b""), "format is unknown"),
    "missing": ("png", lambda path: None, "cannot open it"),
    "huge PNG": ("png", lambda path: png_header_only(path, 10_001, 10_000), "100 megapixels"),
    "vast PNG": ("png", lambda path: png_header_only(path, 10**5, 10**5), "100 megapixels"),
    "huge NPY": ("npy", npy_header_only, "100 megapixels"),
    "huge PGM": ("pgm", raw(b"P5 20000 20000 255\n"), "100 megapixels"),
    "huge TIFF": ("tif", tiff(None, shape=(10_001, 10_000), dtype="u1"), "100 megapixels"),
}


@pytest.mark.parametrize(
    ("read", "case"),
    [(read_labels, case) for case in BAD_LABELS | BAD_FILES]
    + [(read_image, case) for case in BAD_FILES],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, read, case):
    suffix, save, cause = (BAD_LABELS | BAD_FILES)[case]
    with pytest.raises(UserError, match=rf"café \[1\].{suffix}: .*{cause}"):
        read(saved(tmp_path, suffix, save))


def test_no_warning_just_under_the_limit(tmp_path):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        with pytest.raises(UserError, match="truncated"):
            read_image(png_header_only(tmp_path / "a.png", 10_000, 10_000))
    assert not caught


def test_a_photo_is_read_upright(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    pillow(COLOUR)(tmp_path / "plain.jpg")
    pillow(COLOUR, exif=exif)(tmp_path / "turned.jpg")
    upright = np.rot90(read_image(tmp_path / "plain.jpg"), -1)
    np.testing.assert_array_equal(read_image(tmp_path / "turned.jpg"), upright)


def test_a_run_length_sun_raster_of_odd_width_is_refused_not_sheared(tmp_path):
    header = struct.pack(">8I", 0x59A66A95, 3, 2, 8, 8, 2, 0, 0)
    with pytest.raises(UserError, match="odd width"):
        read_labels(saved(tmp_path, "ras", raw(header, bytes([0x80, 2, 7, 0, 4, 5, 6, 0]))))


def test_four_planes_from_tifffile_are_four_channels(tmp_path):
    four = FIVE_CHANNELS[..., :4]
    save = tiff(planes(four), photometric="rgb", planarconfig="separate")
    np.testing.assert_array_equal(read_image(saved(tmp_path, "tif", save)), four)


def test_picking_a_channel(tmp_path):
    tagged_as_alpha = saved(tmp_path, "tif", tiff(FIVE_CHANNELS[..., :4], photometric="rgb"))
    np.testing.assert_array_equal(read_image(tagged_as_alpha, channel=3), FIVE_CHANNELS[..., 3])
    np.testing.assert_array_equal(
        read_image(saved(tmp_path, "npy", npy(STACK)), channel=5), STACK[5]
    )
    with pytest.raises(UserError, match=r"no channel 4.*0 to 3"):
        read_image(tagged_as_alpha, channel=4)


def test_picking_an_annotation(tmp_path):
    cell = np.empty(2, dtype=object)
    cell[:] = GREY, DEEP
    path = saved(tmp_path, "mat", mat(segs=cell))
    np.testing.assert_array_equal(read_labels(path), GREY)
    np.testing.assert_array_equal(read_labels(path, annotation=1), DEEP)
    with pytest.raises(UserError, match=r"no annotation 2.*0 to 1"):
        read_labels(path, annotation=2)
    path = saved(tmp_path, "mat", mat(cells=GREY, nuclei=DEEP))
    np.testing.assert_array_equal(read_labels(path, annotation="nuclei"), DEEP)
    with pytest.raises(UserError, match="Did you mean nuclei"):
        read_labels(path, annotation="nucleus")
