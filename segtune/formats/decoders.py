"""One decoder for each kind of image file. Each imports its library on first use."""

import logging
import re
from collections.abc import Callable
from math import prod
from typing import TYPE_CHECKING, BinaryIO

import numpy as np

from segtune.errors import UserError
from segtune.formats.stored import Stored, check_size, stack_error

if TYPE_CHECKING:
    from PIL.ImageFile import ImageFile

_GAP = rb"(?:\s|#[^\r\n]*[\r\n])+"
_NETPBM_HEADER = re.compile(
    rb"P([2356fF])%b(\d+)%b(\d+)%b(\S+)(?:[ \r]*\n|\s)" % (_GAP, _GAP, _GAP)
)

# Our error says what is wrong with a damaged TIFF; tifffile need not print it as well.
logging.getLogger("tifffile").addHandler(logging.NullHandler())


def _picture(file: BinaryIO) -> Stored:
    from PIL import ImageOps

    picture = _open_picture(file)
    check_size((picture.height, picture.width))
    lossy = picture.format in ("JPEG", "MPO")
    if not lossy and (frames := getattr(picture, "n_frames", 1)) > 1:
        raise stack_error((frames, picture.height, picture.width))
    if picture.format == "PNG" and re.fullmatch(r"(RGBA?|LA);16B", str(picture.tile[0].args)):
        return _deep_colour_png(file)
    row_bytes = picture.width * len(picture.getbands())
    if picture.tile[0].codec_name == "sun_rle" and row_bytes % 2:  # Pillow would shear it.
        raise UserError("it is a run-length Sun raster of odd width. Save it uncompressed.")
    # Annotation tools show a photo upright, so that is how its mask was drawn.
    image = ImageOps.exif_transpose(picture)
    if image.mode == "CMYK":
        image = image.convert("RGB")
    palette = None
    if image.mode == "P":
        palette = np.zeros((256, 3), np.uint8)
        colours = image.getpalette() or []
        palette.flat[: len(colours)] = colours
    has_alpha = image.mode in ("LA", "RGBA")
    return Stored(
        np.array(image), channel_axis=2, has_alpha=has_alpha, palette=palette, lossy=lossy
    )


def _open_picture(file: BinaryIO) -> "ImageFile":
    """``Image.open``, less its warning about images that are within our own limit."""
    from PIL import Image, SunImagePlugin

    Image.preinit()
    start = file.read(16)
    file.seek(0)
    for name in ("PNG", "JPEG", "BMP", "GIF", SunImagePlugin.SunImageFile.format):
        factory, accepts = Image.OPEN[str(name)]
        if accepts and accepts(start):
            return factory(file, "")
    raise ValueError("unknown signature" if start else "it is empty")


def _deep_colour_png(file: BinaryIO) -> Stored:
    """Pillow would keep only 8 of the 16 bits."""
    import imagecodecs

    file.seek(0)
    pixels = imagecodecs.png_decode(file.read())
    return Stored(pixels, channel_axis=2, has_alpha=pixels.shape[2] != 3)


def _netpbm(file: BinaryIO) -> Stored:
    """PGM, PPM and PFM. Pillow and OpenCV rescale these by the header, which ruins depths."""
    header = _NETPBM_HEADER.match(file.read(65536))
    if not header:
        raise ValueError("no PGM, PPM or PFM header")
    kind, scale = header[1], float(header[4])
    shape = (int(header[3]), int(header[2]), 3 if kind in b"36F" else 1)
    check_size(shape)
    file.seek(header.end())
    if kind in b"fF":
        pixels = np.fromfile(file, "<f4" if scale < 0 else ">f4", prod(shape))
        return Stored(pixels.reshape(shape)[::-1], channel_axis=2)
    dtype = np.dtype(np.uint8 if scale < 256 else np.uint16)
    if kind in b"23":
        pixels = np.fromfile(file, dtype, prod(shape), sep=" ")
    else:
        pixels = np.fromfile(file, dtype.newbyteorder(">"), prod(shape))
    return Stored(pixels.reshape(shape), channel_axis=2)


def _tiff(file: BinaryIO) -> Stored:
    from tifffile import COMPRESSION, EXTRASAMPLE, TiffFile

    with TiffFile(file) as tiff:
        series, page = tiff.series[0], tiff.series[0].keyframe
        check_size(series.shape)
        file.seek(tiff.pages.next_page_offset or 0)
        if any(file.read(tiff.tiff.offsetsize)):  # tifffile would settle for the first page.
            raise ValueError("pages are missing")
        if (slices := sum(other.shape == series.shape for other in tiff.series)) > 1:
            raise stack_error((slices, *series.shape))
        axes = "".join(
            axis
            for axis, size in zip(series.axes, series.shape, strict=True)
            if size > 1 or axis in "YX"
        )
        shape = [series.shape[series.axes.rindex(axis)] for axis in axes]
        if set(axes) & set("ZT") or len(axes) > 3:
            raise stack_error(series.shape)
        palette = None
        # ImageJ's lookup tables only tint the measurements.
        if page.colormap is not None and not tiff.is_imagej:
            colours = np.transpose(page.colormap)
            palette = (colours >> 8 if colours.max() > 255 else colours).astype(np.uint8)
        tagged = page.extrasamples in ((EXTRASAMPLE.ASSOCALPHA,), (EXTRASAMPLE.UNASSALPHA,))
        return Stored(
            series.asarray().reshape(shape),
            channel_axis=0 if axes[0] in "CS" else 2 if axes[-1] in "CS" else None,
            # tifffile tags the last of any four planes as alpha.
            has_alpha=tagged and not (tiff.is_shaped and axes[0] == "S"),
            palette=palette,
            lossy=page.compression in (COMPRESSION.JPEG, COMPRESSION.OJPEG),
        )


def _npy(file: BinaryIO) -> Stored:
    npy = np.lib.format
    major, _ = npy.read_magic(file)
    read_header = npy.read_array_header_1_0 if major == 1 else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    if dtype.hasobject:
        raise UserError(
            "it holds pickled Python objects, which are not safe to load. "
            "Save the array alone, with numpy.save; from Cellpose, save the masks as PNG or TIFF."
        )
    check_size(shape)
    file.seek(0)
    return Stored(npy.read_array(file, allow_pickle=False))


def _exr(file: BinaryIO) -> Stored:
    import OpenEXR

    low, high = OpenEXR.File(file, header_only=True).header()["dataWindow"]
    check_size([int(last) - int(first) + 1 for first, last in zip(low, high, strict=True)])
    file.seek(0)
    channels = OpenEXR.File(file, separate_channels=True).channels()
    order = {"R": 0, "G": 1, "B": 2, "A": 4}  # Any other channel goes before alpha.
    names = sorted(channels, key=lambda name: (order.get(name.rpartition(".")[2], 3), name))
    pixels = np.stack([channels[name].pixels for name in names], axis=-1)
    has_alpha = len(names) > 1 and names[-1].rpartition(".")[2] == "A"
    return Stored(pixels, channel_axis=2, has_alpha=has_alpha)


DECODERS: dict[str, Callable[[BinaryIO], Stored]] = {
    **dict.fromkeys((".png", ".jpg", ".jpeg", ".bmp", ".gif"), _picture),
    **dict.fromkeys((".ras", ".sun", ".sr", ".range", ".gt-seg", ".ms-seg"), _picture),
    **dict.fromkeys((".pgm", ".ppm", ".pnm", ".pfm"), _netpbm),
    **dict.fromkeys((".tif", ".tiff"), _tiff),
    ".npy": _npy,
    ".exr": _exr,
}
