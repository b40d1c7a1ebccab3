"""What every decoder returns, and the limits and errors that they share."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from math import prod
from pathlib import Path
from typing import Any, BinaryIO, Literal, NamedTuple

from numpy.typing import NDArray

from segtune.errors import UserError

MAX_PIXELS = 100_000_000
MAX_COLOUR_CHANNELS = 4
FIRST_SEGCOMP_REGION = 10
"""In SegComp's label files, 0 to 9 mark shadows and other artefacts."""
SEGCOMP_LABEL_SUFFIXES = (".gt-seg", ".ms-seg")


class Stored(NamedTuple):
    """A file's pixels, before they are taken as an image or as labels."""

    pixels: NDArray[Any]
    channel_axis: Literal[0, 2] | None = None
    """Where the file says that its channels are, if it has any. A bare array does not say."""
    has_alpha: bool = False
    palette: NDArray[Any] | None = None
    lossy: bool = False


def check_size(shape: Sequence[int]) -> None:
    """Refuse an array that is too large. Decoders call this on the header alone."""
    if prod(sorted(shape)[-2:]) > MAX_PIXELS or prod(shape) > MAX_COLOUR_CHANNELS * MAX_PIXELS:
        raise UserError(
            f"its size, {'x'.join(map(str, shape))}, is past the limit of "
            f"{MAX_PIXELS // 10**6} megapixels. Cut it into tiles."
        )


def stack_error(shape: Sequence[int]) -> UserError:
    return UserError(
        f"it is a 3D stack of shape {tuple(shape)}, not a 2D image. Save each slice as a file."
    )


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put the name of a file or array in front of any ``UserError``."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{source}: {error}") from error


@contextmanager
def opened(path: Path) -> Iterator[BinaryIO]:
    """Open a file to decode it; whatever goes wrong meanwhile is the file's fault."""
    with blaming(path):
        try:
            file = path.open("rb")
        except OSError as error:
            raise UserError(f"cannot open it: {error.strerror}.") from error
        try:
            with file:
                yield file
        except (UserError, ImportError):
            raise
        except Exception as error:  # On damaged input, decoders raise every type there is.
            cause = " ".join(str(error).split()).rstrip(".") or type(error).__name__
            raise UserError(
                f"it is truncated, damaged or not a {path.suffix} file ({cause}). "
                "Copy or save it again."
            ) from error
