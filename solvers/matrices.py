"""Data matrices, one sample a row: a C-ordered array of floats, or CSR without duplicates."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from .arrays import Array, squared_norm
from .errors import BadInput

Matrix = Any
MOST_SAMPLES, MOST_FEATURES = 2**28, 2**27
ROUNDOFF = Fraction(1, 2**52)


def is_sparse(X: Matrix) -> bool:
    return hasattr(X, "tocsr")


def entries(X: Matrix) -> Array:
    """The stored numbers, as a flat view."""
    stored: Array = X.data if is_sparse(X) else X.reshape(-1)
    return stored


def _float_array(name: str, values: Any) -> Array:
    try:
        array = np.asarray(values)
        if values is not None and array.dtype.kind in "biufO":
            return np.asarray(array, dtype=float, order="C")
    except (ValueError, TypeError, OverflowError):
        pass
    raise BadInput(f"{name} must be an array of real numbers")


def as_matrix(X: Any) -> Matrix:
    """`X` in one of the two forms. It is copied only if it has another, and never changed."""
    X = X if is_sparse(X) else _float_array("X", X)
    if X.ndim != 2 or 0 in X.shape:
        raise BadInput(
            f"X must have a row per sample and a column per feature, not shape {X.shape}"
        )
    if X.shape[0] > MOST_SAMPLES or X.shape[1] > MOST_FEATURES:
        limit = f"{MOST_SAMPLES:,} samples and {MOST_FEATURES:,} features"
        raise BadInput(f"X has shape {X.shape}, above the limit of {limit}")
    X = _as_csr(X) if is_sparse(X) else X
    if not (math.isfinite(entries(X).min(initial=0)) and math.isfinite(entries(X).max(initial=0))):
        at = int(np.argmin(np.isfinite(entries(X))))
        row = np.searchsorted(X.indptr, at, side="right") - 1 if is_sparse(X) else at // X.shape[1]
        raise BadInput(f"X holds {entries(X)[at]} in row {row} (counting from 0)")
    return X


def _as_csr(X: Matrix) -> Matrix:
    from scipy.sparse import csr_array

    try:
        # Compiled code, scipy's own conversions included, trusts the indices.
        if X.format in ("csr", "csc", "bsr"):
            type(X)(X).check_format()
    except ValueError as error:
        raise BadInput(f"X is not a valid sparse matrix: {error}") from error
    X = csr_array(X)
    X.data = _float_array("X", X.data)
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X


def compacted(X: Matrix) -> Matrix:
    """A large array that is mostly zeros, such as images, as CSR; any other matrix as it is."""
    if is_sparse(X) or X.size < 2**18 or np.count_nonzero(filled := X != 0) > X.size // 4:
        return X
    from scipy.sparse import csr_array

    positions = np.flatnonzero(filled)
    starts = np.searchsorted(positions, np.arange(0, X.size + 1, X.shape[1]))
    values = entries(X)[positions]
    positions %= X.shape[1]
    index = np.int32 if len(values) < 2**31 else np.int64
    return csr_array((values, positions.astype(index), starts.astype(index)), shape=X.shape)


def as_labels(y: Any, n: int) -> Array:
    labels = _float_array("y", y)
    if labels.shape not in ((n,), (n, 1)):
        raise BadInput(f"y has shape {labels.shape}, but X has {n} rows")
    if not np.all(finite := np.isfinite(labels.ravel())):
        row = np.argmin(finite)
        raise BadInput(f"y holds {labels.flat[row]} in row {row} (counting from 0)")
    return labels.ravel()


def row_reduce(operation: np.ufunc, X: Matrix, values: Array) -> Array:
    """`operation` over each row of `values`, which stand in for the entries; 0 if it is empty."""
    if not is_sparse(X):
        return np.asarray(operation.reduce(values.reshape(X.shape), axis=1))
    result, filled = np.zeros(X.shape[0]), np.diff(X.indptr) > 0
    result[filled] = operation.reduceat(values, X.indptr[:-1][filled])
    return result


def squared_row_norms(X: Matrix) -> Array:
    with np.errstate(over="ignore"):
        return row_reduce(np.add, X, X.data**2) if is_sparse(X) else np.asarray(squared_norm(X))


def squared_row_norm_bound(X: Matrix) -> Fraction:
    """At least every ‖z_j‖², rounding included; equal to the largest on counts and the like."""
    computed = float(squared_row_norms(X).max())
    if computed > 1e300:
        raise BadInput("the rows of X are so long that their squared norms overflow; rescale them")
    pieces = np.array_split(entries(X), 1 + entries(X).size // 2**16)
    if computed < 2**37 and all(np.all(np.rint(256 * piece) == 256 * piece) for piece in pieces):
        return Fraction(computed)  # every partial sum is a multiple of 2^−16 that fits a float
    terms = int(np.diff(X.indptr).max() if is_sparse(X) else X.shape[1])
    return Fraction(computed) * (1 + terms * ROUNDOFF) + terms * Fraction(math.ulp(0))
