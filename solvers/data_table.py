"""Samples from a table of text: one a row, under an optional title and header."""

import math
from array import array
from collections.abc import Iterator
from itertools import chain

import numpy as np

from .arrays import Array
from .delimited import Delimited, Row
from .errors import BadInput, one_of

LABEL_NAMES = ("label", "labels", "y", "target", "class")


def read_table(
    table: Delimited, labels: bool, label_column: str | int | None
) -> tuple[Array, Array | None, tuple[str, ...]]:
    """X, y, and notes on how the table was read."""
    rows = (row for row in table.rows() if not row.cells[0].startswith("#"))
    above, first = _top(table, rows)
    width = max(_width(row) for row in (*above[-1:], first))
    header = above[-1].cells if above and _width(above[-1]) == width else [""] * width
    # A margin is empty, and the row numbers that pandas and R write have no heading.
    headed = any(header)
    start = next(k for k, cell in enumerate(header if headed else first.cells) if cell)
    names = header[start:width]
    values = array("d")
    for row in chain([first], rows):
        if _width(row) != width:
            count = f"{_width(row)} columns, but {width} were expected"
            raise BadInput(f"{table.name}, line {row.line}: {count}")
        values.extend(_numbers(table, row, start, width, blank_margin=not headed))
    matrix = np.frombuffer(values).reshape(-1, len(names))
    notes = [f"the samples start on line {first.line}"] if len(above) > headed else []
    if headed and start and any(first.cells[:start]):
        notes.append("the first column has no heading, so it is left out as row numbers")
    at, why = _label(table.name, matrix, names, labels, label_column)
    if at is None:
        return matrix, None, (*notes, "every column is a feature")
    notes.append(f"the label is column {at + 1}, {why}")
    return np.delete(matrix, at, axis=1), matrix[:, at].copy(), tuple(notes)


def _width(row: Row) -> int:
    return next(k for k in range(len(row.cells), 0, -1) if row.cells[k - 1])


def _top(table: Delimited, rows: Iterator[Row]) -> tuple[list[Row], Row]:
    """The titles and the header, and the first sample: the first row of half numbers or more."""
    above: list[Row] = []
    for row in rows:
        filled = [cell for cell in row.cells if cell]
        words = [cell for cell in filled if not _is_number(table, cell)]
        numbered_header = len(words) == 1 and words[0].lower() in LABEL_NAMES
        if 2 * len(words) <= len(filled) and not numbered_header:
            if not words and len(filled) > 2 and filled == list(map(str, range(len(filled)))):
                raise BadInput(
                    f"{table.name}, line {row.line}: 0, 1, 2, … could be a header or a sample; "
                    "remove it, or head the columns with names"
                )
            return above, row
        above.append(row)
    raise BadInput(f"{table.name} holds no rows of numbers")


def _is_number(table: Delimited, cell: str) -> bool:
    try:
        float(table.plain_number(cell))
    except ValueError as error:
        return isinstance(error, BadInput)  # an ambiguous number is still a number
    return True


def _numbers(table: Delimited, row: Row, start: int, end: int, blank_margin: bool) -> list[float]:
    if blank_margin and any(row.cells[:start]):
        raise BadInput(f"{table.name}, line {row.line}: earlier rows lack the first column")
    if table.separator == ",":
        try:
            numbers = list(map(float, row.cells[start:end]))
            if math.isfinite(sum(numbers)):
                return numbers
        except ValueError:
            pass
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


def _label(
    file: str, matrix: Array, names: list[str], wanted: bool, chosen: str | int | None
) -> tuple[int | None, str]:
    """The position of the label, and the reason."""
    if chosen is not None:
        if chosen not in names and str(chosen) in map(str, range(1, len(names) + 1)):
            return int(chosen) - 1, "as asked"
        known = [name or str(k) for k, name in enumerate(names, start=1)]
        return known.index(one_of(f"column of {file}:", chosen, known)), "as asked"
    headed = [k for k, name in enumerate(names) if name.lower() in LABEL_NAMES]
    headed = [k for k in headed if names[k].lower() != "y"] or headed  # x, y, label
    if len(headed) == 1:
        return headed[0], f"headed {names[headed[0]]!r}"
    if not headed and not wanted:
        return None, ""
    first, last = (len(np.unique(matrix[:, k])) for k in (0, -1))
    if headed or (first == 2 < last and len(matrix) > 3):
        raise BadInput(f"{file}: it is unclear which column is the label; head just one 'label'")
    return len(names) - 1, "the last, since none is headed 'label'"
