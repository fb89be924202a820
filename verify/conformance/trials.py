"""The problems and settings that a solver is run on, chosen so that faults show."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...solvers import L1, LinearProblem, NoPenalty
from ...solvers.arrays import Array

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


@dataclass
class Config:
    """What a solver is asked to do. n_steps is a multiple of epoch_length."""

    step_size: float
    batch_size: int
    epoch_length: int
    n_steps: int
    seed: int


class Trial(NamedTuple):
    problem: LinearProblem
    x0: Array
    config: Config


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


def lasso(n: int, prox: bool) -> LinearProblem:
    """Least squares on the first n rows, with labels that make MINIMISER a minimiser."""
    X, support = ROWS[:n], MINIMISER != 0
    pull = -n * L1_WEIGHT * np.sign(MINIMISER[support])
    residual = np.linalg.lstsq(X[:, support].T, pull)[0]
    if not prox:
        residual = np.cos(np.arange(n))
        residual -= X @ np.linalg.lstsq(X, residual)[0]
    penalty = L1(L1_WEIGHT) if prox else NoPenalty()
    return LinearProblem(X, X @ MINIMISER - residual, penalty=penalty)


def replay_trial(setting: Setting, prox: bool, rng: np.random.Generator) -> Trial:
    """The step is so small that the run is still moving at its end: at rest all batches agree."""
    return _trial(lasso(setting.n, prox), setting, 3 * setting.n / setting.n_steps, 1, rng)


def long_trial(setting: Setting, prox: bool, distance: float, rng: np.random.Generator) -> Trial:
    """A run that has time to reach the minimiser."""
    return _trial(lasso(setting.n, prox), setting._replace(n_steps=400), 1 / 3, distance, rng)


def idle_trial(prox: bool, rng: np.random.Generator) -> Trial:
    """From 0, with all rows but one empty: many steps stand still far from the minimiser."""
    X = np.zeros_like(ROWS)
    X[3] = ROWS[3]
    problem = LinearProblem(X, np.arange(7.0) + 4, penalty=lasso(7, prox).penalty)
    trial = _trial(problem, Setting(7, 1, 5, 20, 1), 1 / 3, 1, rng)
    return trial._replace(x0=np.zeros(problem.dim))


def _trial(
    problem: LinearProblem, setting: Setting, rho: float, distance: float, rng: np.random.Generator
) -> Trial:
    offset = rng.uniform(1, 2, problem.dim) * rng.choice([-1, 1], problem.dim)
    step_size, seed = float(f"{rho / problem.lipschitz:.2g}"), int(rng.integers(2**30))
    config = Config(step_size, setting.batch_size, setting.epoch_length, setting.n_steps, seed)
    return Trial(problem, MINIMISER + distance * offset, config)
