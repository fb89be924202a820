"""Steps on one sample each, in a single sweep over the coordinates.

The sweep that finishes a step also takes the margin of the next row, so that reading the data
overlaps the arithmetic. The ball's scale is known only after the sweep, and is applied in the next.
"""

from typing import Any

import numpy as np
from numba import types

from ..arrays import Array
from .estimates import Memory, Model, look_ahead
from .primitives import by_type, dot, entry, helper, kernel, prox_at, scale_into_ball, slope, span
from .support import Terms


@kernel
def single_steps(
    model: Model, memory: Memory, terms: Terms, x: Array, step: float, draws: Array
) -> None:
    X, table, mean, last = model.X, memory.table, memory.mean, len(draws) - 1
    spare = np.zeros((2, len(x)))
    _spread(X, draws[0, 0], spare, 0)
    margin, scale = dot(X, draws[0, 0], x), 1.0
    for t in range(len(draws)):
        look_ahead(model, memory, draws, t, 0)
        i, j = draws[t, 0], draws[min(t + 1, last), 0]
        _spread(X, j, spare, (t + 1) & 1)
        fresh = slope(model.loss, scale * margin, model.y[i])
        push, kept = fresh - table[i], scale * (1 - step * model.ridge)
        rows = (X, i, j, spare, t & 1)
        if memory.refreshes:
            table[i] = fresh
            margin, squared = _sweep(rows, terms, x, mean, step, kept, push, push / len(table))
        else:
            margin, squared = _sweep(rows, terms, x, mean, step, kept, push, None)
        scale = scale_into_ball(terms, squared)
    for k in range(len(x)):
        x[k] *= scale


@helper
def _sweep(
    rows: Any,
    terms: Terms,
    x: Array,
    mean: Array,
    step: float,
    kept: float,
    push: float,
    shift: Any,
) -> tuple[float, float]:
    """Step on row i. Returns the margin of row j, and ‖x‖²."""
    X, i, j, spare, slot = rows
    margin = squared = 0.0
    for k in range(len(x)):
        z, old_mean = _value(X, i, spare, slot, k), mean[k]
        moved = prox_at(terms, k, kept * x[k] - step * (old_mean + push * z), step)
        x[k] = moved
        if shift is not None:
            mean[k] = old_mean + shift * z
        margin += moved * _value(X, j, spare, 1 - slot, k)
        squared += moved * moved
        _clear(X, spare, slot, k)
    return margin, squared


@by_type
def _spread(X: Any, i: Any, spare: Any, slot: Any) -> Any:
    """Write a sparse row out in full."""

    def sparse(X: Any, i: Any, spare: Any, slot: Any) -> None:
        for position in span(X, i):
            k, value = entry(X, i, position)
            spare[slot, k] = value

    return (lambda X, i, spare, slot: None) if isinstance(X, types.Array) else sparse


@by_type
def _clear(X: Any, spare: Any, slot: Any, k: Any) -> Any:
    def sparse(X: Any, spare: Any, slot: Any, k: Any) -> None:
        spare[slot, k] = 0

    return (lambda X, spare, slot, k: None) if isinstance(X, types.Array) else sparse


@by_type
def _value(X: Any, i: Any, spare: Any, slot: Any, k: Any) -> Any:
    if isinstance(X, types.Array):
        return lambda X, i, spare, slot, k: X[i, k]
    return lambda X, i, spare, slot, k: spare[slot, k]
