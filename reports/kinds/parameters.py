"""The results of `check` and `plan`, for one choice."""

from collections.abc import Sequence

from msgspec import Struct

from ..document import (
    NOTHING,
    Answer,
    Block,
    Chapter,
    Column,
    Display,
    Facts,
    Inline,
    Paragraph,
    Section,
    Styled,
    Table,
    facts,
    filled,
    lines,
)
from ..formulas import Formula
from ..words import Count, Real, Saved, badge, claim_link, largest, number, prose, sentence
from . import region
from .region import Region

CONDITIONS = {True: "holds", False: "fails", None: "open"}
PLAN_ROWS = ["by", "step size", "batch size", "epoch length", "growth", "steps (prox calls)"]
PLAN_ROWS += ["stages", "gradient calls", "times this plan"]


class Condition(Formula):
    holds: bool | None
    reads: str


class Theorem(Struct):
    claim: str
    source: str
    conditions: Sequence[Formula]
    where: list[Formula]
    guarantee: Formula

    def section(
        self, anchor: str, conditions: Block, buys: Sequence[str] = (), verdict: str = ""
    ) -> Section:
        body = facts(
            ("If", [conditions] if self.conditions else []),
            ("Then", [Display([self.guarantee.math()])]),
            ("Where", [Display([each.math() for each in self.where])] if self.where else []),
            ("Here", lines(list(map(prose, buys)), "bullet")),
        )
        badges = [badge(verdict)] if verdict else []
        title = f"What {self.claim} says"
        return Section(anchor, title, [body], name=self.claim, badges=badges, source=self.source)


class Certificate(Theorem):
    conditions: Sequence[Condition]
    verdict: str
    max_step_size: Real | None
    max_rho: Real | None
    buys: list[str]


class Explained(Saved):
    headline: str
    summary: list[str]
    assumptions: list[str]
    caveats: list[str]
    notes: list[str]
    region: Region | None

    def small_print(self) -> Facts:
        return facts(
            ("Assumes", lines(list(map(prose, self.assumptions)), "bullet")),
            ("Notes", lines(list(map(sentence, self.notes + self.caveats)), "bullet")),
        )


class Check(Explained):
    verdict: str
    covered: bool | None
    certificates: list[Certificate]


class Option(Struct):
    name: str
    claim: str | None
    step_size: Real | None
    batch_size: Count | None
    epoch_length: Count | None
    growth: Real | None
    n_steps: Count | None
    n_stages: Count | None
    gradient_calls: Count | None
    ratio: Real | None


class Plan(Check):
    claim: str | None
    step_size: Real | None
    batch_size: Count | None
    epoch_length: Count | None
    growth: Real | None
    n_steps: Count | None
    n_stages: Count | None
    gradient_calls: Count | None
    alternatives: list[Option]


def check_chapter(saved: Check, prefix: str) -> Chapter:
    columns = [Column("claim"), Column("source", wide=True, minor=True), Column("verdict")]
    columns += [Column("largest step", right=True), Column("largest ρ", right=True)]
    rows: list[list[Inline]] = [
        [
            claim_link(c.claim),
            c.source,
            badge(c.verdict),
            largest(c.max_step_size),
            largest(c.max_rho),
        ]
        for c in saved.certificates
    ]
    section = _section(
        saved, "Is this choice covered?", [filled(columns, rows)], "your choice", prefix
    )
    return Chapter("Check of parameters", _answer(saved), [section])


def plan_chapter(saved: Plan, prefix: str) -> Chapter:
    options = {"this plan": _cells(saved, 1)} if saved.covered else {}
    options |= {each.name: _cells(each, each.ratio) for each in saved.alternatives}
    every_row = zip(PLAN_ROWS, *options.values(), strict=True)
    rows = [row for row in every_row if any(cell != NOTHING for cell in row[1:])]
    columns = [Column("", wide=True), *(Column(name, right=True) for name in options)]
    tables = [Table(columns, rows)] if rows else []
    section = _section(saved, "The cheapest covered choice", tables, "this plan", prefix)
    return Chapter("Plan", _answer(saved), [section])


def _cells(option: Plan | Option, ratio: float | None) -> list[Inline]:
    # The plan's own step is given in full: a shorter one may need more steps.
    step = number(option.step_size, 15) if isinstance(option, Plan) else largest(option.step_size)
    counts = (option.batch_size, option.epoch_length, option.growth, option.n_steps)
    return [
        claim_link(option.claim) if option.claim else NOTHING,
        step,
        *(number(each, 15) for each in (*counts, option.n_stages, option.gradient_calls)),
        number(ratio, 3),
    ]


def _answer(saved: Check) -> Answer:
    return Answer(" ".join(saved.summary), badge(saved.verdict).tone)


def _section(saved: Check, title: str, tables: Sequence[Table], whose: str, prefix: str) -> Section:
    point = saved.region.point if saved.region else None
    marks = [region.Mark(point.batch_size, point.value, saved.covered)] if point else []
    picture = region.by_batch_size(saved.region, marks, whose, f"{prefix}region")
    blocks: list[Block] = [Paragraph(Styled("strong", saved.headline)), *tables, *picture]
    theorems = [
        each.section(f"{prefix}theorem-{i}", _weighed(each.conditions), each.buys, each.verdict)
        for i, each in enumerate(saved.certificates, 1)
    ]
    return Section(f"{prefix}{saved.kind}", title, [*blocks, saved.small_print()], theorems)


def _weighed(conditions: Sequence[Condition]) -> Table:
    rows: list[list[Inline]] = [
        [each.math(large=True), each.reads, badge(CONDITIONS[each.holds])] for each in conditions
    ]
    return Table([Column("condition", wide=True), Column("here"), Column("")], rows)
