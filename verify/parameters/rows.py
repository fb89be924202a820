"""One row of a table, from its cells to its result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...solvers.delimited import Row
from ...solvers.errors import BadInput, one_of
from .check import Check, checked
from .choice import DEFAULTS, SETTINGS, BadSetting, choose, read_setting
from .planner import Plan, planned
from .words import VERDICTS

STEPS = {"step_size", "rho"}


class SweepRow(NamedTuple):
    line: int  # in the file, from 1
    cells: list[str]
    result: Check | Plan | None
    error: str | None = None

    @property
    def verdict(self) -> str:
        return VERDICTS[self.result.covered] if self.result else "bad row"

    def to_dict(self) -> dict[str, Any]:
        facts = self.result.brief() if self.result else {"covered": None, "error": self.error}
        return {"line": self.line, "cells": self.cells, "verdict": self.verdict} | facts


@dataclass
class RowReader:
    kind: str  # check or plan
    method: str | None
    header: list[str]
    columns: dict[str, int]
    flags: Mapping[str, Any]
    plain_number: Callable[[str], str]
    faults_of_flags: list[tuple[str, str]] = field(default_factory=list)
    _values: dict[tuple[str, str], Any] = field(default_factory=dict)

    def row(self, row: Row) -> SweepRow:
        cells = row.cells + [""] * (len(self.header) - len(row.cells))
        try:
            method, given = self._settings(cells)
            if self.kind == "plan":
                return SweepRow(row.line, cells, planned(method, given))
            self._refuse_gaps(method, given)
            return SweepRow(row.line, cells, checked(choose(method, given)))
        except BadSetting as error:
            if (at := self.columns.get(error.name)) is None:
                self.faults_of_flags.append((error.name, error.fault))
            name = error.name if at is None else self.header[at]
            return SweepRow(row.line, cells, None, f"{name} {error.fault}")
        except BadInput as error:
            return SweepRow(row.line, cells, None, str(error))

    def _settings(self, cells: list[str]) -> tuple[str, dict[str, Any]]:
        if len(cells) > len(self.header):
            excess = f"{len(cells)} cells under {len(self.header)} headings"
            raise BadInput(f"{excess}; a cell that holds the separator needs quotes")
        filled = {name: cells[at] for name, at in self.columns.items() if cells[at]}
        named = filled.pop("method", "").lower().removeprefix("prox").lstrip("-_ ")
        if not (method := one_of("method", named[:40], SETTINGS) if named else self.method):
            raise BadSetting("method", "is empty")
        usable = SETTINGS[method] - {"rho"} if "step_size" in filled else SETTINGS[method]
        given = {name: self._value(name, cell) for name, cell in filled.items() if name in usable}
        from_flags = usable - STEPS if STEPS & given.keys() else usable
        return method, {k: value for k, value in self.flags.items() if k in from_flags} | given

    def _refuse_gaps(self, method: str, given: Mapping[str, Any]) -> None:
        """An empty cell may take the value of a flag, but never a default."""
        for name in self.columns:
            missing = STEPS.isdisjoint(given) if name in STEPS else name in DEFAULTS
            if missing and name not in given and name in SETTINGS[method]:
                raise BadSetting(name, "is empty")

    def _value(self, name: str, cell: str) -> Any:
        if (name, cell) not in self._values:
            self._values[name, cell] = read_setting(name, self._text(name, cell))
        return self._values[name, cell]

    def _text(self, name: str, cell: str) -> str:
        if name == "sampling":
            return "-".join(cell.lower().replace("_", " ").split())
        try:
            return self.plain_number(cell)
        except BadInput as error:
            raise BadSetting(name, f"is ambiguous: {error}") from error
