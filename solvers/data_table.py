"""Samples from a table of text: one a row, under an optional title and header."""

import math
import re
from array import array
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

import numpy as np

from .arrays import Array
from .delimited import Delimited, Row
from .errors import BadInput, one_of

LABEL_NAMES = ("label", "labels", "y", "target", "class")
INDEX_NAMES = ("id", "index", "unnamed: 0")  # the last is what pandas makes of no heading
MISSING = re.compile(r"#[A-Z/0]+[!?]?|(?i:n/?a|null|none)|[?-]|")


def read_table(
    table: Delimited, labels: bool, label_column: str | int | None
) -> tuple[Array, Array | None, tuple[str, ...]]:
    """X, y, and notes on how the table was read."""
    rows = table.rows()
    above, first = _top(table, rows)
    width = max(_width(row) for row in (*above[-1:], first))
    header = above[-1].cells if above and _width(above[-1]) == width else []
    start = _first_column(header or first.cells[:width])
    names = [name.removeprefix("# ") for name in header[start:width]] or [""] * (width - start)
    notes = [f"the samples start on line {first.line}"] if len(above) > bool(header) else []
    if any(first.cells[:start]):
        notes.append(f"column {start} is left out, since it only numbers or names the rows")
    at, why = _named_label(table.name, names, start, label_column)
    words = [k for k, cell in enumerate(first.cells[start:width]) if _is_word(table, cell)]
    if at is None and words == [len(names) - 1]:
        at, why = words[0], "the last, which holds words"
    in_words = at in words
    values, classes = array("d"), dict[str, int]()
    for row in chain([first], rows):
        _check_shape(table, row, 0 if header else start, width)
        if at is not None and in_words and not MISSING.fullmatch(name := row.cells[start + at]):
            if name not in classes and not _is_word(table, name):
                both = f"{name[:40]!r} is a number, but the label on line {first.line} is not"
                raise BadInput(f"{table.name}, line {row.line}, column {start + at + 1}: {both}")
            row.cells[start + at] = str(classes.setdefault(name, len(classes)))
        values.extend(_numbers(table, row, start, width))
    matrix = np.frombuffer(values).reshape(-1, len(names))
    if at is None and not labels:
        return matrix, None, (*notes, "no column is headed 'label', so all are features")
    if at is None:
        at, why = _last_column(table.name, matrix), "the last, since none is headed 'label'"
    why += ", with its classes numbered from 0 as they appear" * in_words
    notes.append(f"the label is column {start + at + 1}, {why}")
    return np.delete(matrix, at, axis=1), matrix[:, at].copy(), tuple(notes)


def _first_column(top: list[str]) -> int:
    """A margin is empty, and the row numbers that pandas and R write have no heading."""
    start = next(k for k, cell in enumerate(top) if cell)
    return start + (top[start].lower() in INDEX_NAMES and any(top[start + 1 :]))


def _width(row: Row) -> int:
    return next(k for k in range(len(row.cells), 0, -1) if row.cells[k - 1])


def _check_shape(table: Delimited, row: Row, margin: int, width: int) -> None:
    if _width(row) != width:
        fault = f"it ends at column {_width(row)}, and earlier lines at column {width}"
        raise BadInput(f"{table.name}, line {row.line}: {fault}")
    if any(row.cells[:margin]):
        raise BadInput(f"{table.name}, line {row.line}: earlier lines lack the first column")


def _top(table: Delimited, rows: Iterator[Row]) -> tuple[list[Row], Row]:
    """The titles and the header, and then the first sample."""
    above: list[Row] = []
    for row in rows:
        filled = [cell for cell in row.cells if cell]
        words = [cell for cell in filled if _is_word(table, cell)]
        under_header = bool(above) and _width(above[-1]) == _width(row) > 1
        heading = filled[0].startswith("# ") or any(each.lower() in LABEL_NAMES for each in words)
        count = len(filled) - len(words)
        counts_up = count > 2 and filled[:count] == list(map(str, range(count)))
        if counts_up and not (under_header or heading):
            raise BadInput(
                f"{table.name}, line {row.line}: 0, 1, 2, … could be a header or a sample; "
                "head the columns with names"
            )
        numeric = count > 0 if under_header else count >= len(words)
        if numeric and not heading:
            return above, row
        above.append(row)
    raise BadInput(f"{table.name} holds no rows of numbers")


def _is_word(table: Delimited, cell: str) -> bool:
    try:
        float(table.plain_number(cell))
    except BadInput:
        return False  # an ambiguous number is still a number
    except ValueError:
        return not MISSING.fullmatch(cell)
    return False


def _numbers(table: Delimited, row: Row, start: int, end: int) -> list[float]:
    if table.points_only:
        with suppress(ValueError):
            numbers = list(map(float, row.cells[start:end]))
            if math.isfinite(sum(numbers)):
                return numbers
    return [_number(table, row, k) for k in range(start, end)]


def _number(table: Delimited, row: Row, k: int) -> float:
    cell = row.cells[k]
    try:
        if math.isfinite(number := float(table.plain_number(cell))):
            return number
        fault = f"{cell[:40]!r} is not a finite number"
    except BadInput as error:
        fault = str(error)
    except ValueError:
        fault = f"{cell[:40]!r} is not a number" if cell else "the cell is empty"
    raise BadInput(f"{table.name}, line {row.line}, column {k + 1}: {fault}")


def _named_label(
    file: str, names: list[str], start: int, chosen: str | int | None
) -> tuple[int | None, str]:
    """The label's place among `names`, and the reason. Users count the `start` columns too."""
    if chosen is not None:
        positions = [str(start + k + 1) for k in range(len(names))]
        if chosen not in names and str(chosen) in positions:
            return positions.index(str(chosen)), "as asked"
        known = [name or position for name, position in zip(names, positions, strict=True)]
        return known.index(one_of(f"column of {file}:", chosen, known)), "as asked"
    headed = [k for k, name in enumerate(names) if name.lower() in LABEL_NAMES]
    headed = [k for k in headed if names[k].lower() != "y"] or headed  # x, y, label
    if len(headed) > 1:
        raise _unclear(file, " or ".join(repr(names[k]) for k in headed[:4]))
    return (headed[0], f"headed {names[headed[0]]!r}") if headed else (None, "")


def _last_column(file: str, matrix: Array) -> int:
    first, last = (len(np.unique(matrix[:, k])) for k in (0, -1))
    if (first == 2 < last or last == 1 < first) and len(matrix) > 3:
        raise _unclear(file, "the first column or the last")
    return int(matrix.shape[1]) - 1


def _unclear(file: str, candidates: str) -> BadInput:
    return BadInput(f"{file}: the label could be {candidates}; choose the label column")
