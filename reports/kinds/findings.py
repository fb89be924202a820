"""One finding: the statement, the verdict and its evidence, and any witness worked through."""

from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from ...verify.phrases import counted, short, violation
from ..document import (
    Block,
    Code,
    Inline,
    Items,
    Panel,
    Panels,
    Paragraph,
    Section,
    Styled,
    facts,
    joined,
    lines,
)
from ..formulas import Formula
from ..words import Count, Real, badge, claim_link, number, prose, sentence
from .catalogue import Row, Stated, Statement, links

# The exponent is short, so that no stored number takes long to read.
Stored = Annotated[
    str, Meta(pattern=r"^[-+]?\d+(/\d*[1-9]\d*|(\.\d*)?([eE][-+]?\d{1,3})?)$", max_length=8000)
]
ENGINES = {
    "direct": "evaluated directly",
    "tree": "over every path of the sample tree",
    "moments": "by the exact moment recursion",
    "sampled": "by sampling, which can refute but never confirm",
}


class Value(Formula):
    value: Stored

    def equation(self) -> Inline:
        value = short(self.value)
        return Formula(f"{self.text} = {value}", rf"{self.latex} = \text{{{value}}}").math()


class Witness(Struct):
    lhs: Stored
    rhs: Stored
    exact: bool
    confirmation: str
    violates: Formula
    instance: list[str]
    values: list[Value]


class Step(Formula):
    name: str


class Proof(Struct):
    steps: list[Step]
    givens: list[str]


class Tally(Struct):
    cases: Count
    n: Count | None = None
    n_steps: Count | None = None


class Finding(Stated):
    verdict: Literal["proved", "held", "refuted", "inconclusive"]
    expected: bool
    reason: str
    cases: Count
    tightness: Real | None
    witness: Witness | None
    engines: dict[str, Tally]
    proof: Proof | None
    file: str | None = None  # that defines it, if it is not in the catalogue

    def tightness_text(self) -> str:
        if self.tightness is not None and self.tightness < 1e4:
            return f"{self.tightness:.4f}"
        return number(self.tightness, 3)


def section(
    finding: Finding, others: dict[str, Finding], again: Code | None, prefix: str
) -> Section:
    statement, correction = finding.statement, finding.statement.corrected_by
    errata = [name for name, each in others.items() if each.statement.corrected_by == finding.claim]
    panels: list[Block] = []
    if correction in others:
        panels = [_side_by_side(statement, others[correction], prefix)]
        opening = [_in_common(statement, others[correction].statement)]
    else:
        opening = [
            *statement.rows(),
            statement.glossary(),
            links("Corrected by", [correction], prefix),
        ]
    rows = facts(
        *opening,
        *(_worked(finding.witness) if finding.witness else []),
        ("Evidence", _evidence(finding)),
        *(_proof(finding.proof) if finding.proof else []),
        links("Errata", errata, prefix),
        statement.remarks(),
        ("Reproduce", [again] if again else []),
    )
    badges = [badge(finding.verdict), *[badge("unexpected")] * (not finding.expected)]
    return finding.section(prefix, [*panels, rows], *badges)


def _side_by_side(erratum: Statement, correction: Finding, prefix: str) -> Panels:
    """Each with only the hypotheses that the other lacks, so that the difference stands out."""

    def own(one: Statement, other: Statement) -> list[Block]:
        assumes = [each for each in one.assumes if each not in other.assumes]
        given = [each for each in one.given if each not in other.given]
        return [facts(*replace(one, assumes=assumes, given=given).rows())]

    verdict = badge(correction.verdict)
    title: Inline = ["Corrected: ", claim_link(correction.claim, prefix), " ", verdict]
    printed = Panel("As printed in our copy", "bad", own(erratum, correction.statement))
    return Panels([printed, Panel(title, verdict.tone, own(correction.statement, erratum))])


def _in_common(one: Statement, other: Statement) -> Row:
    shared = [prose(each) for each in one.assumes if each in other.assumes]
    if conditions := [each.math() for each in one.given if each in other.given]:
        shared.append(joined(",\u2002 ", conditions))
    return "Both assume", lines(shared, "bullet")


def _worked(witness: Witness) -> list[Row]:
    values = [each.equation() for each in witness.values]
    found = Styled("strong", violation(witness.lhs, witness.rhs))
    return [
        ("Witness", lines(witness.instance)),
        ("Values", [Paragraph(joined(",\u2002 ", values))] if values else []),
        ("Claimed", [Paragraph(witness.violates.math())]),
        ("Found", [Paragraph(found)]),
    ]


def _evidence(finding: Finding) -> list[Block]:
    verdict = sentence(finding.reason)
    if finding.tightness is not None:
        verdict += f" Tightness {finding.tightness_text()}."
    engines = "; ".join(_engine(*each) for each in finding.engines.items())
    return [Paragraph(verdict), *[Paragraph(f"Searched: {engines}.", small=True)] * bool(engines)]


def _engine(name: str, tally: Tally) -> str:
    sizes = [f"{k}\xa0=\xa0{v:,}" for k, v in (("n", tally.n), ("T", tally.n_steps)) if v]
    largest = f" (up to {', '.join(sizes)})" if sizes else ""
    return f"{counted(tally.cases, 'case')} {ENGINES.get(name, name)}{largest}"


def _proof(proof: Proof) -> list[Row]:
    steps: list[Inline] = [
        step.math() if step.name == step.text else [prose(step.name), ":\u2002", step.math()]
        for step in proof.steps
    ]
    givens = joined("\xa0· ", [prose(each) for each in proof.givens])
    return [
        ("Proof", [Items(steps, "number")] if steps else []),
        ("Taken as given", [Paragraph(givens, small=True)] if givens else []),
    ]
