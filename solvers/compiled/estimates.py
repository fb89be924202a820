"""The estimate that every kernel uses. With c_i(x) the slope of sample i,

    v = mean over I of (c_i(x) − table_i)·z_i + mean + ridge·x,   mean = Σ table_j·z_j / n.

SGD's table is zero, SVRG's holds the slopes at the snapshot, and SAGA's is refreshed as it goes.
A kernel takes a step for each row of `draws`, which holds I and then, if it is drawn apart, J.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from ..arrays import Array
from .primitives import add_row, by_type, dot, helper, kernel, prefetch, prefetch_row, slope

AHEAD = 8  # rows; that many short steps take about as long as a read from main memory
LAG = 2


class Model(NamedTuple):
    X: Any
    y: Array
    loss: int
    ridge: float


class Memory(NamedTuple):
    table: Array
    mean: Array
    batch_size: int
    refreshes: bool


@kernel
def fill(model: Model, memory: Memory, x: Array) -> None:
    """Set the table to the slopes at x, and its mean."""
    memory.mean[:] = 0
    _fill(model.X, model.y, model.loss, x, memory.table, memory.mean)


@by_type
def _fill(X: Any, y: Any, loss: Any, x: Any, table: Any, mean: Any) -> Any:
    def sparse(X: Any, y: Any, loss: Any, x: Any, table: Any, mean: Any) -> None:
        # Apart, each loop has one vector to keep in the cache, and its rows overlap.
        for i in range(len(y)):
            table[i] = dot(X, np.uint64(i), x)
        for i in range(len(y)):
            table[i] = slope(loss, table[i], y[i])
        for i in range(len(y)):
            add_row(X, np.uint64(i), table[i] * (1 / len(y)), mean)

    def dense(X: Any, y: Any, loss: Any, x: Any, table: Any, mean: Any) -> None:
        # The data is read once. A row is added a little later, so nothing waits for its slope.
        for i in range(len(y) + LAG):
            new, old = min(i, len(y) - 1), max(i - LAG, 0)
            margin, factor = 0.0, table[old] * (1 / len(y)) if i >= LAG else 0.0
            for k in range(len(x)):
                margin += X[new, k] * x[k]
                mean[k] += factor * X[old, k]
            table[new] = slope(loss, margin, y[new])

    return dense if isinstance(X, types.Array) else sparse


@helper
def look_ahead(model: Model, memory: Memory, draws: Array, t: int, b: int) -> None:
    """Rows are drawn at random, so the processor cannot guess which comes next."""
    position, last = t * draws.shape[1] + b, draws.size - 1
    soon, later = (
        draws.flat[min(position + AHEAD, last)],
        draws.flat[min(position + 2 * AHEAD, last)],
    )
    prefetch_row(model.X, soon, later)
    prefetch(model.y, soon)
    prefetch(memory.table, soon)


@helper
def weigh(model: Model, memory: Memory, draws: Array, t: int, push: Array, shift: Array) -> None:
    """From the margins in `push`, each drawn row's weight in v (`push`) and in the mean's change.

    A repeated index finds its entry already refreshed, so it enters the mean once.
    """
    table, m, width = memory.table, memory.batch_size, draws.shape[1]
    for b in range(width):
        i = draws[t, b]
        shift[b] = slope(model.loss, push[b], model.y[i])
        push[b] = (shift[b] - table[i]) * (1 / m) if b < m else 0.0
    for b in range(width):
        i, fresh = draws[t, b], shift[b]
        shift[b] = 0.0
        if memory.refreshes and b >= width - m:
            shift[b] = (fresh - table[i]) * (1 / len(table))
            table[i] = fresh
