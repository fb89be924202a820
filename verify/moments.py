"""Exact expectations on quadratic sums with g = 0, at any n and over long runs.

Every step is affine in z = (1, y, memory), so M = E[zzᵀ] obeys a closed linear recursion. The
sum may hold `copies` of each of its k components; SAGA's memory is then the mean table entry of
each kind, beside the second moment Q of the entries.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..solvers.arrays import Array, Scalar, column
from ..solvers.errors import BadInput
from ..solvers.estimator import Estimator
from ..solvers.methods.plain import GD, SGD
from ..solvers.methods.saga import SAGA
from ..solvers.methods.svrg import SVRG
from ..solvers.penalties import NoPenalty
from ..solvers.problem import Problem
from ..solvers.quadratics import Quadratic
from .exact import matrix_power

LARGEST_SQUARED = 150  # a recursion with a longer state is stepped, not raised to a power
MOST_STEPS = 10**6


class Averages(NamedTuple):
    """Means over t < T."""

    squared_gradient: Scalar
    value: Scalar


class Covariance(NamedTuple):
    """Of two exchangeable vectors of weights on the n components."""

    same: Scalar
    different: Scalar


def exact_averages(
    problem: Problem,
    estimator: Estimator,
    x0: Array,
    step_size: Scalar,
    n_steps: int,
    copies: int = 1,
) -> Averages:
    if not (isinstance(problem, Quadratic) and isinstance(problem.penalty, NoPenalty)):
        raise BadInput("the moment recursion closes only for a quadratic sum with no penalty")
    if type(estimator) not in (GD, SGD, SVRG, SAGA) or estimator.sampling == "reshuffle":
        raise BadInput("the moment recursion covers gd, sgd, svrg and saga, without reshuffling")
    if estimator.sampling == "without-replacement" and estimator.batch_size > problem.n * copies:
        raise BadInput("a batch without replacement cannot exceed n")
    if max(n_steps, estimator.batch_size) > MOST_STEPS:
        raise BadInput(f"the moment recursion takes steps and batches of at most {MOST_STEPS}")
    recursion = Recursion(problem, estimator, step_size, copies, 0 * x0[..., 0] + 1)
    epoch = estimator.epoch_length if isinstance(estimator, SVRG) else n_steps
    state = _run(recursion, recursion.start(x0), epoch, n_steps)
    return Averages(state[..., -2][()] / n_steps, state[..., -1][()] / n_steps)


class Recursion:
    """The state is M, Q and the two running sums, flattened. Each matrix here acts on z."""

    def __init__(
        self, problem: Quadratic, estimator: Estimator, step_size: Scalar, copies: int, unit: Scalar
    ) -> None:
        self.problem, self.estimator, self.copies = problem, estimator, copies
        k, d = problem.n, problem.dim
        self.kinds = k if isinstance(estimator, SAGA) else 0
        self.size = 1 + d * (1 + self.kinds + isinstance(estimator, SVRG))
        identity = np.eye(self.size, dtype=int)
        one, self.y, memory = identity[:1], identity[1 : 1 + d], identity[1 + d :]
        self.table = memory[: self.kinds * d].reshape(self.kinds, d, self.size)
        self.gradients = problem.hessians @ self.y + problem.slopes[..., None] * one
        self.gradient = np.sum(self.gradients, axis=-3) / k
        self.value = self.y.T @ (self.gradient + problem.mean_slope[..., None] * one) / 2

        move = -_matrix(step_size) * self.y.T
        self.mean_step, self.refresh = identity + move @ self.gradient, identity
        self.sampled = self.gradients  # δ_j, whose batch mean is the random part of v
        self.chance, in_batch, in_table, in_both = _statistics(estimator, k * copies, unit)
        moves = move[..., None, :, :]
        self.noises = [(moves, moves, in_batch)]
        if isinstance(estimator, SVRG):
            self.sampled = problem.hessians @ (self.y - memory)
            self.refresh = identity + memory.T @ (self.y - memory)
        if isinstance(estimator, SAGA):
            self.sampled = self.gradients - self.table
            stores = _t(self.table) * _matrix(unit / copies)[..., None]
            refreshed = np.sum(_t(self.table) @ self.sampled, axis=-3)
            self.mean_step = self.mean_step + _matrix(self.chance) * refreshed
            self.noises += [(stores, stores, in_table), (moves, stores, in_both)]
            self.noises += [(stores, moves, in_both)]

    def start(self, x0: Array) -> Array:
        entries = self.problem.grads(x0, np.arange(self.kinds))
        memory = x0 if isinstance(self.estimator, SVRG) else entries.reshape(*x0.shape[:-1], -1)
        z = np.concatenate([0 * x0[..., :1] + 1, x0, memory], axis=-1)
        return _packed(_outer(z), _outer(entries), 0 * z[..., :2])

    def step(self, state: Array) -> Array:
        moment, entries, sums = self._unpacked(state)
        each = moment[..., None, :, :]
        squares = _congruent(self.sampled, each)
        if self.kinds:
            squares = squares + entries - _congruent(self.table, each)
            chance = _matrix(self.chance)[..., None]
            entries = (1 - chance) * entries + chance * _congruent(self.gradients, each)
        following = _congruent(self.mean_step, moment)
        for left, right, (same, different) in self.noises:
            a, b = (self.copies * np.sum(side @ self.sampled, axis=-3) for side in (left, right))
            diagonal = self.copies * np.sum(left @ squares @ _t(right), axis=-3)
            following = following + _matrix(different) * (a @ moment @ _t(b))
            following = following + _matrix(same - different) * diagonal
        forms = _t(self.gradient) @ self.gradient, self.value
        terms = np.stack([np.sum(form * moment, axis=(-1, -2)) for form in forms], axis=-1)
        return _packed(following, entries, sums + terms)

    def new_epoch(self, state: Array) -> Array:
        moment, entries, sums = self._unpacked(state)
        return _packed(_congruent(self.refresh, moment), entries, sums)

    def _unpacked(self, state: Array) -> tuple[Array, Array, Array]:
        leading, d, split = state.shape[:-1], self.problem.dim, self.size**2
        moment = state[..., :split].reshape(*leading, self.size, self.size)
        return moment, state[..., split:-2].reshape(*leading, self.kinds, d, d), state[..., -2:]


def _statistics(
    estimator: Estimator, count: int, unit: Scalar
) -> tuple[Scalar, Covariance, Covariance, Covariance]:
    """P(j ∈ J), and the covariances of j's share of I and of [j ∈ J]: each, and with each other."""
    n, m, others = count * unit, estimator.batch_size, max(count - 1, 1)
    if estimator.sampling == "with-replacement":
        missed = (1 - 1 / n) ** m
        spread, chance, pair = unit, 1 - missed, 1 - 2 * missed + (1 - 2 / n) ** m
    else:
        spread, chance, pair = (n - m) / others, m / n, m * (m - 1) / (n * others)
    share = spread / (m * n * n) * (0 if isinstance(estimator, GD) else 1)
    linked = (1 - chance) / n * (1 if estimator.index_sets == 1 else 0)
    return (
        chance,
        Covariance(share * (n - 1), -share),
        Covariance(chance * (1 - chance), pair - chance**2),
        Covariance(linked, -linked / others),
    )


