"""`--table`: the user's columns, with ours appended, on the terminal and as CSV."""

import argparse
import os
import re
from typing import Any

from ..solvers.errors import BadInput
from ..verify.parameters.decimals import limit_shown
from ..verify.parameters.sheets import to_csv
from ..verify.parameters.sweep import Sweep
from .output import Results, deliver
from .settings import show_ending, show_heading
from .terminal import table

LIMITS = ("max_step_size", "max_lipschitz", "max_rho")
PLANNED = ("step_size", "batch_size", "epoch_length", "growth")
WIDEST_CELL = 40


def deliver_sweep(sweep: Sweep, args: argparse.Namespace) -> Results:
    for source in filter(None, (args.table, args.data)):
        if any(os.path.exists(path) and os.path.samefile(path, source) for path in args.output):
            raise BadInput(f"-o would overwrite {source}; choose another name")
    results = sweep.to_dict()
    deliver(results, args, lambda: _show(results), {".csv": lambda: _csv(results, sweep.separator)})
    return results


def _ours(row: dict[str, Any]) -> dict[str, str]:
    if "error" in row:
        return {"verdict": row["verdict"], "error": row["error"]}
    cells = {"verdict": row["verdict"]}
    if "repairs" in row:
        cells |= {name: limit_shown(row[name]) for name in LIMITS if row.get(name)}
        cells["covered_by"] = " ".join(c["claim"] for c in row["certificates"] if c["covered"])
        cells |= {f"repair_{name}": row["repairs"][name] for name in PLANNED[1:3]}
    else:
        cells |= {f"planned_{name}": row[name] for name in PLANNED}
    cells |= {"steps_needed": row.get("n_steps"), "gradient_calls": row.get("gradient_calls")}
    cells["bound"] = row.get("bound")
    return {name: str(value) for name, value in cells.items() if value not in (None, "")}


def _appended(results: Results) -> tuple[list[str], list[list[str]]]:
    """Our columns that hold something."""
    rows = list(map(_ours, results["rows"]))
    order = ["verdict", *LIMITS, "covered_by", "repair_batch_size", "repair_epoch_length"]
    order += [f"planned_{name}" for name in PLANNED]
    order += ["steps_needed", "gradient_calls", "bound", "error"]
    used = set().union(*rows)
    names = [name for name in order if name in used]
    return names, [[row.get(name, "") for name in names] for row in rows]


def _show(results: Results) -> None:
    show_heading(results)
    names, appended = _appended(results)
    shown = [k for k, name in enumerate(names) if name not in ("covered_by", "error")]
    width = len(results["header"])
    rows = [
        [str(row["line"]), *map(_cut, row["cells"][:width]), *(ours[k] for k in shown)]
        for row, ours in zip(results["rows"], appended, strict=True)
    ]
    table(["line", *map(_cut, results["header"]), *(names[k] for k in shown)], rows)
    errors = [f"line {row['line']}: {row['error']}" for row in results["rows"] if "error" in row]
    show_ending(results | {"summary": [*errors, *results["summary"]]})


def _cut(cell: str) -> str:
    return cell if len(cell) <= WIDEST_CELL else cell[: WIDEST_CELL - 1] + "…"


def _csv(results: Results, separator: str | None) -> bytes:
    """A table that came with semicolons keeps them, and its decimal commas."""
    names, appended = _appended(results)
    theirs = [results["header"], *(row["cells"] for row in results["rows"])]
    width = max(map(len, theirs))
    read = (cells[k] for cells in theirs[1:] for k in results["columns"].values())
    if separator == ";" and any("," in cell for cell in read):
        appended = [[re.sub(r"^(\d+)\.(?=\d)", r"\1,", cell) for cell in row] for row in appended]
    taken = set(results["header"])
    for k in range(len(names)):
        while names[k] in taken:
            names[k] = "new_" + names[k]
    lines = zip(theirs, [names, *appended], strict=True)
    padded = ([*cells, *[""] * (width - len(cells)), *ours] for cells, ours in lines)
    return to_csv(padded, ";" if separator == ";" else ",")
