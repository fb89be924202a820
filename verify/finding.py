"""What a search found. The verdict belongs here, never to the claim."""

from dataclasses import asdict, dataclass, field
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
