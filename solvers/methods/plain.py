"""ProxGD and ProxSGD: the full gradient, and the mean over a batch."""

from dataclasses import dataclass

from ..arrays import Array
from ..estimator import Draw, Estimator
from ..problem import Problem


@dataclass(frozen=True, kw_only=True)
class GD(Estimator):
    def estimate(self, problem: Problem, memory: None, x: Array, draw: Draw) -> Array:
        return problem.grad(x)

    def draws_at(self, t: int, n: int) -> int:
        return 0


@dataclass(frozen=True, kw_only=True)
class SGD(Estimator):
    def estimate(self, problem: Problem, memory: None, x: Array, draw: Draw) -> Array:
        return problem.grad(x, draw.batch)
