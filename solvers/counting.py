"""A problem that counts what is asked of it."""

from typing import Any

import numpy as np

from .arrays import Array, Scalar
from .problem import Problem


class Counted(Problem):
    """Counts per path. Rows that were just computed are handed over again for free."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.n, self.dim, self.penalty = problem.n, problem.dim, problem.penalty
        self.lipschitz, self.ridge = problem.lipschitz, problem.ridge
        self.gradient_calls = self.prox_calls = 0
        self._latest: tuple[Array, Array, Array] | None = None

    def grads(self, x: Array, idx: Array) -> Array:
        if self._latest is None or self._latest[0] is not x or self._latest[1] is not idx:
            self.gradient_calls += np.shape(idx)[-1]
            self._latest = (x, idx, self.problem.grads(x, idx))
        return self._latest[2]

    def grad(self, x: Array, idx: Any = None) -> Array:
        self.gradient_calls += self.n if idx is None else np.atleast_1d(idx).shape[-1]
        return self.problem.grad(x, idx)

    def prox(self, v: Array, step: Scalar) -> Array:
        self.prox_calls += 1
        return self.problem.prox(v, step)

    def smooth_value(self, x: Array) -> Scalar:
        return self.problem.smooth_value(x)
