"""A table of choices, checked or planned row by row."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from ...solvers.delimited import Row
from ...solvers.errors import BadInput, one_of
from ..results import Results, envelope
from . import words
from .check import Check, checked
from .choice import ANY_SETTING, SETTINGS, BadSetting, choose, read_setting, read_settings
from .from_data import with_data
from .headers import columns_of, header_position
from .planner import Plan, planned
from .region import region_curves
from .sheets import Sheet, read_sheets
from .theorems import theorems_for

STEPS = {"step_size", "rho"}
Job = Callable[[str, Mapping[str, Any]], Check | Plan]
JOBS: dict[str, Job] = {
    "check": lambda method, given: checked(choose(method, given)),
    "plan": planned,
}


class SweepRow(NamedTuple):
    line: int  # in the file, from 1
    cells: list[str]
    result: Check | Plan | None
    error: str | None = None

    @property
    def verdict(self) -> str:
        return words.VERDICTS[self.result.covered] if self.result else "bad row"

    def to_dict(self) -> dict[str, Any]:
        place = {"line": self.line, "cells": self.cells, "verdict": self.verdict}
        return place | (self.result.brief() if self.result else {"error": self.error})


@dataclass(frozen=True)
class Sweep:
    kind: str
    table: str
    header: list[str]
    columns: dict[str, int]  # the position of each setting that was read
    rows: tuple[SweepRow, ...]
    notes: tuple[str, ...]
    separator: str

    def to_dict(self) -> Results:
        results = [row.result for row in self.rows if row.result]
        choices = [each.choice for each in results]
        kinds = {(c.method, c.theta is None, c.mu is None): c for c in choices}.values()
        theorems = {by.name: by for choice in kinds for by in theorems_for(choice)}
        outcomes = {(each.choice.theta is None, each.covered): each for each in results}.values()
        caveats = [said for each in outcomes for said in words.caveats(each.choice, each.covered)]
        caveats += [words.RESHUFFLING] * any(each.sampling == "reshuffle" for each in choices)
        counts = Counter(row.verdict for row in self.rows)
        tally = ", ".join(f"{count:,} {verdict}" for verdict, count in counts.most_common())
        body = {
            "table": self.table,
            "headline": f"{Path(self.table).name}: {len(self.rows):,} rows",
            "header": self.header,
            "columns": self.columns,
            "rows": [row.to_dict() for row in self.rows],
            "counts": dict(counts),
            "summary": [tally.replace("bad row", "bad") + "."],
            "certificates": [{"claim": k} | words.statement(by) for k, by in theorems.items()],
            "assumptions": list(dict.fromkeys(s for c in kinds for s in words.assumptions(c))),
            "caveats": list(dict.fromkeys(caveats)),
            "notes": list(self.notes),
            "region": region_curves(choices) if choices and self.kind == "check" else None,
        }
        return envelope(self.kind, None, body)


def check_table(method: str | None, table: str | Path, **settings: Any) -> Sweep:
    """`check_parameters` for each row of a CSV, TSV or xlsx file; settings fill in what it lacks.

    `method` may be None if the table has a method column.
    """
    return _sweep("check", method, table, settings)


def plan_table(method: str | None, table: str | Path, **settings: Any) -> Sweep:
    """`plan` for each row, as `check_table` reads them."""
    return _sweep("plan", method, table, settings)


def _sweep(kind: str, method: str | None, table: str | Path, settings: Mapping[str, Any]) -> Sweep:
    sheet, (top, header), lines, notes = _located(table)
    where = f"{table}, line {top}"
    mixed = "method" in columns_of(header, ("method",), (), where)
    if method is None and not mixed:
        raise BadInput(f"name the method, or give {table} a column headed 'method'")
    method = None if method is None else one_of("method", method, SETTINGS)
    flags, about_data = with_data(
        settings, lambda rest: read_settings(None if mixed else method, rest)
    )
    usable = {"method", *(SETTINGS[method] if method and not mixed else ANY_SETTING)}
    if not (columns := columns_of(header, usable, flags, where)):
        raise BadInput(f"{where}: no column holds a setting of {method}")
    reader = _Reader(JOBS[kind], method, header, columns, flags, sheet.plain_number)
    if method and not mixed:
        reader.refuse_what_no_row_can_have(method)
    rows = tuple(map(reader.row, lines))
    notes = (*about_data, *notes, *_about_columns(kind, header, columns, flags, usable))
    return Sweep(kind, str(table), header, columns, rows, notes, sheet.separator)


def _located(table: str | Path) -> tuple[Sheet, Row, list[Row], tuple[str, ...]]:
    sheets = [(each, header_position(each.rows)) for each in read_sheets(table)]
    headed = [(sheet, at) for sheet, at in sheets if at is not None]
    if not headed:
        raise BadInput(f"{table} has no header that names a setting, such as batch_size or lr")
    if len(headed) > 1:
        tabs = " and ".join(repr(sheet.name) for sheet, _ in headed[:2])
        raise BadInput(f"{table}: the sheets {tabs} both hold settings; hide all but one")
    ((sheet, at),) = headed
    header = sheet.rows[at]
    if not (lines := [row for row in sheet.rows[at + 1 :] if row.cells != header.cells]):
        raise BadInput(f"{table} has no rows below its header")
    return sheet, header, lines, (f"the sheet {sheet.name!r} is read",) * (len(sheets) > 1)


def _about_columns(
    kind: str,
    header: list[str],
    columns: dict[str, int],
    flags: Mapping[str, Any],
    usable: set[str],
) -> list[str]:
    notes = []
    if unread := [repr(h) for k, h in enumerate(header) if h and k not in columns.values()]:
        notes.append(f"kept but not read: {', '.join(unread)}")
    if both := [repr(header[at]) for name, at in columns.items() if name in flags]:
        notes.append(f"a cell in {' or '.join(both)} overrides the value given for all rows")
    if STEPS <= columns.keys():
        notes.append("ρ is read only in rows with no step size")
    if kind == "check" and "batch_size" in usable - {*columns, *flags}:
        notes.append(words.DEFAULT_BATCH)
    return notes


class _Reader:
    def __init__(
        self,
        job: Job,
        method: str | None,
        header: list[str],
        columns: dict[str, int],
        flags: Mapping[str, Any],
        plain_number: Callable[[str], str],
    ) -> None:
        self.job, self.method, self.header, self.columns = job, method, header, columns
        self.flags, self.plain_number = flags, plain_number
        self._values: dict[tuple[str, str], Any] = {}

    def refuse_what_no_row_can_have(self, method: str) -> None:
        """A missing setting or a clash of flags is one error, not one for each row."""
        harmless = dict.fromkeys(self.columns.keys() - STEPS, 1) | {"mu": None, "theta": None}
        try:
            given = {k: v for k, v in {**self.flags, **harmless}.items() if v is not None}
            choose(method, given, () if self.job is JOBS["check"] else ("epoch_length",))
        except BadSetting as error:
            if error.fault.startswith("is needed") or error.name == "rho":
                raise

    def row(self, row: Row) -> SweepRow:
        cells = row.cells + [""] * (len(self.header) - len(row.cells))
        try:
            if len(cells) > len(self.header):
                raise BadInput(f"{len(cells)} cells, but the header has {len(self.header)}")
            return SweepRow(row.line, cells, self.job(*self._settings(cells)))
        except BadSetting as error:
            at = self.columns.get(error.name)
            name = error.name if at is None else self.header[at]
            return SweepRow(row.line, cells, None, f"{name} {error.fault}")
        except BadInput as error:
            return SweepRow(row.line, cells, None, str(error))

    def _settings(self, cells: list[str]) -> tuple[str, dict[str, Any]]:
        filled = {name: cells[at] for name, at in self.columns.items() if cells[at]}
        named = filled.pop("method", "").lower().removeprefix("prox").lstrip("-_ ")
        if not (method := one_of("method", named[:40], SETTINGS) if named else self.method):
            raise BadSetting("method", "is empty")
        usable = SETTINGS[method] - ({"rho"} if "step_size" in filled else set())
        given = {name: self._value(name, cell) for name, cell in filled.items() if name in usable}
        from_flags = usable - STEPS if STEPS & given.keys() else usable
        given = {name: value for name, value in self.flags.items() if name in from_flags} | given
        if self.job is JOBS["check"]:
            for name in ("batch_size", "step_size", "rho", "sampling"):
                needed = STEPS if name in STEPS else {name}
                if name in self.columns and name in usable and not needed & given.keys():
                    raise BadSetting(name, "is empty")
        return method, given

    def _value(self, name: str, cell: str) -> Any:
        if (name, cell) not in self._values:
            try:
                text = "-".join(cell.lower().replace("_", " ").split())[:40]
                text = text if name == "sampling" else self.plain_number(cell)
            except BadInput as error:
                raise BadSetting(name, f"is ambiguous: {error}") from error
            self._values[name, cell] = read_setting(name, text)
        return self._values[name, cell]
