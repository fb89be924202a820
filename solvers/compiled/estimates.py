"""The estimate that every kernel uses. With c_i(x) the slope of sample i,

    v = mean over I of (c_i(x) − table_i)·z_i + mean + ridge·x,   mean = Σ table_j·z_j / n.

SGD's table is zero, SVRG's holds the slopes at the snapshot, and SAGA's is refreshed as it goes.
A kernel takes a step for each row of `draws`, which holds I and then, if it is drawn apart, J.
"""

from typing import Any, NamedTuple

from ..arrays import Array
from .primitives import add_row, dot, helper, kernel, prefetch, prefetch_row, slope

AHEAD = 2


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
    X, y, loss, _ = model
    table, mean = memory.table, memory.mean
    mean[:] = 0
    for i in range(len(y)):
        table[i] = slope(loss, dot(X, i, x), y[i])
        add_row(X, i, table[i] / len(y), mean)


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
