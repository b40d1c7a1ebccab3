"""MAT files: one matrix, or one of several in variables, cells and structs."""

from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from segtune.errors import UserError, suggestion
from segtune.formats.stored import Stored, check_size

_HDF5_VERSION = 2


def decode_mat(file: BinaryIO, annotation: int | str | None) -> Stored:
    """The matrix named by ``annotation``: a variable, or a place in the only one (default 0)."""
    from scipy.io import matlab

    if matlab.matfile_version(file)[0] == _HDF5_VERSION:
        raise UserError("it is a MATLAB v7.3 (HDF5) file. Save it again with save(..., '-v7').")
    for _, shape, _ in matlab.whosmat(file):
        check_size(shape)
    variables = {
        name: matrices
        for name, value in matlab.loadmat(file, simplify_cells=True).items()
        if (matrices := list(_matrices(value)))
    }
    if not variables:
        raise UserError("it holds no numeric matrix.")
    if isinstance(annotation, str):
        if annotation not in variables:
            raise UserError(f"it has no matrix {annotation}. {suggestion(annotation, variables)}")
        return Stored(variables[annotation][0])
    if len(variables) > 1:
        raise UserError(
            f"it holds several matrices: {', '.join(variables)}. "
            "Save one alone or, for labels, set annotation to its name."
        )
    (matrices,) = variables.values()
    if not 0 <= (annotation or 0) < len(matrices):
        raise UserError(f"it has no annotation {annotation}. Choose from 0 to {len(matrices) - 1}.")
    return Stored(matrices[annotation or 0])


def _matrices(value: object) -> Iterator[NDArray[Any]]:
    if isinstance(value, dict):
        # BSDS and SBD keep boundary maps beside each segmentation.
        value = value.get("Segmentation", list(value.values()))
    if isinstance(value, np.ndarray) and value.dtype.hasobject:
        value = list(value.flat)
    if isinstance(value, list):
        for element in value:
            yield from _matrices(element)
    elif isinstance(value, np.ndarray) and value.ndim >= 2 and value.dtype.kind in "biuf":
        yield value
