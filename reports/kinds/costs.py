"""The corrected Table 1, and the calls that were counted in runs."""

from itertools import cycle

from msgspec import Struct

from ..document import Block, Chapter, Column, Figure, Figures, Inline, Link, Section, Table, notes
from ..formulas import Formula
from ..plots import BLUE, GREEN, INK, ORANGE, PINK, RED, SKY, Axis, Plot, Series
from ..words import METHODS, Positive, Saved, claim_anchor, number, prose

COLUMNS = (
    Column("method"),
    Column("setting"),
    Column("problem"),
    Column("gradient calls"),
    Column("prox calls"),
    Column("counted/order", right=True, minor=True),
    Column("source", minor=True),
)
COLOURS = {"gd": BLUE, "sgd": RED, "svrg": PINK, "saga": ORANGE}
FEWEST_SIZES = 2


class Run(Struct):
    n: Positive
    tol: Positive
    gradient_calls: Positive
    order: Positive


class Cost(Struct):
    method: str
    setting: str
    regime: str
    source: str
    claim: str
    gradient_calls: Formula
    prox_calls: Formula
    counted: list[Run]

    @property
    def name(self) -> str:
        return METHODS.get(self.method, self.method)


class Costs(Saved):
    rows: list[Cost]
    notes: list[str]


def chapter(saved: Costs, prefix: str) -> Chapter:
    regimes = dict.fromkeys(row.regime for row in saved.rows)
    drawn = (
        _figure(
            regime,
            [row for row in saved.rows if row.regime == regime],
            f"{prefix}gradient-calls-{i}",
        )
        for i, regime in enumerate(regimes, 1)
    )
    blocks: list[Block] = [Table(COLUMNS, list(map(_row, saved.rows)))]
    blocks += [*notes(list(map(prose, saved.notes))), Figures([each for each in drawn if each])]
    return Chapter("Costs", None, [Section(f"{prefix}costs", "Table 1, corrected", blocks)])


def _row(cost: Cost) -> list[Inline]:
    ratios = [run.gradient_calls / run.order for run in cost.counted]
    ends = (number(end(ratios, default=None), 3) for end in (min, max))
    counted = " to ".join(dict.fromkeys(ends))
    orders = (
        Formula(f"O({each.text})", rf"O\left({each.latex}\right)").math(large=True)
        for each in (cost.gradient_calls, cost.prox_calls)
    )
    source = Link(claim_anchor(cost.claim), cost.source)
    return [cost.name, prose(cost.setting), cost.regime, *orders, counted, source]


def _figure(regime: str, rows: list[Cost], name: str) -> Figure | None:
    # The loosest target is the one that every method was run to.
    target = max((run.tol for row in rows for run in row.counted), default=1)
    series, spare = [], cycle((GREEN, SKY))
    for row in rows:
        points = sorted((run.n, run.gradient_calls) for run in row.counted if run.tol == target)
        if len(points) >= FEWEST_SIZES:
            same = [other for other in rows if other.method == row.method]
            label = f"{row.name}, {row.source}" if len(same) > 1 else row.name
            colour = COLOURS.get(row.method, INK) if row is same[-1] else next(spare)
            x, y = zip(*points, strict=True)
            series.append(Series(label, x, y, colour=colour))
    if not series:
        return None
    plot = Plot(Axis("components n", log=True), Axis("gradient calls", log=True), tuple(series))
    caption = f"Counted in runs of the length that guarantees ε = {number(target)}."
    return Figure(name, plot, f"Gradient calls against n, {regime}", caption)
