"""Array helpers that serve floats and exact numbers alike.

A point has shape (..., dim), a batch (..., batch_size), and one gradient per index
(..., batch_size, dim). The leading axes run over paths or instances, and broadcast.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .errors import BadInput

Array = NDArray[Any]
Scalar = Any  # a float or an exact number, or an array of them over the leading axes


def real_array(name: str, value: Any) -> Array:
    """`value` as an array, if it is a number or a block of numbers, floats or exact ones."""
    with suppress(ValueError):  # rows of different lengths
        array = np.asarray(value)
        exact = array.dtype == object and all(hasattr(x, "__truediv__") for x in array.flat)
        if exact or array.dtype.kind in "iuf":
            return array
    raise BadInput(f"{name} must be a real number or an array of them")


def inner(a: Array, b: Array) -> Scalar:
    return np.einsum("...i,...i->...", a, b)


def squared_norm(a: Array) -> Scalar:
    return inner(a, a)


def apply(matrix: Array, x: Array) -> Array:
    product: Array = np.einsum("...ij,...j->...i", matrix, x)
    return product


def column(scalar: Scalar) -> Array:
    """One number per leading index, shaped to multiply points."""
    return np.asarray(scalar)[..., None]


def mean_row(table: Array) -> Array:
    count = table.shape[-2]
    return table[..., 0, :] if count == 1 else np.einsum("...ji->...i", table) / count


def row_index(leading: tuple[int, ...], idx: Array) -> tuple[Array, ...]:
    """The index that picks rows `idx` from a table, separately for each leading position."""
    return (*(axis[..., None] for axis in np.indices(leading, sparse=True)), idx)


def rows(table: Array, idx: Array, row_ndim: int = 1) -> Array:
    leading = table.shape[: -1 - row_ndim]
    return table[row_index(leading, idx)] if leading else table.take(idx, axis=0)


def maximum(a: Scalar, b: Scalar) -> Scalar:
    if np.asarray(a).dtype == object:
        # Intervals that overlap cannot be compared, but this encloses their maximum.
        return (a + b + abs(a - b)) / 2
    return np.maximum(a, b)


def minimum(a: Scalar, b: Scalar) -> Scalar:
    if np.asarray(a).dtype == object:
        return (a + b - abs(a - b)) / 2
    return np.minimum(a, b)


def largest(values: Array, axes: int = 1) -> Scalar:
    """The maximum over the last `axes` axes."""
    values = np.asarray(values)
    flat = np.moveaxis(values.reshape(*values.shape[:-axes], -1), -1, 0)
    if values.dtype != object:
        return flat.max(axis=0)
    result = flat[0]
    for entry in flat[1:]:
        result = maximum(result, entry)
    return result
