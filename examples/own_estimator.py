"""Loopless SVRG and SARAH, added without touching the package. Run it with python or pytest."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from proxlemma.solvers import L1, Estimator, Quadratic, minimize
from proxlemma.verify import assert_estimator, check_estimator


@dataclass(frozen=True, kw_only=True)
class LooplessSVRG(Estimator):
    """Memory: the snapshot and its full gradient. A coin decides when they are refreshed."""

    coin_probability: Fraction = Fraction(1, 4)

    def start(self, problem, x):
        return x, problem.grad(x)

    def estimate(self, problem, memory, x, draw):
        snapshot, full = memory
        return problem.grad(x, draw.batch) - problem.grad(snapshot, draw.batch) + full

    def update(self, problem, memory, x, x_next, draw):
        return self.start(problem, x) if draw.coin else memory


@dataclass(frozen=True, kw_only=True)
class SARAH(LooplessSVRG):
    """Memory: the last iterate and the last estimate."""

    def update(self, problem, memory, x, x_next, draw):
        if draw.coin:
            return self.start(problem, x_next)
        return x, self.estimate(problem, memory, x, draw)


def to_snapshot(memory, x):
    return np.sum((x - memory[0]) ** 2)


def test_loopless_svrg_obeys_lemma_2():
    assert_estimator(LooplessSVRG(), distance=to_snapshot, constant=1)


if __name__ == "__main__":
    print(check_estimator(LooplessSVRG(), distance=to_snapshot))
    print(check_estimator(SARAH()))
    problem = Quadratic([[[3.0]], [[-1.0]]], [[-1.0], [-3.0]], L1(1))
    print("minimiser:", minimize(problem, SARAH(), step_size=0.05, n_steps=2000).x)
