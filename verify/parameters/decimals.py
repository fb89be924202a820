"""Numbers as users write them: a decimal means itself, and a limit is rounded to the safe side."""

import math
import re
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

DIGITS_SAVED, DIGITS_SHOWN = 12, 6
LONGEST_NUMBER = 60
DECIMAL = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,3})?")


def fraction(value: Any) -> Fraction | None:
    """0.1, "1e-1" and "1/10" are all a tenth. None for what is not a finite number."""
    if type(value) is not str:
        if isinstance(value, bool) or not isinstance(value, Real | Decimal | str):
            return None
        if isinstance(value, Rational):
            return Fraction(int(value.numerator), int(value.denominator))
    text = str(value).strip().replace("−", "-").replace("_", "")
    if len(text) > LONGEST_NUMBER:
        return None
    if DECIMAL.fullmatch(text):
        return Fraction(*Decimal(text).as_integer_ratio())
    parts = [fraction(part) for part in text.split("/")] if text.count("/") == 1 else [None, None]
    return parts[0] / parts[1] if parts[0] is not None and parts[1] else None


def down(value: float | Fraction, digits: int = DIGITS_SHOWN) -> float:
    return _rounded(value, digits, ROUND_FLOOR)


def up(value: float | Fraction, digits: int = DIGITS_SHOWN) -> float:
    return _rounded(value, digits, ROUND_CEILING)


def at_most(value: Fraction) -> float:
    """The closest float that, read as the decimal it prints as, does not exceed `value`."""
    nearest = float(value)
    return nearest if Fraction(repr(nearest)) <= value else math.nextafter(nearest, 0)


def _rounded(value: float | Fraction, digits: int, direction: str) -> float:
    context = Context(digits, direction)
    if isinstance(value, float):
        return float(context.create_decimal(repr(value)))
    return float(context.divide(value.numerator, value.denominator))


def shown(value: float | Fraction) -> str:
    """A count in full, or the leading digits of any other number."""
    whole = isinstance(value, int) and value < 10**18
    return f"{value:,}" if whole else f"{float(value):.15g}"


def limit_shown(value: float | None) -> str:
    return "none" if value is None else f"{down(value):g}"
