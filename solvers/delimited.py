"""Delimited text as spreadsheets save it: any usual separator, a BOM, decimal commas."""

import csv
import io
import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from .errors import BadInput

SEPARATORS = "\t;,| "  # in order of preference: a file with semicolons may hold commas too
GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' \xa0\u202f’])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
DECIMAL = re.compile(r"[+-]?\d*([.,])\d+(?:[eE][+-]?\d+)?")


class Row(NamedTuple):
    line: int  # in the file, from 1
    cells: list[str]


class Delimited:
    """The cells of a file, whose `name` is for messages."""

    def __init__(self, content: bytes, name: str) -> None:
        self.name, self._content = name, content
        sample = list(islice((line for line in self._lines() if line.strip()), 50))
        declared = re.fullmatch(r'"?sep=(.)"?[\r\n]*', sample[0]) if sample else None
        self._skipped = 1 if declared else 0
        self.separator = declared[1] if declared else _separator(sample)
        comma_in_cells = (b'"' if self.separator == "," else b",") in content
        # If so, a cell that `float` reads needs no `plain_number`.
        self.points_only = self.separator != ";" and not comma_in_cells

    def rows(self) -> Iterator[Row]:
        """Every row that holds something, with the space around its cells removed."""
        lines = chain(self._lines(), ["\n"])  # an empty last row, unless a quote swallows it
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                row = Row(line, [cell.strip() for cell in cells])
                line = reader.line_num + 1
                if any(row.cells) and row.line > self._skipped:
                    yield row
        except csv.Error as error:
            raise BadInput(f"{self.name}, line {line}: {error}") from error
        if row.cells:
            raise BadInput(f"{self.name}, line {row.line}: a quote is opened and never closed")

    def plain_number(self, cell: str) -> str:
        """`cell` with a decimal point and no grouping, for `float` or `Fraction` to read.

        Other text is left alone. 1,234 is read as the rest of the file shows, or else refused.
        """
        cell = cell.replace("−", "-")
        if either := EITHER_WAY.fullmatch(cell):
            marks = self._decimal_marks
            suspect = self.separator == ";" or (self.separator != "," and cell.endswith("000"))
            if not marks and either[1] == "." and not suspect:
                return cell
            if len(marks) != 1:
                whole, fraction = cell.split(either[1])
                raise BadInput(
                    f"{cell!r} could be a decimal or {whole}{fraction}; "
                    f"write {whole}{fraction} or {cell}0"
                )
            return cell.replace(either[1], "." if either[1] in marks else "")
        if grouped := GROUPED.fullmatch(cell):
            return cell.replace(grouped[1], "").replace(",", ".")
        return cell.replace(",", ".") if DECIMAL.fullmatch(cell) else cell

    @cached_property
    def _decimal_marks(self) -> set[str]:
        """The marks that the file uses where they cannot be separating thousands."""
        cells = (cell.replace("−", "-") for row in self.rows() for cell in row.cells)
        decimals = filter(None, map(DECIMAL.fullmatch, cells))
        return {number[1] for number in decimals if not EITHER_WAY.fullmatch(number[0])}

    def _lines(self) -> Iterator[str]:
        try:
            yield from io.TextIOWrapper(io.BytesIO(self._content), "utf-8-sig", newline="")
        except UnicodeDecodeError as error:
            raise BadInput(f"{self.name} is not UTF-8 text; save it as CSV UTF-8") from error


def _separator(sample: list[str]) -> str:
    """The first separator that half of the lines hold, or else the last line: titles hold none."""
    bare = [re.sub(r'"[^"]*"', "x", line).strip(" \r\n") for line in sample]
    common = (each for each in SEPARATORS if 2 * sum(each in line for line in bare) > len(bare))
    in_last = (each for each in SEPARATORS if bare and each in bare[-1])
    return min((*common, *in_last), key=SEPARATORS.index, default=",")
