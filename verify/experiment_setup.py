"""Non-negative PCA on one data set: the problem, its optimum, and runs traced pass by pass."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ..solvers.arrays import Array
from ..solvers.counting import Counted
from ..solvers.estimator import Estimator, random_draws
from ..solvers.linear import LinearProblem
from ..solvers.loop import iterate, prox_step
from ..solvers.matrices import entries
from ..solvers.methods.plain import GD
from ..solvers.penalties import norm

RESTARTS, MOST_RESTART_STEPS = 20, 2000
LONG_STEP = 1e6  # f is concave, so ProxGD descends with a step of any length


class Step(NamedTuple):
    size: float
    decay: float = 0


class Optimum(NamedTuple):
    value: float
    exact: bool
    eigenvalue: float  # the largest of mean z·zᵀ; F* is at least minus this, on any data


def optimum_of(problem: LinearProblem, rng: np.random.Generator) -> Optimum:
    """On non-negative data a leading eigenvector is non-negative (Perron), so it is feasible."""
    eigenvalue, vector = _leading_pair(problem, rng)
    if entries(problem.X).min() >= 0:
        return Optimum(-eigenvalue, True, eigenvalue)
    starts = chain([vector, -vector], (rng.normal(size=problem.dim) for _ in range(RESTARTS)))
    return Optimum(min(_descend(problem, x) for x in starts), False, eigenvalue)


def _leading_pair(problem: LinearProblem, rng: np.random.Generator) -> tuple[float, Array]:
    from scipy.sparse.linalg import LinearOperator, eigsh

    if problem.dim == 1:
        return 1.0, np.ones(1)
    X, shape = problem.X, (problem.dim, problem.dim)
    moments = LinearOperator(shape, lambda v: X.T @ (X @ v) / problem.n, dtype=float)
    vector = eigsh(moments, k=1, which="LA", v0=random_start(problem, rng))[1][:, 0]
    return -float(problem.smooth_value(vector / norm(vector))), vector


def _descend(problem: LinearProblem, x: Array) -> float:
    x, value = problem.prox(x, 1), np.inf
    for _ in range(MOST_RESTART_STEPS):
        x = prox_step(problem, x, problem.grad(x), LONG_STEP)
        value, before = float(problem.value(x)), value
        if value >= before:
            return before
    return value


def random_start(problem: LinearProblem, rng: np.random.Generator) -> Array:
    """Not 0, which is stationary."""
    x = rng.random(problem.dim)
    return np.asarray(x / norm(x))


def walk(
    problem: LinearProblem,
    estimator: Estimator,
    x: Array,
    step: Step,
    stops: Sequence[int],
    rng: np.random.Generator,
) -> Iterator[tuple[Array, int]]:
    """The iterate and the gradient calls so far, after each of these numbers of steps."""
    from ..solvers.compiled.run import CompiledRun

    if isinstance(estimator, GD):
        counted, taken = Counted(problem), 0
        steps = iterate(counted, estimator, x, step.size, random_draws(estimator, problem.n, rng))
        for stop in stops:
            for each in islice(steps, stop - taken):
                x, taken = each.x_next, stop
            yield x, counted.gradient_calls
        return
    run = CompiledRun(problem, estimator, x, float(step.size), float(step.decay), rng)
    for stop in stops:
        while run.t < stop:
            run.advance(stop)
        yield run.x.copy(), run.gradient_calls
