"""The errors that a user can cause, and the checks that raise them."""

import math
from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral, Real
from typing import Any

MOST_LISTED = 12


class BadInput(ValueError):
    """An argument or a file that cannot be used. The message names the cause."""


class BlowUp(ArithmeticError):
    """A run whose iterates left every reasonable scale."""


def whole(name: str, value: Any, least: int = 1) -> int:
    """`value` as an int, if it is a whole number of at least `least`."""
    integral = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if isinstance(value, bool) or not integral or value < least:
        raise BadInput(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def positive(name: str, value: Any, *, or_zero: bool = False) -> Any:
    """`value`, if it is a finite positive number."""
    real: Any = value if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (0 < real < math.inf or (or_zero and real == 0)):
        sign = "non-negative" if or_zero else "positive"
        raise BadInput(f"{name} must be a finite {sign} number, not {value!r}")
    return value


def one_of(name: str, value: Any, choices: Iterable[str]) -> str:
    """`value`, if it is among `choices`; otherwise the error offers the nearest one."""
    known = list(choices)
    if isinstance(value, str) and value in known:
        return value
    nearest = get_close_matches(str(value).lower(), known, n=1, cutoff=0.5)
    listed = ", ".join(known[:MOST_LISTED]) + (", …" if len(known) > MOST_LISTED else "")
    advice = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {listed}"
    raise BadInput(f"unknown {name} {value!r}; {advice}")
