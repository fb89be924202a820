"""The results of `check --table` and `plan --table`."""

from collections.abc import Sequence

from msgspec import Struct

from ..document import (
    Answer,
    Block,
    Chapter,
    Column,
    Display,
    Figures,
    Inline,
    Paragraph,
    Section,
    Styled,
    filled,
    lines,
)
from ..plots import cut
from ..words import METHODS, Count, Real, badge, largest, number
from . import region
from .parameters import Explained, Theorem

MOST_ROWS, MOST_UNREAD_COLUMNS, WIDEST_CELL = 1000, 1, 24
WORST_FIRST = ("not covered", "bad row", "inconclusive", "covered")


class Limit(Struct):
    claim: str
    max_step_size: Real | None


class Repairs(Struct):
    batch_size: Count | None = None
    epoch_length: Count | None = None


class Row(Struct):
    """A bad row has `error`. Which numbers the others have depends on the settings."""

    line: Count
    cells: list[str]
    verdict: str
    error: str | None = None
    method: str = ""
    covered: bool | None = None
    step_size: Real | None = None
    rho: Real | None = None
    batch_size: Count | None = None
    epoch_length: Count | None = None
    growth: Real | None = None
    max_step_size: Real | None = None
    max_lipschitz: Real | None = None
    max_rho: Real | None = None
    n_steps: Count | None = None
    gradient_calls: Count | None = None
    bound: Real | None = None
    certificates: Sequence[Limit] = ()
    repairs: Repairs | None = None


class Sweep(Explained):
    header: list[str]
    columns: dict[str, Count]
    rows: list[Row]
    certificates: list[Theorem]


def chapter(saved: Sweep, prefix: str) -> Chapter:
    rows = saved.rows[:MOST_ROWS]
    read = set(saved.columns.values())
    unread = [k for k in range(len(saved.header)) if k not in read]
    kept = [k for k in range(len(saved.header)) if k not in unread[MOST_UNREAD_COLUMNS:]]
    ours = [(_checked if saved.kind == "check" else _planned)(row) for row in rows]
    columns = [
        Column("line", right=True),
        Column("verdict"),
        *(Column(cut(saved.header[k], WIDEST_CELL)) for k in kept),
    ]
    columns += [Column(name, right=True) for each in ours[:1] for name in each]
    cells: list[list[Inline]] = [
        [
            str(row.line),
            badge(row.verdict),
            *(cut(row.cells[k], WIDEST_CELL) for k in kept),
            *added.values(),
        ]
        for row, added in zip(rows, ours, strict=True)
    ]
    left_out = [f"rows after the first {MOST_ROWS:,}"] * (len(saved.rows) > MOST_ROWS)
    left_out += ["further columns that were not read"] * (len(kept) < len(saved.header))
    note = f"Left out here, but kept in the CSV and the JSON: {' and '.join(left_out)}."
    blocks: list[Block] = [
        Paragraph(Styled("strong", saved.headline)),
        *(_pictures(saved, rows, prefix) if saved.kind == "check" else []),
        filled(columns, cells),
        *[Paragraph(note, small=True)] * bool(left_out),
        *lines([f"Line {row.line}: {row.error}" for row in rows if row.error], "bullet"),
        saved.small_print(),
    ]
    theorems = [
        each.section(f"{prefix}theorem-{i}", Display([c.math() for c in each.conditions]))
        for i, each in enumerate(saved.certificates, 1)
    ]
    verdicts = {row.verdict for row in saved.rows}
    worst = next((verdict for verdict in WORST_FIRST if verdict in verdicts), "")
    question = "Which rows are covered?" if saved.kind == "check" else "A plan for each row"
    section = Section(f"{prefix}{saved.kind}", question, blocks, theorems)
    title = "Check of a table" if saved.kind == "check" else "Plans for a table"
    return Chapter(title, Answer(" ".join(saved.summary), badge(worst).tone), [section])


def _checked(row: Row) -> dict[str, str]:
    repairs = row.repairs or Repairs()
    return {
        "largest step": largest(row.max_step_size),
        "largest L": largest(row.max_lipschitz),
        "largest ρ": largest(row.max_rho),
        "repair: batch": number(repairs.batch_size),
        "repair: epoch": number(repairs.epoch_length),
        **_costs(row),
    }


def _planned(row: Row) -> dict[str, str]:
    chosen = {
        "step": row.step_size,
        "batch": row.batch_size,
        "epoch": row.epoch_length,
        "growth": row.growth,
    }
    return {name: number(value, 15) for name, value in chosen.items()} | _costs(row)


def _costs(row: Row) -> dict[str, str]:
    costs = {"steps": row.n_steps, "gradient calls": row.gradient_calls, "bound": row.bound}
    return {name: number(value, 15) for name, value in costs.items()}


def _pictures(saved: Sweep, rows: list[Row], prefix: str) -> list[Block]:
    if saved.region:
        heights = ((row, getattr(row, saved.region.quantity)) for row in rows)
        marks = [region.Mark(row.batch_size or 1, y, row.covered) for row, y in heights if y]
        return region.by_batch_size(saved.region, marks, "rows", f"{prefix}region")
    figures = []
    for method, name in METHODS.items():
        own = [row for row in rows if row.method == method]
        edges: dict[str, region.Edge] = {}
        for row in own:
            for limit in row.certificates:
                edges.setdefault(limit.claim, []).append((row.line, limit.max_step_size))
        marks = [region.Mark(row.line, row.step_size, row.covered) for row in own if row.step_size]
        figures += region.by_line(edges, marks, name, f"{prefix}region-{method}")
    return [Figures(figures)] if figures else []
