"""Counts and witnesses, worded alike in the terminal and in reports."""

from decimal import Context
from fractions import Fraction


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith('s') else 's'}"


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
