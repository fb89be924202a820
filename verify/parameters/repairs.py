"""The nearest covered value of one setting, with the others unchanged."""

from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction

from .choice import Choice
from .theorems import Theorem


def nearest(theorem: Theorem, choice: Choice, rho: Fraction, name: str, end: int) -> int | None:
    """The first count that covers ρ, on the way from an uncovered choice's own to `end`."""
    start = getattr(choice, name)
    if start is None:
        return None
    way = range(start, end + 1) if end >= start else range(start, end - 1, -1)
    found = _first(lambda k: theorem.allows(choice._replace(**{name: way[k]}), rho), len(way))
    return None if found is None else way[found]


def _first(holds: Callable[[int], bool], count: int) -> int | None:
    """The least k in 1 … count − 1 that holds, if all from there on do."""
    if not holds(count - 1):
        return None
    high = 1
    while high < count and not holds(high):
        high *= 2
    return bisect_left(range(count), True, high // 2 + 1, min(high, count - 1), key=holds)
