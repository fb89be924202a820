"""A table of choices, checked or planned row by row."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...solvers.data import as_path
from ...solvers.errors import BadInput, one_of
from ..phrases import counted
from ..results import Results, envelope
from . import words
from .choice import ANY_SETTING, SETTINGS, BadSetting
from .from_data import with_data
from .headers import columns_of, located
from .region import region_curves
from .rows import STEPS, RowReader, SweepRow
from .theorems import theorems_for


@dataclass(frozen=True)
class Sweep:
    kind: str
    table: str
    header: list[str]
    columns: dict[str, int]  # the position of each setting that was read
    rows: tuple[SweepRow, ...]
    notes: tuple[str, ...]
    separator: str | None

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
            "headline": f"{Path(self.table).name}: {counted(len(self.rows), 'row')}",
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
    sheet, (top, header), lines, notes = located(as_path("table", table))
    where = f"{table}, line {top}"
    mixed = "method" in columns_of(header, ("method",), (), where)
    if method is None and not mixed:
        raise BadInput(f"name the method, or give {table} a column headed 'method'")
    method = None if method is None else one_of("method", method, SETTINGS)
    flags, about_data = with_data(None if mixed else method, settings)
    usable = {"method", *(SETTINGS[method] if method and not mixed else ANY_SETTING)}
    if not (columns := columns_of(header, usable, flags, where)):
        raise BadInput(f"{where}: no column holds a setting of {method}")
    reader = RowReader(kind, method, header, columns, flags, sheet.plain_number)
    rows = tuple(map(reader.row, lines))
    if len(reader.faults_of_flags) == len(rows):
        raise BadSetting(*reader.faults_of_flags[0])
    notes = [*about_data, *notes, *_about_columns(kind, header, columns, flags, usable)]
    return Sweep(kind, str(table), header, columns, rows, tuple(notes), sheet.separator)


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
