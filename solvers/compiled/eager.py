"""Steps that visit every coordinate: for dense data, and for sparse data with few features."""

import numpy as np

from ..arrays import Array
from .estimates import Memory, Model, look_ahead, weigh
from .primitives import add_row, dot, helper, kernel, prox_at, scale_into_ball
from .support import Terms


@kernel
def eager_steps(
    model: Model, memory: Memory, terms: Terms, x: Array, step: float, draws: Array
) -> None:
    X, mean, width = model.X, memory.mean, draws.shape[1]
    push, shift = np.empty(width), np.empty(width)
    for t in range(len(draws)):
        for b in range(width):
            look_ahead(model, memory, draws, t, b)
            push[b] = dot(X, draws[t, b], x)
        weigh(model, memory, draws, t, push, shift)
        if model.ridge:
            _scale(x, 1 - step * model.ridge)
        for b in range(memory.batch_size):
            add_row(X, draws[t, b], -step * push[b], x)
        _prox(terms, x, mean, step)
        if memory.refreshes:
            for b in range(width - memory.batch_size, width):
                add_row(X, draws[t, b], shift[b], mean)


@helper
def _prox(terms: Terms, x: Array, mean: Array, step: float) -> None:
    squared_length = 0.0
    for k in range(len(x)):
        x[k] = prox_at(terms, k, x[k] - step * mean[k], step)
        squared_length += x[k] * x[k]
    scale = scale_into_ball(terms, squared_length)
    if scale != 1:
        _scale(x, scale)


@helper
def _scale(x: Array, factor: float) -> None:
    for k in range(len(x)):
        x[k] *= factor
