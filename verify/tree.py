"""Exact expectations, by following every draw.

Each step puts its draws on a new leading axis, so one pass of the solver's own loop visits the
whole sample tree, and broadcasting shares what the branches have in common.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

import numpy as np

from ..solvers.arrays import Array, Scalar
from ..solvers.errors import BadInput
from ..solvers.estimator import Draw, Estimator
from ..solvers.loop import Step, iterate
from ..solvers.problem import Problem
from ..solvers.sampling import every_batch

MOST_LEAVES = 2**18
MOST_STEPS = 24


@dataclass(frozen=True)
class Level:
    """Step t at every node. Its values have shape (draws of t, …, draws of 0, instances)."""

    step: Step
    odds: Array  # of this step's draws
    path_odds: Array  # of each path up to and including them

    def given_past(self, values: Scalar) -> Scalar:
        """The mean over this step's draws."""
        return np.sum(values * self.odds, axis=0) / int(self.odds.sum())

    def vector_given_past(self, vectors: Array) -> Array:
        mean: Array = np.sum(vectors * self.odds[..., None], axis=0) / int(self.odds.sum())
        return mean

    def mean(self, values: Scalar) -> Scalar:
        """The mean over all draws so far."""
        steps = tuple(range(self.step.draw.t + 1))
        return np.sum(values * self.path_odds, axis=steps) / int(self.path_odds.sum())


def branching(estimator: Estimator, n: int, t: int) -> int:
    """How many draws step t has."""
    size = estimator.draws_at(t, n)
    batches = n**size if estimator.sampling == "with-replacement" else math.perm(n, size)
    return int(batches**estimator.index_sets * (1 if estimator.coin_probability is None else 2))


def sample_tree(
    problem: Problem, estimator: Estimator, x0: Array, step_size: Scalar, n_steps: int
) -> Iterator[Level]:
    if n_steps > MOST_STEPS or _too_wide(estimator, problem.n, n_steps):
        raise BadInput(f"a sample tree takes at most {MOST_STEPS} steps and {MOST_LEAVES} leaves")
    branches = [_stacked(estimator, problem.n, t, x0.ndim - 1) for t in range(n_steps)]
    steps = iterate(problem, estimator, x0, step_size, [draw for draw, _ in branches])
    path_odds = np.ones((), dtype=int)
    for step, (_, odds) in zip(steps, branches, strict=True):
        path_odds = path_odds * odds
        yield Level(step, odds, path_odds)


def _too_wide(estimator: Estimator, n: int, n_steps: int) -> bool:
    if any(estimator.draws_at(t, n) > MOST_STEPS for t in range(n_steps)):
        return True
    return math.prod(branching(estimator, n, t) for t in range(n_steps)) > MOST_LEAVES


def every_draw(estimator: Estimator, n: int, t: int) -> list[tuple[Draw, int]]:
    """The draws of step t, with their odds."""
    batches = every_batch(estimator.sampling, n, estimator.draws_at(t, n)).astype(int)
    coins: list[tuple[Any, int]] = [(None, 1)]
    if estimator.coin_probability is not None:
        chance = Fraction(estimator.coin_probability).limit_denominator(10**4)
        coins = [(np.True_, chance.numerator), (np.False_, chance.denominator - chance.numerator)]
    sets = itertools.product(batches, repeat=estimator.index_sets)
    pairs = itertools.product(sets, coins)
    return [(Draw(t, both[0], both[-1], coin), odds) for both, (coin, odds) in pairs if odds]


def _stacked(estimator: Estimator, n: int, t: int, instance_axes: int) -> tuple[Draw, Array]:
    draws, odds = zip(*every_draw(estimator, n, t), strict=True)
    shape = (len(draws), *[1] * (t + instance_axes))
    _, first, second, tosses, _ = map(np.array, zip(*draws, strict=True))
    first, second = (idx.reshape(*shape, idx.shape[1]) for idx in (first, second))
    coin = None if estimator.coin_probability is None else tosses.reshape(shape)
    draw = Draw(t, first, second if estimator.index_sets == 2 else first, coin)
    return draw, np.reshape(odds, shape)


def at_every_node(levels: Iterable[Mapping[Any, Scalar]], x0: Array) -> dict[Any, Array]:
    """The values of all levels, with the nodes along one leading axis."""
    instances = x0.shape[:-1]
    flattened = []
    for values in levels:
        *arrays, _ = np.broadcast_arrays(*values.values(), np.empty(instances))
        flattened.append(
            dict(zip(values, (a.reshape(-1, *instances) for a in arrays), strict=True))
        )
    return {key: np.concatenate([level[key] for level in flattened]) for key in flattened[0]}
