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
    branches = [_every_draw(estimator, problem.n, t, x0.ndim - 1) for t in range(n_steps)]
    steps = iterate(problem, estimator, x0, step_size, [draw for draw, _ in branches])
    path_odds = np.ones((), dtype=int)
    for step, (_, odds) in zip(steps, branches, strict=True):
        path_odds = path_odds * odds
        yield Level(step, odds, path_odds)


def _too_wide(estimator: Estimator, n: int, n_steps: int) -> bool:
    if any(estimator.draws_at(t, n) > MOST_STEPS for t in range(n_steps)):
        return True
    return math.prod(branching(estimator, n, t) for t in range(n_steps)) > MOST_LEAVES


def _every_draw(estimator: Estimator, n: int, t: int, instance_axes: int) -> tuple[Draw, Array]:
    batches = every_batch(estimator.sampling, n, estimator.draws_at(t, n)).astype(int)
    coins: list[tuple[Any, int]] = [(None, 1)]
    if estimator.coin_probability is not None:
        heads, total = (
            Fraction(estimator.coin_probability).limit_denominator(1000).as_integer_ratio()
        )
        coins = [(True, heads), (False, total - heads)]
    sets = itertools.product(batches, repeat=estimator.index_sets)
    draws = [(both[0], both[-1], *coin) for both, coin in itertools.product(sets, coins)]
    shape = (len(draws), *[1] * (t + instance_axes))
    first, second, tosses, odds = (np.array(part) for part in zip(*draws, strict=True))
    first, second = (idx.reshape(*shape, batches.shape[1]) for idx in (first, second))
    coin = None if estimator.coin_probability is None else tosses.reshape(shape)
    return Draw(t, first, second if estimator.index_sets == 2 else first, coin), odds.reshape(shape)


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
