"""The results of `check` and `plan`."""

from msgspec import Struct

from ..document import (
    Answer,
    Block,
    Chapter,
    Column,
    Display,
    Inline,
    Paragraph,
    Section,
    Styled,
    Table,
    facts,
    lines,
)
from ..formulas import Formula
from ..words import Real, Saved, badge, claim_link, largest, prose, sentence
from . import region


class Condition(Formula):
    holds: bool | None
    reads: str


class Certificate(Struct):
    claim: str
    source: str
    verdict: str
    max_step_size: Real | None
    max_rho: Real | None
    conditions: list[Condition]
    where: list[Formula]
    guarantee: Formula
    buys: list[str]


class Check(Saved):
    headline: str
    verdict: str
    covered: bool | None
    summary: list[str]
    certificates: list[Certificate]
    assumptions: list[str]
    caveats: list[str]
    notes: list[str]
    region: region.Region | None


def chapter(saved: Check, prefix: str) -> Chapter:
    point = saved.region and saved.region.point
    marks = [region.Mark(point, saved.covered)] if point else []
    blocks: list[Block] = [
        Paragraph(Styled("strong", saved.headline)),
        _overview(saved.certificates),
        *region.figure(saved.region, marks, "your choice", f"{prefix}region"),
        facts(
            ("Assumes", lines(list(map(prose, saved.assumptions)), "bullet")),
            ("Notes", lines([sentence(each) for each in saved.notes + saved.caveats], "bullet")),
        ),
    ]
    theorems = [_theorem(each, f"{prefix}theorem-{i}") for i, each in enumerate(saved.certificates)]
    section = Section(f"{prefix}check", "Is this choice covered?", blocks, theorems)
    answer = Answer(" ".join(saved.summary), badge(saved.verdict).tone)
    return Chapter("Check of parameters", answer, [section])


def _overview(certificates: list[Certificate]) -> Table:
    columns = [Column("claim"), Column("source", wide=True, minor=True), Column("verdict")]
    columns += [Column("largest step", right=True), Column("largest ρ", right=True, minor=True)]
    rows: list[list[Inline]] = [
        [
            claim_link(c.claim),
            c.source,
            badge(c.verdict),
            largest(c.max_step_size),
            largest(c.max_rho),
        ]
        for c in certificates
    ]
    return Table(columns, rows)


def _theorem(certificate: Certificate, anchor: str) -> Section:
    words = {True: "holds", False: "fails", None: "open"}
    rows: list[list[Inline]] = [
        [each.math(large=True), each.reads, badge(words[each.holds])]
        for each in certificate.conditions
    ]
    table = Table([Column("condition", wide=True), Column("here"), Column("")], rows)
    where = [each.math() for each in certificate.where]
    body = facts(
        ("If", [table] if rows else []),
        ("Then", [Display([certificate.guarantee.math()])]),
        ("Where", [Display(where)] if where else []),
        ("Here", lines(list(map(prose, certificate.buys)), "bullet")),
    )
    verdict = badge(certificate.verdict)
    return Section(
        anchor,
        f"What {certificate.claim} says",
        [body],
        (),
        certificate.claim,
        [verdict],
        certificate.source,
    )