def _run(recursion: Recursion, state: Array, epoch: int, n_steps: int) -> Array:
    if state.shape[-1] > LARGEST_SQUARED or n_steps < state.shape[-1]:
        for t in range(1, n_steps + 1):
            state = recursion.step(state)
            state = state if t % epoch else recursion.new_epoch(state)
        return state
    step, new_epoch = (_as_matrix(each, state) for each in (recursion.step, recursion.new_epoch))
    epochs, rest = divmod(n_steps, epoch)
    row = state[..., None, :]
    if epochs:
        row = row @ matrix_power(matrix_power(step, epoch) @ new_epoch, epochs)
    final: Array = row @ matrix_power(step, rest)
    return final[..., 0, :]


def _as_matrix(linear: Callable[[Array], Array], state: Array) -> Array:
    """The matrix that does to a row what `linear` does to a state."""
    size = state.shape[-1]
    basis = np.eye(size, dtype=int).reshape(size, *[1] * (state.ndim - 1), size)
    return np.moveaxis(linear(basis + np.zeros_like(state)), 0, -2)


def _t(matrix: Array) -> Array:
    return np.swapaxes(matrix, -1, -2)


def _matrix(scalar: Scalar) -> Array:
    return column(column(scalar))


def _outer(vector: Array) -> Array:
    outer: Array = vector[..., :, None] * vector[..., None, :]
    return outer


def _congruent(matrix: Array, moment: Array) -> Array:
    product: Array = matrix @ moment @ _t(matrix)
    return product


def _packed(moment: Array, entries: Array, sums: Array) -> Array:
    leading = sums.shape[:-1]
    return np.concatenate([moment.reshape(*leading, -1), entries.reshape(*leading, -1), sums], -1)
