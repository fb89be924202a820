"""The cells of a CSV, TSV or xlsx file, and CSV that a spreadsheet opens as text and numbers."""

import csv
import io
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from ...solvers.delimited import Delimited, Row
from ...solvers.errors import BadInput

LARGEST_FILE = 256 * 2**20
MOST_ROWS, MOST_COLUMNS = 500_000, 500
MOST_LINES, LONGEST_LINE = 2**21, 2**20  # a spreadsheet may save 2²⁰ rows, most of them empty
SIGNED_NUMBER = re.compile(r"[+-]\d*[.,]?\d+([eE][+-]?\d+)?")
NUMERALS = re.compile(r"[\d.,eE+-]{1,60}")
FORMULA_STARTS = tuple("=+-@＝＋－＠")


class Sheet(NamedTuple):
    name: str  # of the tab in a workbook, or empty
    rows: list[Row]
    plain_number: Callable[[str], str]
    separator: str | None = None  # None in a workbook


def read_sheets(path: str | Path) -> list[Sheet]:
    try:
        with open(path, "rb") as file:
            content = file.read(LARGEST_FILE + 1)
    except (OSError, ValueError) as error:
        raise BadInput(f"cannot read {path}: {getattr(error, 'strerror', error)}") from error
    _refuse_above_limit(len(content), path)
    if Path(path).suffix.lower() in (".xls", ".ods", ".numbers"):
        raise BadInput(f"{path} is in a format that is not read; save it as xlsx or CSV UTF-8")
    if content.startswith(b"PK\x03\x04") or Path(path).suffix.lower() in (".xlsx", ".xlsm"):
        return _workbook(content, path)
    too_long = max(map(content.count, (b"\n", b"\r"))) > MOST_LINES
    if too_long or max(map(len, content.splitlines()), default=0) > LONGEST_LINE:
        limit = f"{MOST_LINES:,} lines, empty ones included, of {LONGEST_LINE >> 20} MiB each"
        raise BadInput(f"{path}: a table may have at most {limit}")
    text = Delimited(content, str(path))
    return [Sheet("", _limited(text.rows(), path), text.plain_number, text.separator)]


def _refuse_above_limit(size: int, path: str | Path) -> None:
    if size > LARGEST_FILE:
        raise BadInput(f"{path} is larger than the limit of {LARGEST_FILE >> 20} MiB for a table")


def _limited(rows: Iterable[Row], path: str | Path) -> list[Row]:
    kept: list[Row] = []
    for row in rows:
        if len(kept) > MOST_ROWS or any(row.cells[MOST_COLUMNS:]):
            limit = f"{MOST_ROWS:,} rows and {MOST_COLUMNS} columns"
            raise BadInput(f"{path}, line {row.line}: a table may have at most {limit}")
        kept.append(Row(row.line, row.cells[:MOST_COLUMNS]))
    return kept


def _workbook(content: bytes, path: str | Path) -> list[Sheet]:
    from openpyxl import load_workbook

    def tabs(**options: bool) -> list[Any]:
        book = load_workbook(io.BytesIO(content), read_only=True, keep_links=False, **options)
        return [tab for tab in book.worksheets if tab.sheet_state == "visible"]

    try:
        _refuse_above_limit(sum(p.file_size for p in ZipFile(io.BytesIO(content)).filelist), path)
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            sheets = [_sheet(tab, path) for tab in tabs()]
            if any(cell[:1] == "=" for each in sheets for row in each.rows for cell in row.cells):
                for sheet, tab in zip(sheets, tabs(data_only=True), strict=True):
                    _fill_in_results(sheet.rows, dict(_cells(tab, set())))
    except BadInput:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML readers raise
        raise BadInput(f"{path} is damaged, locked or not an xlsx workbook: {error}") from error
    return sheets


def _sheet(tab: Any, path: str | Path) -> Sheet:
    """A number that is stored as text is read as it would be in CSV."""
    texts: set[str] = set()
    rows = _limited(_cells(tab, texts), path)
    as_text = Delimited("\n".join(["sep=\t", *filter(NUMERALS.fullmatch, texts)]).encode(), "")
    return Sheet(tab.title, rows, lambda x: as_text.plain_number(x) if x in texts else x)


def _cells(tab: Any, texts: set[str]) -> Iterator[Row]:
    tab.reset_dimensions()  # some programs state them wrongly
    for line, values in enumerate(tab.iter_rows(values_only=True), start=1):
        texts.update(each.strip() for each in values if isinstance(each, str))
        cells = ["" if each is None else str(getattr(each, "text", each)) for each in values]
        if any(cells := [cell.strip() for cell in cells]):
            yield Row(line, cells)


def _fill_in_results(rows: list[Row], results: dict[int, list[str]]) -> None:
    """A formula with no saved result stays as it is, so that it is not taken for an empty cell."""
    for line, cells in rows:
        for k, result in enumerate(results.get(line, [])[: len(cells)]):
            cells[k] = result or cells[k]


def to_csv(lines: Iterable[Sequence[str]], separator: str) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows(map(_as_text, line) for line in lines)
    # Excel needs the byte-order mark to read UTF-8, and other programs are better off without.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def _as_text(cell: str) -> str:
    formula = cell.lstrip().startswith(FORMULA_STARTS) and not SIGNED_NUMBER.fullmatch(cell)
    return "'" + cell if formula else cell
