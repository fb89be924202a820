"""Which row of a table is the header, and which setting each column holds."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from pathlib import Path

from ...solvers.delimited import Row
from ...solvers.errors import BadInput
from .sheets import MOST_COLUMNS, Sheet, read_sheets

SPELLINGS = {
    "method": "algorithm algo solver optimizer optimiser",
    "n_samples": "n samples numsamples numberofsamples samplecount datasetsize ntrain",
    "batch_size": "batch bs bsz minibatch minibatchsize",
    "epoch_length": "m1 epochlen innersteps inneriterations innerlooplength stepsperepoch",
    "step_size": "step lr learningrate steplength eta η",
    "rho": "ρ",
    "lipschitz": "l lipschitzconstant smoothness smoothnessconstant",
    "sampling": "samplingscheme samplingmethod",
    "index_sets": "",
    "growth": "growthfactor",
    "theta": "θ",
    "gap": "initialgap firstgap δ",
    "tol": "tolerance",
    "mu": "μ plconstant",
    "variance": "sigma2 σ2",
    "n_steps": "numsteps numberofsteps totalsteps",
}
SETTING_OF = {
    spelling: name
    for name, spellings in SPELLINGS.items()
    for spelling in (name.replace("_", ""), *spellings.split())
}
# None is a meaning that is of no use here, such as the number of passes.
AMBIGUOUS: dict[str, tuple[str | None, ...]] = {
    "m": ("batch_size", "epoch_length"),
    "b": ("batch_size", None),
    **dict.fromkeys(("epoch", "epochs", "nepochs", "numepochs"), ("epoch_length", None)),
    **dict.fromkeys(("epochsize", "steps", "iterations"), ("epoch_length", None)),
    "samplesize": ("batch_size", None),
    **dict.fromkeys(("alpha", "α", "gamma", "γ", "rate"), ("step_size", None)),
}
# These settings have defaults, so a column that was overlooked would change the verdict unseen.
HINTS = {
    "batch_size": "(?<!repair_)batch",  # repair_batch_size is our own column
    "sampling": "sampling|shuffl|replace",
    "index_sets": "index.?set",
}
EXPORT_PREFIX = re.compile(r"^\s*(config|h?params?)[./_]")  # as experiment trackers write it
ROWS_ABOVE_HEADER = 100
NUMBER = re.compile(r"[-+.,]?\d")


def meanings(heading: str) -> tuple[str | None, ...]:
    """One for a clear heading, several for an ambiguous one, and none for the user's own."""
    text = EXPORT_PREFIX.sub("", unicodedata.normalize("NFKC", heading[:200]).casefold())
    if (key := re.sub(r"[\s_\-.:#'\"]", "", text)) in SETTING_OF:
        return (SETTING_OF[key],)
    if not (parts := re.fullmatch(r"([^(\[]+)[(\[]([^(\[]*)[)\]]", key)):
        return AMBIGUOUS.get(key, ())
    # "Batch size (m)" is clear; in "lr (x 1000)" the brackets change what the numbers mean.
    outer, inner = meanings(parts[1]), meanings(parts[2])
    agreed = tuple(name for name in outer if name and name in inner)
    return agreed or (tuple(dict.fromkeys((*outer, None))) if outer else ())


def _hinted(heading: str) -> tuple[str | None, ...]:
    names = [name for name, hint in HINTS.items() if re.search(hint, heading, re.IGNORECASE)]
    return (*names, None) if names else ()


def _header_position(rows: Sequence[Row]) -> int | None:
    """The row near the top that names the most settings. A title may name one as well."""
    scores = [sum(map(bool, map(meanings, row.cells))) for row in rows[:ROWS_ABOVE_HEADER]]
    if not any(scores):
        return None
    at = scores.index(max(scores))
    while scores[at + 1 : at + 2] == [scores[at]] and not any(
        map(NUMBER.match, rows[at + 1].cells)
    ):
        at += 1
    return at


def columns_of(
    header: Sequence[str], usable: Collection[str], from_flags: Collection[str], where: str
) -> dict[str, int]:
    """The position of each usable setting. A heading that leaves one in doubt is refused."""
    columns: dict[str, int] = {}
    candidates = [meanings(heading) or _hinted(heading) for heading in header]
    for at, (name, *others) in ((k, each) for k, each in enumerate(candidates) if each):
        if name and not others and name in usable and columns.setdefault(name, at) != at:
            both = f"{header[columns[name]]!r} and {header[at]!r}"
            raise BadInput(f"{where}: {both} both mean {name}; rename or remove one")
    for heading, names in zip(header, candidates, strict=True):
        settled = {*columns, *(from_flags if None in names else ())}
        settled |= {"step_size"} if "rho" in settled else set()
        if len(names) > 1 and any(name in usable and name not in settled for name in names):
            options = " or ".join(name or "something else" for name in names)
            raise BadInput(
                f"{where}: the column {heading[:60]!r} could mean {options}; rename it to say which"
            )
    return columns


def located(table: str | Path) -> tuple[Sheet, Row, list[Row], list[str]]:
    """The sheet with the settings, its header, the rows below that, and notes on all three."""
    sheets = [(each, _header_position(each.rows)) for each in read_sheets(table)]
    headed = [(sheet, at) for sheet, at in sheets if at is not None]
    if not headed:
        raise BadInput(f"{table} has no header that names a setting, such as batch_size or lr")
    if len(headed) > 1:
        tabs = " and ".join(repr(sheet.name) for sheet, _ in headed[:2])
        raise BadInput(f"{table}: the sheets {tabs} both hold settings; hide all but one")
    ((sheet, at),) = headed
    # Text rows wider than their header were split in the wrong place; a workbook's never are.
    widest = len(sheet.rows[at].cells) if sheet.separator else MOST_COLUMNS
    header, *below = map(_trimmed, sheet.rows[at:])
    if not (rows := [row for row in below if row.cells != header.cells]):
        raise BadInput(f"{table} has no rows below its header")
    header.cells.extend(
        [""] * (min(max(len(row.cells) for row in rows), widest) - len(header.cells))
    )
    notes = [f"the sheet {sheet.name!r} is read"] * (len(sheets) > 1)
    return sheet, header, rows, notes + [f"the header is on line {header.line}"] * (at > 0)


def _trimmed(row: Row) -> Row:
    while not row.cells[-1]:
        row.cells.pop()
    return row
