"""Dynamic sampling, from the slides of Dou, Zhang and Huang.

A batch that would reach n samples gives way to the full gradient, which costs no more.
"""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from ..arrays import Array, column, mean_row, squared_norm
from ..errors import BadInput, positive
from ..estimator import Draw, Estimator
from ..problem import Problem
from ..sampling import Sampler


@dataclass(frozen=True, kw_only=True)
class GeometricBatches(Estimator):
    """The mean over ⌈batch_size·growth^t⌉ samples."""

    growth: float | Fraction

    def __post_init__(self) -> None:
        super().__post_init__()
        if positive("growth", self.growth) <= 1:
            raise BadInput(f"growth must exceed 1, not {self.growth!r}")

    def estimate(self, problem: Problem, memory: None, x: Array, draw: Draw) -> Array:
        return problem.grad(x, draw.batch if draw.batch.size else None)

    def draws_at(self, t: int, n: int) -> int:
        if t * math.log(self.growth) > math.log(n) + 1:
            return 0
        size = math.ceil(self.batch_size * self.growth**t)
        return size if size < n else 0


@dataclass(frozen=True, kw_only=True)
class NormTest(Estimator):
    """The mean v over a batch, doubled until sample variance / size ≤ theta²·‖v‖²."""

    theta: float | Fraction
    batch_size: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        if positive("theta", self.theta) >= 1:
            raise BadInput(f"theta must be below 1, not {self.theta!r}")
        if self.batch_size < 2:
            raise BadInput("the norm test needs a batch_size of at least 2 to estimate a variance")

    def estimate(self, problem: Problem, memory: None, x: Array, draw: Draw) -> Array:
        batch, paths = draw.batch, draw.batch.shape[:-1]
        sampler = Sampler(self.sampling, problem.n, np.random.default_rng(draw.seed), paths)
        v, passed = 0 * x, np.zeros(paths, dtype=bool)
        while (size := batch.shape[-1]) < problem.n:
            gradients = problem.grads(x, batch)
            mean = mean_row(gradients)
            variance = np.sum(squared_norm(gradients - mean[..., None, :]), axis=-1) / (size - 1)
            v = np.where(column(passed), v, mean)
            passed = passed | (variance <= size * self.theta**2 * squared_norm(mean))
            if np.all(passed):
                return v
            batch = sampler.block(1, min(2 * size, problem.n))[0]
        return np.where(column(passed), v, problem.grad(x))
