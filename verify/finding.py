"""What a search found. The verdict belongs here, never to the claim."""

from dataclasses import asdict, dataclass, field
from decimal import Context
from fractions import Fraction
from typing import Any, Literal

Verdict = Literal["proved", "held", "refuted", "inconclusive"]


@dataclass(frozen=True)
class Witness:
    """A case on which lhs ≤ rhs fails. Numbers are text that fractions.Fraction reads."""

    lhs: str
    rhs: str
    exact: bool
    confirmation: str  # in words: how the violation was confirmed
    violates: dict[str, str]  # the relation, as text and LaTeX
    settings: dict[str, Any]
    numbers: dict[str, Any]
    instance: list[str]  # the case in words, for checking by hand
    values: list[dict[str, str]]  # each symbol's text, LaTeX and value


@dataclass(frozen=True)
class Finding:
    claim: str
    source: str
    file: str | None  # of a user's claim
    statement: dict[str, Any]
    verdict: Verdict
    expected: bool
    reason: str
    cases: int = 0  # those that met the hypotheses and were evaluated without sampling
    tightness: float | None = None
    witness: Witness | None = None
    engines: dict[str, dict[str, int]] = field(default_factory=dict)  # cases and largest sizes
    proof: dict[str, Any] | None = None  # the steps checked, and the facts taken as given

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def short(stored: str, longest: int = 9) -> str:
    """A witness's number, for reading: as a fraction if that is brief, else to seven digits."""
    exact = Fraction(stored)
    if len(str(exact)) <= longest:
        return str(exact).replace("-", "−")
    rounded = Context(7).divide(exact.numerator, exact.denominator).normalize()
    return f"{rounded:{'f' if -4 <= rounded.adjusted() < 9 else 'e'}}".replace("-", "−")


def violation(stored_lhs: str, stored_rhs: str) -> str:
    """A witness's two sides, with enough digits to tell them apart."""
    lhs, rhs = short(stored_lhs), short(stored_rhs)
    if lhs == rhs:
        lhs, rhs = stored_lhs, stored_rhs
    elif "." in lhs and "/" in rhs:
        rhs += f" ≈ {short(stored_rhs, longest=0)}"
    return f"{lhs} {'=' if lhs == rhs else '>'} {rhs}"
