"""The problems and settings that a solver is run on, chosen so that faults show."""

from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ...solvers import L1, LinearProblem
from ...solvers.arrays import Array, mean_row

# The rows are sparse, but all share the first column, and iterates stay positive in it. So each
# sample leaves a mark on the next iterate that the prox does not erase.
ROWS = np.array(
    [
        [0.61, 0.00, 0.93, 0.37, 0.00],
        [0.53, 0.41, 0.00, 0.00, -0.97],
        [0.67, 0.00, -0.71, 0.00, 0.59],
        [0.47, -0.89, 0.00, 0.00, -0.43],
        [0.57, 0.00, 0.00, -0.83, 0.73],
        [0.43, 0.79, -0.63, 0.00, 0.00],
        [0.51, 0.00, -0.39, 0.87, 0.00],
    ]
)
MINIMISER = np.array([5.0, 0.0, -1.5, 0.0, 1.0])
L1_WEIGHT = 0.1
FAR_TARGET = 50.0 * np.array([1, 1, -1, 0, 1])


class Lasso(LinearProblem):
    """So small that it is quickest to compute every gradient, at one point, and pick."""

    def __init__(self, X: Array, y: Array, prox: bool) -> None:
        self.weight = L1_WEIGHT if prox else 0.0
        super().__init__(X, y, penalty=L1(self.weight))

    def grads(self, x: Array, idx: Any) -> Array:
        gradients: Array = self.dloss(self.X.dot(x), self.y)[:, None] * self.X
        return gradients if idx is None else gradients.take(idx, axis=0)

    def grad(self, x: Array, idx: Any = None) -> Array:
        return mean_row(self.grads(x, idx))


@dataclass
class Config:
    """What a solver is asked to do. n_steps is a multiple of epoch_length."""

    step_size: float
    batch_size: int
    epoch_length: int
    n_steps: int
    seed: int


class Trial(NamedTuple):
    problem: Lasso
    x0: Array
    config: Config

    @property
    def scale(self) -> float:
        """How many times larger than usual its points, and so their rounding errors, are."""
        return max(1.0, float(abs(self.x0).max()) / 10)


class Setting(NamedTuple):
    n: int
    batch_size: int
    epoch_length: int
    n_steps: int
    runs: int


# A short run first, where a wrong step is easy to follow; then enough draws to test the sampler.
# Few samples make repeats common and an uneven sampler plain. No epoch is as long as a pass.
ANY_BATCH = (Setting(7, 3, 5, 60, 1), Setting(3, 1, 4, 240, 3), Setting(5, 2, 4, 240, 3))
ONE_SAMPLE = (Setting(7, 1, 5, 60, 1), Setting(3, 1, 4, 240, 5))
FAR = Setting(7, 1, 5, 15, 16)


@cache
def lasso(n: int, prox: bool) -> Lasso:
    """Least squares on the first n rows, with labels that make MINIMISER a minimiser."""
    X, support = ROWS[:n], MINIMISER != 0
    pull = -n * L1_WEIGHT * np.sign(MINIMISER[support])
    residual = np.linalg.lstsq(X[:, support].T, pull)[0]
    if not prox:
        residual = np.cos(np.arange(n))
        residual -= X @ np.linalg.lstsq(X, residual)[0]
    return Lasso(X, X @ MINIMISER - residual, prox)


def replay_trial(setting: Setting, prox: bool, rng: np.random.Generator) -> Trial:
    """The step is so small that the run is still moving at its end: at rest all batches agree."""
    return _trial(lasso(setting.n, prox), setting, 3 * setting.n / setting.n_steps, 1, rng)


def far_trial(prox: bool, rng: np.random.Generator) -> Trial:
    """Large entries, three of which rush through zero, and one that no sample touches.

    Clipping shows here, and so does a lazy update that catches up wrongly.
    """
    X = ROWS * (FAR_TARGET != 0)
    problem = Lasso(X, X @ FAR_TARGET, prox)
    trial = _trial(problem, FAR, 1 / 6, 1, rng)
    return trial._replace(x0=rng.uniform(1, 2, problem.dim) * [40, -17, 17, 1, -17])


def long_trial(setting: Setting, prox: bool, distance: float, rng: np.random.Generator) -> Trial:
    """A run that has time to reach the minimiser."""
    return _trial(lasso(setting.n, prox), setting._replace(n_steps=400), 1 / 3, distance, rng)


def idle_trial(prox: bool, rng: np.random.Generator) -> Trial:
    """From 0, with all rows but one empty: many steps stand still far from the minimiser."""
    X = np.zeros_like(ROWS)
    X[3] = ROWS[3]
    problem = Lasso(X, np.arange(7.0) + 4, prox)
    trial = _trial(problem, Setting(7, 1, 5, 20, 1), 1 / 3, 1, rng)
    return trial._replace(x0=np.zeros(problem.dim))


def _trial(
    problem: Lasso, setting: Setting, rho: float, distance: float, rng: np.random.Generator
) -> Trial:
    offset = rng.uniform(1, 2, problem.dim) * rng.choice([-1, 1], problem.dim)
    step_size, seed = float(f"{rho / problem.lipschitz:.2g}"), int(rng.integers(2**30))
    config = Config(step_size, setting.batch_size, setting.epoch_length, setting.n_steps, seed)
    return Trial(problem, MINIMISER + distance * offset, config)
