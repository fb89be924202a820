"""The one loop. The draws decide what it is: a run, many paths, a replay or a whole sample tree."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from .arrays import Array, Scalar, column
from .estimator import Draw, Estimator
from .problem import Problem


class Step(NamedTuple):
    draw: Draw
    x: Array
    v: Array
    x_next: Array


def decayed(step_size: Scalar, decay: Scalar, t: int, n: int) -> Scalar:
    return step_size / (1 + decay * (t // n))


def prox_step(problem: Problem, x: Array, v: Array, step: Scalar) -> Array:
    return problem.prox(x - step * v, step)


def iterate(
    problem: Problem,
    estimator: Estimator,
    x: Array,
    step_size: Scalar,
    draws: Iterable[Draw],
    decay: Scalar = 0,
) -> Iterator[Step]:
    """One step per draw, of size step_size/(1 + decay·⌊t/n⌋)."""
    memory, first = estimator.start(problem, x), column(step_size)
    for draw in draws:
        step = decayed(first, decay, draw.t, problem.n) if decay else first
        v = estimator.estimate(problem, memory, x, draw)
        x_next = prox_step(problem, x, v, step)
        memory = estimator.update(problem, memory, x, x_next, draw)
        yield Step(draw, x, v, x_next)
        x = x_next
