"""What a check of a user's code comes to."""

import inspect
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, Literal

import numpy as np

from ...solvers.errors import BadInput
from ..results import Results, envelope

Verdict = Literal["passed", "failed", "inconclusive"]


class Objection(Exception):
    """Ends a check. `fault` is a short name for the kind of trouble; the rest is the witness."""

    def __init__(self, verdict: Verdict, fault: str, reason: str, **witness: Any) -> None:
        super().__init__(reason)
        self.verdict, self.fault, self.reason, self.witness = verdict, fault, reason, witness


@dataclass(frozen=True, kw_only=True)
class Outcome:
    kind: ClassVar[str]

    name: str
    verdict: Verdict
    reason: str
    fault: str | None = None
    witness: dict[str, Any] | None = None
    checks: tuple[str, ...] = ()  # what was found to be in order, one sentence each
    notes: tuple[str, ...] = ()
    seed: int

    def to_dict(self) -> Results:
        return envelope(self.kind, self.seed, as_data(asdict(self)))

    def lines(self) -> Iterator[str]:
        yield f"{self.name} {self.verdict}: {self.reason}"
        witness = self.witness or {}
        width = max(map(len, witness), default=0)
        for key, value in witness.items():
            yield f"  {key.replace('_', ' '):{width}}  {shown(value)}"
        yield from (f"  ok: {check}" for check in self.checks)
        yield from (f"  note: {note}" for note in self.notes)

    def __str__(self) -> str:
        return "\n".join(self.lines())


def objected(objection: Objection) -> dict[str, Any]:
    """The fields of an Outcome that an objection decides."""
    witness = {key: value for key, value in objection.witness.items() if value is not None}
    return {
        "verdict": objection.verdict,
        "fault": objection.fault,
        "reason": objection.reason,
        "witness": as_data(witness) or None,
    }


def as_data(value: Any) -> Any:
    """Plain lists and numbers. JSON has no NaN or infinity, so those become "nan" and "inf"."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: as_data(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [as_data(each) for each in value]
    if isinstance(value, float):
        return value + 0.0 if math.isfinite(value) else str(value)  # adding 0 turns −0 into 0
    return value


def shown(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(shown, value))}]"
    if isinstance(value, dict):
        return ", ".join(f"{key}={shown(each)}" for key, each in value.items())
    return f"{value:.7g}" if isinstance(value, float) else str(value)


def name_of(code: Any) -> str:
    return str(getattr(code, "__name__", type(code).__name__))


def accepts(function: Any, count: int) -> bool:
    """Can it be called with this many arguments?"""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:
        pass  # some compiled functions have no signature
    return True


def require_function(function: Any, role: str, *arguments: str) -> None:
    if not accepts(function, len(arguments)):
        raise BadInput(
            f"{name_of(function)} cannot be called as {role}({', '.join(arguments)}); "
            "wrap your code in a function of that form"
        )
