"""Checks of a user's prox, solver or estimator."""

from typing import Any, Literal

from ..document import (
    Answer,
    Chapter,
    Column,
    Display,
    Paragraph,
    Section,
    Styled,
    Table,
    facts,
    lines,
)
from ..formulas import Formula
from ..plots import cut
from ..words import Count, Real, Saved, badge, number, prose, sentence
from .catalogue import refuse_repeats
from .findings import Finding
from .findings import section as section_of

LONGEST_VALUE = 2000


class Outcome(Saved):
    name: str
    verdict: Literal["passed", "failed", "inconclusive"]
    reason: str
    witness: dict[str, Any] | None
    checks: list[str]
    notes: list[str]


class EstimatorCheck(Saved):
    name: str
    bound: Formula
    constant: Real | None
    n_steps: Count
    findings: list[Finding]
    summary: list[str]


def chapter(saved: Outcome, prefix: str) -> Chapter:
    verdict = badge(saved.verdict)
    witness = [
        [key.replace("_", " "), cut(_shown(each), LONGEST_VALUE)]
        for key, each in (saved.witness or {}).items()
    ]
    columns = Column("quantity"), Column("value", wide=True)
    body = facts(
        ("Verdict", [Paragraph([verdict, " ", sentence(saved.reason)])]),
        ("Witness", [Table(columns, witness)] if witness else []),
        ("In order", lines(list(map(sentence, saved.checks)), "bullet")),
        ("Notes", lines(list(map(sentence, saved.notes)), "bullet")),
    )
    what = saved.kind.removeprefix("check-")
    answer = Answer(
        [Styled("strong", f"{saved.name} {saved.verdict}"), f": {saved.reason}"], verdict.tone
    )
    section = Section(f"{prefix}{saved.kind}", f"The {what} “{saved.name}”", [body])
    return Chapter(f"Check of a {what}", answer, [section])


def _shown(value: Any) -> str:
    """A part of a witness, which may be any JSON."""
    if isinstance(value, dict):
        return ", ".join(f"{key}\xa0=\xa0{_shown(each)}" for key, each in value.items())
    if isinstance(value, list):
        return f"({', '.join(map(_shown, value))})"
    return f"{value:.7g}".replace("-", "−") if isinstance(value, float) else str(value)


def estimator_chapter(saved: EstimatorCheck, prefix: str) -> Chapter:
    refuse_repeats(saved.findings)
    verdicts = {finding.verdict for finding in saved.findings}
    failed = "refuted" in verdicts or saved.constant is None
    tone = badge(
        "failed" if failed else "inconclusive" if "inconclusive" in verdicts else "held"
    ).tone
    best = (
        f"No c below {number(saved.constant)} can be right. This is a lower bound, found by search."
    )
    body = facts(
        ("Bound", [Display([saved.bound.math()])]),
        ("Constant", [Paragraph("No constant c works." if saved.constant is None else best)]),
        ("Searched", [Paragraph(f"Every draw, in trees of up to {saved.n_steps} steps.")]),
    )
    entries = [section_of(finding, {}, None, prefix) for finding in saved.findings]
    section = Section(f"{prefix}estimator", f"The estimator “{saved.name}”", [body], entries)
    return Chapter(
        "Check of an estimator", Answer(prose("; ".join(saved.summary) + "."), tone), [section]
    )
