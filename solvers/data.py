"""Data files: LIBSVM, CSV and TSV, compressed or not, and NumPy's .npy and .npz."""

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from tokenize import TokenError
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .arrays import Array
from .data_table import LABEL_NAMES, read_table
from .delimited import Delimited
from .errors import BadInput
from .matrices import (
    Matrix,
    as_labels,
    as_matrix,
    entries,
    is_sparse,
    row_reduce,
    squared_row_norms,
)

OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
LARGEST_TEXT = 8 * 2**30
LIBSVM_PAIR = re.compile(rb"^[^#\n]*\s\d+:[-+.\dni]", re.MULTILINE | re.IGNORECASE)
UNREADABLE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, BadZipFile, TokenError)


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    X: Matrix
    y: Array | None = None
    notes: tuple[str, ...] = ()  # how the file was read, such as which column is the label
    dropped_rows: int = 0


def as_path(name: str, path: Any) -> Path:
    if not isinstance(path, str | os.PathLike) or not os.fspath(path):
        raise BadInput(f"{name} must be the path of a file, not {path!r:.40}")
    return Path(path)


def load_data(
    path: str | Path, *, labels: bool = True, label_column: str | int | None = None
) -> Dataset:
    """The samples in a file. Show the `notes` to whoever named it.

    In CSV the label is `label_column` (a name, or a position from 1), or else the column headed
    label, y, target or class, or else, if `labels` are wanted, the last one. An .npz holds X and
    y, or one scipy.sparse matrix. An .npy holds X alone, so y is None.
    """
    file = as_path("data", path)
    inner = file.with_suffix("") if file.suffix.lower() in OPENERS else file
    notes: tuple[str, ...] = ()
    try:
        if file.suffix.lower() in (".npy", ".npz"):
            X, y = _read_numpy(file)
        else:
            X, y, notes = _read_text(file, inner.suffix.lower(), labels, label_column)
    except BadInput:
        raise
    except UNREADABLE as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', 0) or error}") from error
    if label_column is not None and not notes:
        raise BadInput(f"{path} is not CSV or TSV, so a label column cannot be chosen")
    try:
        X = as_matrix(X)
        y = as_labels(y, X.shape[0]) if labels and y is not None else None
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from error
    return Dataset(inner.name, X, y, notes)


def normalized(data: Dataset) -> Dataset:
    """Rows of length 1. All-zero rows have no direction, so they are dropped and counted."""
    X = as_matrix(data.X)
    peaks = row_reduce(np.maximum, X, abs(entries(X)))
    kept = np.flatnonzero(peaks)
    if not kept.size:
        raise BadInput(f"{data.name}: every row is zero, so none can be scaled to length 1")
    X = X[kept]
    _divide_rows(X, peaks[kept])  # first, so that squares neither overflow nor vanish
    _divide_rows(X, np.sqrt(squared_row_norms(X)))
    y = None if data.y is None else data.y[kept]
    return replace(data, X=X, y=y, dropped_rows=data.dropped_rows + len(peaks) - len(kept))


def _divide_rows(X: Matrix, divisors: Array) -> None:
    if is_sparse(X):
        X.data /= np.repeat(divisors, np.diff(X.indptr))
    else:
        X /= divisors[:, None]


def _read_numpy(file: Path) -> tuple[Matrix, Array | None]:
    with open(file, "rb") as stream:
        if not stream.read(6).startswith((b"\x93NUMPY", b"PK")):
            raise BadInput(f"{file} is not a NumPy file")
        stream.seek(0)
        stored = np.load(stream, allow_pickle=False)
        if isinstance(stored, np.ndarray):
            return stored, None
        if {"format", "shape", "data"} <= set(stored):
            from scipy.sparse import load_npz

            try:
                return load_npz(file), None
            except (KeyError, TypeError, NotImplementedError, AttributeError) as error:
                raise BadInput(f"{file} is not a valid sparse matrix: {error}") from error
        label = [name for name in stored if name.lower() in LABEL_NAMES]
        others = [name for name in stored if name not in label]
        samples = [name for name in others if name.lower() == "x"] or others
        if len(samples) != 1 or len(label) > 1:
            raise BadInput(f"{file} should hold arrays named X and y, not {list(stored)}")
        return stored[samples[0]], stored[label[0]] if label else None


def _read_text(
    file: Path, suffix: str, labels: bool, label_column: str | int | None
) -> tuple[Matrix, Array | None, tuple[str, ...]]:
    if suffix in (".xlsx", ".xls", ".ods"):
        raise BadInput(f"{file} is a workbook; save its data as CSV UTF-8")
    content, stored = io.BytesIO(), file.stat().st_size
    with OPENERS.get(file.suffix.lower(), open)(file, "rb") as stream:
        while piece := stream.read(2**20):
            if b"\0" in piece:
                raise BadInput(f"{file} is not UTF-8 text: use LIBSVM, CSV UTF-8, .npy or .npz")
            content.write(piece)
            if max(stored, content.tell()) > LARGEST_TEXT:
                raise BadInput(f"{file} is larger than the limit of {LARGEST_TEXT >> 30} GiB")
    text = content.getvalue()
    if suffix in (".csv", ".tsv") or not LIBSVM_PAIR.search(text):
        return read_table(Delimited(text, str(file)), labels, label_column)
    return *_read_libsvm(text.removeprefix(b"\xef\xbb\xbf"), file), ()


def _read_libsvm(text: bytes, file: Path) -> tuple[Matrix, Array]:
    try:
        return _parse_libsvm(text)
    except (ValueError, OverflowError) as error:
        # scikit-learn does not say where, so it is given the text again in pieces.
        lines = enumerate(io.BytesIO(text), start=1)
        while piece := list(islice(lines, 256)):
            if _libsvm_fault(b"".join(line for _, line in piece)):
                for number, line in piece:
                    if fault := _libsvm_fault(line):
                        raise BadInput(f"{file}, line {number}: {fault}") from error
        raise


def _parse_libsvm(text: bytes) -> tuple[Matrix, Array]:
    from sklearn.datasets import load_svmlight_file

    X, y = load_svmlight_file(io.BytesIO(text))
    if not (np.all(np.isfinite(X.data)) and np.all(np.isfinite(y))):
        raise ValueError("a value is NaN or infinite")
    return X, y


def _libsvm_fault(text: bytes) -> str | None:
    try:
        _parse_libsvm(text)
    except (ValueError, OverflowError) as error:
        return f"{str(error)[:120].rstrip('.')} (a line reads: label index:value index:value …)"
    return None
