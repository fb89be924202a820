"""The nearest covered value of one count, with the other settings unchanged."""

import math
from bisect import bisect_left
from collections.abc import Callable
from fractions import Fraction
from typing import SupportsFloat

from .choice import Choice
from .theorems import Theorem, shape_of

SECANT_STEPS = 8


def nearest(theorem: Theorem, choice: Choice, rho: Fraction, name: str, end: int) -> int | None:
    """The first count that covers ρ, on the way from an uncovered choice's own to `end`."""
    start, at = getattr(choice, name), Choice._fields.index(name)
    if start is None or start == end:
        return None

    def changed(count: int) -> Choice:
        return Choice._make((*choice[:at], count, *choice[at + 1 :]))

    def room(count: int) -> float:
        return _log_odds(theorem.limit(shape_of(changed(count)))) - wanted

    wanted, step = _log_odds(rho), 1 if end > start else -1
    way = range(start + step, end + step, step)
    guess = way.index(_guess(room, start, *sorted((way[0], end))))
    found = _first(lambda k: theorem.allows(changed(way[k]), rho), len(way), guess)
    return way[found] if found < len(way) else None


def _log_odds(rho: SupportsFloat) -> float:
    """The largest ρ levels off below 1; on this scale it does not."""
    return math.log(float(rho) / max(1 - float(rho), 1e-16))


def _guess(room: Callable[[int], float], start: int, low: int, high: int) -> int:
    """Near the zero of `room`, which is almost linear in the logarithm of the count."""
    last, last_room, slope = start, room(start), 1.5 if low > start else -1.5
    for _ in range(SECANT_STEPS):
        count = min(max(round(last * math.exp(min(-last_room / slope, 50))), low), high)
        if count == last or (count_room := room(count)) == last_room:
            break
        slope = (count_room - last_room) / math.log1p((count - last) / last)
        last, last_room = count, count_room
    return count


def _first(holds: Callable[[int], bool], count: int, guess: int) -> int:
    """The least k below `count` that holds, or else `count`; all from there on must hold."""
    low, high, reach = guess, guess, 1
    if holds(guess):
        while (low := high - reach) >= 0 and holds(low):
            high, reach = low, 2 * reach
    else:
        while (high := low + reach) < count and not holds(high):
            low, reach = high, 2 * reach
    return bisect_left(range(count), True, max(low + 1, 0), min(high, count), key=holds)
