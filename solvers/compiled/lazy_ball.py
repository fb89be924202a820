"""Steps that cost the non-zeros of their rows, on a ball or its non-negative part.

The iterate is kept as x_k = scale·max(base_k − clock·mean_k, lower), with lower = 0 or −∞. A step
moves every coordinate along the mean by advancing the clock, and projects by changing the scale.
‖x‖² is a quadratic in the clock, summed over the live coordinates: those not resting at zero.
A heap holds the times at which falling coordinates come to rest.
"""

from heapq import heappop, heappush
from typing import Any

import numpy as np

from ..arrays import Array, maximum
from ..penalties import ball_scale
from .estimates import Memory, Model, look_ahead, weigh
from .primitives import entry, helper, kernel, span
from .support import Terms

BASE, MEAN, RESTS_AT = range(3)
RESTING = -1.0
SMALLEST_SCALE = 1e-100
MOST_CANCELLATION = 1e3
Sums = tuple[float, float, float]  # of base², base·mean and mean²


@kernel
def lazy_ball_steps(
    model: Model, memory: Memory, terms: Terms, x: Array, step: float, draws: Array
) -> int:
    """Needs x ≥ lower and step·ridge < 1. Returns the steps taken before precision ran out."""
    X, width, lower = model.X, draws.shape[1], terms.lower
    push, shift = np.empty(width), np.empty(width)
    state = np.empty((len(x), 3))
    heap: list[tuple[Any, Any]] = [(np.inf, 0)]
    scale, clock, sums = 1.0, 0.0, (0.0, 0.0, 0.0)
    for k in range(len(x)):
        state[k, BASE], state[k, MEAN], state[k, RESTS_AT] = x[k], memory.mean[k], RESTING
        sums = _enter(state, k, clock, lower, sums)
        if 0 <= state[k, RESTS_AT] < np.inf:
            heappush(heap, (state[k, RESTS_AT], k))
    most = sums[2]  # the rounding error of a sum is set by the largest value it has had
    for t in range(len(draws)):
        for b in range(width):
            look_ahead(model, memory, draws, t, b)
            margin, sums = _take_out(X, draws[t, b], state, clock, lower, sums)
            push[b] = scale * margin
        weigh(model, memory, draws, t, push, shift)
        scale *= 1 - step * model.ridge
        clock += step / scale
        for b in range(width):
            _move(X, draws[t, b], state, clock * shift[b] - step / scale * push[b], shift[b])
        for b in range(width):
            for position in span(X, draws[t, b]):
                j, _ = entry(X, draws[t, b], position)
                if state[j, RESTS_AT] == RESTING:
                    sums = _enter(state, j, clock, lower, sums)
                    if 0 <= state[j, RESTS_AT] < np.inf:
                        heappush(heap, (state[j, RESTS_AT], np.int64(j)))
        while heap[0][0] <= clock and len(heap) > 1:
            time, k = heappop(heap)
            if state[k, RESTS_AT] == time:  # otherwise a later step has moved it
                sums = _leave(state, k, sums)
        most = max(most, sums[2])
        length = scale * np.sqrt(
            maximum(sums[0] - 2 * clock * sums[1] + clock * clock * sums[2], 0.0)
        )
        precise = (scale * clock) ** 2 * most < MOST_CANCELLATION * maximum(
            length, terms.radius
        ) ** 2
        scale *= ball_scale(length, terms.radius)
        if not (precise and scale > SMALLEST_SCALE and len(heap) < 4 * len(x)):
            break
    for k in range(len(x)):
        x[k] = scale * maximum(state[k, BASE] - clock * state[k, MEAN], lower)
        memory.mean[k] = state[k, MEAN]
    return t + 1


@helper
def _take_out(
    X: Any, i: int, state: Array, clock: float, lower: float, sums: Sums
) -> tuple[float, Sums]:
    """The margin of row i before scaling, and the sums without that row's coordinates."""
    margin = 0.0
    for position in span(X, i):
        k, value = entry(X, i, position)
        sums = _leave(state, k, sums)
        margin += value * _settle(state, k, clock, lower)
    return margin, sums


@helper
def _move(X: Any, i: int, state: Array, base: float, mean: float) -> None:
    for position in span(X, i):
        k, value = entry(X, i, position)
        state[k, BASE] += base * value
        state[k, MEAN] += mean * value


@helper
def _settle(state: Array, k: int, clock: float, lower: float) -> Any:
    """x_k/scale. What a resting coordinate would have fallen below zero is forgotten."""
    fallen = clock * state[k, MEAN]
    height = maximum(state[k, BASE] - fallen, lower)
    state[k, BASE] = maximum(state[k, BASE], fallen + lower)
    return height


@helper
def _enter(state: Array, k: int, clock: float, lower: float, sums: Sums) -> Sums:
    height = _settle(state, k, clock, lower)
    base, mean = state[k, BASE], state[k, MEAN]
    if height <= lower and mean >= 0:
        return sums
    state[k, RESTS_AT] = base / mean if mean > 0 and lower == 0 else np.inf
    return sums[0] + base * base, sums[1] + base * mean, sums[2] + mean * mean


@helper
def _leave(state: Array, k: int, sums: Sums) -> Sums:
    if state[k, RESTS_AT] == RESTING:
        return sums
    base, mean, state[k, RESTS_AT] = state[k, BASE], state[k, MEAN], RESTING
    return sums[0] - base * base, sums[1] - base * mean, sums[2] - mean * mean
