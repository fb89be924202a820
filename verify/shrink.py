"""Greedy passes that turn a violation into one small enough to check by hand."""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from ..solvers.arrays import Array
from .case import Case, Layout
from .ranges import Range, significant

PLAIN = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, -0.5)
MOST_PASSES = 4


def shrunk(case: Case, still_fails: Callable[[Case], bool]) -> Case:
    for _ in range(MOST_PASSES):
        before = case
        while simpler := next(filter(still_fails, _simpler_settings(case)), None):
            case = simpler
        for name, span in _layout(case).ranges.items():
            case = _with_simpler(case, name, span, still_fails)
        if case is before:
            break
    return case


def size(case: Case) -> int:
    """Smaller is easier to read."""
    numbers = sum(np.size(values) for values in case.numbers.values())
    return numbers + sum(v for v in case.settings.values() if isinstance(v, int))


def _layout(case: Case) -> Layout:
    assert case.layout is not None
    return case.layout


def _simpler_settings(case: Case) -> Iterator[Case]:
    old = _layout(case)
    for axis, pick in enumerate(old.picks):
        for simpler in range(pick):
            new = old.space.layout([*old.picks[:axis], simpler, *old.picks[axis + 1 :]])
            for from_the_end in (False, True):
                numbers = {name: _carried(case, new, name, from_the_end) for name in new.ranges}
                yield Case(new.settings, {**new.fixed, **numbers}, new)


def _carried(case: Case, layout: Layout, name: str, from_the_end: bool) -> Array:
    """The case's numbers of that name, cut to their new shape; or plain ones."""
    shape, span = layout.shape(name), layout.ranges[name]
    old = np.asarray(case.numbers.get(name, np.nan), dtype=float)
    if old.ndim == len(shape):
        kept = old[tuple(slice(-k, None) if from_the_end else slice(k) for k in shape)]
        if np.shape(kept) == shape and all(map(span.allows, np.ravel(kept))):
            return kept
    return np.full(shape, next(filter(span.allows, PLAIN), span.low), dtype=float)[()]


def _with_simpler(case: Case, name: str, span: Range, still_fails: Callable[[Case], bool]) -> Case:
    values = np.array(case.numbers[name], dtype=float)
    zeroed = case.with_numbers({name: np.zeros_like(values)[()]})
    if values.size > 1 and values.any() and span.allows(0) and still_fails(zeroed):
        return zeroed
    for index in np.ndindex(values.shape):
        current = float(values[index])
        roundings = (float(significant(current, bits)) for bits in range(1, 11))
        for candidate in sorted({*PLAIN, *roundings}, key=_complexity):
            if _complexity(candidate) < _complexity(current) and span.allows(candidate):
                values[index] = candidate
                if still_fails(trial := case.with_numbers({name: values.copy()[()]})):
                    case = trial
                    break
                values[index] = current
    return case


def _complexity(number: float) -> tuple[int, bool, float]:
    fraction = Fraction(number)
    digits = fraction.numerator.bit_length() + fraction.denominator.bit_length()
    return digits, number < 0, -abs(number)
