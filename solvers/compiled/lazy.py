"""Steps that cost the non-zeros of their rows, for a separable penalty.

While no drawn row holds it, a coordinate repeats one map: x ← prox((1 − η·ridge)·x − η·mean).
That map is increasing, and affine on either side of zero, so any number of repeats has a closed
form. A coordinate is brought up to date only when it is read.
"""

import math
from typing import Any

import numpy as np

from ..arrays import Array
from ..penalties import shrink
from .estimates import Memory, Model, look_ahead, weigh
from .primitives import at, entry, helper, kernel, prefetch, prox_at, span, within_bounds
from .support import Terms

X_, MEAN, TIME = range(3)  # what is kept of a coordinate, side by side for one memory access
SLOTS = 4
TABULATED = 4096


@kernel
def lazy_steps(
    model: Model, memory: Memory, terms: Terms, x: Array, step: float, draws: Array
) -> None:
    """Needs x within the bounds, and step·ridge < 1."""
    X, width, kept = model.X, draws.shape[1], 1 - step * model.ridge
    push, shift = np.empty(width), np.empty(width)
    state = np.zeros((len(x), SLOTS))
    for k in range(len(x)):
        state[k, X_], state[k, MEAN] = x[k], memory.mean[k]
    idle = (terms, step, model.ridge, _tabulate(terms, step, model.ridge, len(draws)))
    for t in range(len(draws)):
        for b in range(width):
            look_ahead(model, memory, draws, t, b)
            margin, i = 0.0, draws[t, b]
            for position in span(X, i):
                k, value = entry(X, i, position)
                margin += value * _catch_up(idle, state, k, t)
            push[b] = margin
        _prefetch_state(X, draws[min(t + 1, len(draws) - 1), 0], state)
        weigh(model, memory, draws, t, push, shift)
        if width == 1:
            _step_on_row(X, draws[t, 0], push[0], shift[0], terms, state, step, kept)
        else:
            _step_on_batch(X, draws, t, push, shift, terms, state, step, kept)
    for k in range(len(x)):
        x[k], memory.mean[k] = _catch_up(idle, state, k, len(draws)), state[k, MEAN]


@helper
def _prefetch_state(X: Any, i: int, state: Array) -> None:
    for position in span(X, i):
        prefetch(state, SLOTS * entry(X, i, position)[0])


@helper
def _step_on_row(
    X: Any, i: int, push: float, shift: float, terms: Terms, state: Array, step: float, kept: float
) -> None:
    for position in span(X, i):
        k, value = entry(X, i, position)
        v = state[k, MEAN] + push * value
        state[k, X_] = prox_at(terms, k, kept * state[k, X_] - step * v, step)
        state[k, MEAN] += shift * value
        state[k, TIME] += 1


@helper
def _step_on_batch(
    X: Any,
    draws: Array,
    t: int,
    push: Array,
    shift: Array,
    terms: Terms,
    state: Array,
    step: float,
    kept: float,
) -> None:
    """Rows may share a coordinate, so half a step on its clock marks that its prox is due."""
    for b in range(draws.shape[1]):
        for position in span(X, draws[t, b]):
            k, value = entry(X, draws[t, b], position)
            if state[k, TIME] == t:
                state[k, X_] = kept * state[k, X_] - step * state[k, MEAN]
                state[k, TIME] = t + 0.5
            state[k, X_] -= step * push[b] * value
            state[k, MEAN] += shift[b] * value
    for b in range(draws.shape[1]):
        for position in span(X, draws[t, b]):
            k, _ = entry(X, draws[t, b], position)
            if state[k, TIME] < t + 1:
                state[k, X_], state[k, TIME] = prox_at(terms, k, state[k, X_], step), t + 1


@helper
def _catch_up(idle: Any, state: Array, k: int, t: int) -> Any:
    terms = idle[0]
    x, mean, count, l1 = state[k, X_], state[k, MEAN], int(t - state[k, TIME]), at(terms.l1, k)
    kept, length = _repeated(idle, k, count)
    moved = shrink(kept * x - length * mean, length * l1)
    side = math.copysign(1.0, x)
    # There is a kink, x is off it, is driven through it, and gets there: one test, seldom true.
    if min(l1, abs(x), side * mean - l1, length * (side * mean + l1) - kept * abs(x)) > 0:
        moved = side * _through_zero(idle, k, abs(x), side * mean, count)
    moved = within_bounds(terms, k, moved)
    state[k, X_], state[k, TIME] = moved, t
    return moved


@helper
def _through_zero(idle: Any, k: int, x: float, mean: float, count: int) -> Any:
    """The repeats from x > 0 when mean > l1: to the last positive point, one step, the rest."""
    terms, step, ridge, _ = idle
    l1, l2 = at(terms.l1, k), at(terms.l2, k)
    time = x / (mean + l1)
    steps = (
        time / step if ridge + l2 == 0 else math.log1p((ridge + l2) * time) / _rate(step, ridge, l2)
    )
    before = int(min(steps, count - 1))
    for repeats in (before, 1, count - before - 1):
        kept, length = _repeated(idle, k, repeats)
        x = shrink(kept * x - length * mean, length * l1)
    return x


@helper
def _repeated(idle: Any, k: int, count: int) -> tuple[float, float]:
    """Unless they pass zero, `count` repeats are x ← shrink(kept·x − length·mean, length·l1)."""
    terms, step, ridge, table = idle
    l2 = at(terms.l2, k)
    if ridge + l2 == 0:
        return 1.0, count * step
    if count < len(table):
        return table[np.uint64(count), 0], table[np.uint64(count), 1]
    return _compounded(count, step, ridge, l2)


@helper
def _compounded(count: int, step: float, ridge: float, l2: float) -> tuple[float, float]:
    exponent = -count * _rate(step, ridge, l2)
    return math.exp(exponent), -math.expm1(exponent) / (ridge + l2)


@helper
def _rate(step: float, ridge: float, l2: float) -> float:
    """One step shrinks x by the factor e^−rate."""
    return math.log1p(step * l2) - math.log1p(-step * ridge)


@kernel
def _tabulate(terms: Terms, step: float, ridge: float, most: int) -> Array:
    shared = (terms.l2 is None or isinstance(terms.l2, float)) and ridge + at(terms.l2, 0) > 0
    table = np.empty((min(most, TABULATED) if shared else 0, 2))
    for count in range(len(table)):
        table[count, 0], table[count, 1] = _compounded(count, step, ridge, at(terms.l2, 0))
    return table
