"""Images, label images and point clouds, to and from files.

The suffix picks the format. Every failure is a ``UserError`` that names the file and the cause.
"""

from segtune.formats.clouds import CLOUD_SUFFIXES, Cloud, is_measured, read_cloud
from segtune.formats.own import OWN_PICTURE, is_own_picture
from segtune.formats.reading import (
    IMAGE_SUFFIXES,
    LABEL_SUFFIXES,
    as_image,
    as_labels,
    read_image,
    read_labels,
    without_copies,
)
from segtune.formats.stored import MAX_PIXELS, blaming
from segtune.formats.writing import WRITABLE_SUFFIXES, holds_nan, write_image, write_labels

__all__ = [
    "CLOUD_SUFFIXES",
    "IMAGE_SUFFIXES",
    "LABEL_SUFFIXES",
    "MAX_PIXELS",
    "OWN_PICTURE",
    "WRITABLE_SUFFIXES",
    "Cloud",
    "as_image",
    "as_labels",
    "blaming",
    "holds_nan",
    "is_measured",
    "is_own_picture",
    "read_cloud",
    "read_image",
    "read_labels",
    "without_copies",
    "write_image",
    "write_labels",
]
