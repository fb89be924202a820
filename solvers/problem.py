"""F = f + g, where f is the mean of n functions f_j, each L-smooth, and g is a penalty."""

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array, Scalar, column, mean_row, real_array
from .errors import BadInput, positive, whole
from .penalties import NoPenalty, Penalty


class Problem:
    """A subclass sets the attributes and gives `grads` and `smooth_value`."""

    n: int
    dim: int
    penalty: Penalty
    lipschitz: Scalar = None  # an upper bound on the smoothness constant of every f_j
    ridge: float = 0  # every f_j holds ridge·‖x‖²/2
    optimum: Scalar = None  # a lower bound on F*, where one is known
    mu: Scalar = None  # a lower bound on the proximal PL constant, where one is known

    def grads(self, x: Array, idx: Array) -> Array:
        """∇f_j(x) for each j in idx, as rows."""
        raise NotImplementedError

    def smooth_value(self, x: Array) -> Scalar:
        """f(x)."""
        raise NotImplementedError

    def grad(self, x: Array, idx: Any = None) -> Array:
        """The mean gradient over idx: an int, a sequence with repeats, or None for all."""
        return mean_row(self.grads(x, np.arange(self.n) if idx is None else np.atleast_1d(idx)))

    def value(self, x: Array) -> Scalar:
        return self.smooth_value(x) + self.penalty.value(x)

    def prox(self, v: Array, step: Scalar) -> Array:
        return self.penalty.prox(v, step)

    def gradient_mapping(self, x: Array, step_size: Scalar) -> Array:
        """G(x) = (x − prox(x − η∇f(x)))/η, which is zero exactly at the stationary points."""
        step = column(step_size)
        mapping: Array = (x - self.prox(x - step * self.grad(x), step)) / step
        return mapping


class FiniteSum(Problem):
    """Your own problem: `grad(x, j)` is ∇f_j(x) and, if given, `value(x, j)` is f_j(x)."""

    def __init__(
        self,
        grad: Callable[[Array, int], Any],
        n: int,
        dim: int,
        *,
        value: Callable[[Array, int], Any] | None = None,
        penalty: Penalty | None = None,
        lipschitz: float | None = None,
    ) -> None:
        if not callable(grad) or not (value is None or callable(value)):
            raise BadInput("grad and value must be functions, grad(x, j) and value(x, j)")
        self.n, self.dim = whole("n", n), whole("dim", dim)
        self.penalty = checked_penalty(penalty, self.dim)
        self.lipschitz = None if lipschitz is None else positive("lipschitz", lipschitz)
        self._grad, self._value = grad, value

    def grads(self, x: Array, idx: Array) -> Array:
        points, indices = np.broadcast_arrays(x[..., None, :], np.asarray(idx)[..., None])
        each = zip(points.reshape(-1, self.dim), indices[..., 0].ravel(), strict=True)
        return np.array([self._one_grad(point, int(j)) for point, j in each]).reshape(points.shape)

    def _one_grad(self, x: Array, j: int) -> Array:
        # Both copies guard against code that works in place.
        gradient = np.array(real_array("grad(x, j)", self._grad(x.copy(), j)), ndmin=1)
        if gradient.shape != x.shape:
            raise BadInput(f"grad(x, {j}) has shape {gradient.shape}, but x has shape {x.shape}")
        return gradient

    def smooth_value(self, x: Array) -> Scalar:
        if self._value is None:
            raise NotImplementedError("this FiniteSum was given no value function")
        if x.ndim > 1:
            return np.array([self.smooth_value(point) for point in x])
        return sum(self._value(x.copy(), j) for j in range(self.n)) / self.n


def checked_penalty(penalty: Penalty | None, dim: int) -> Penalty:
    """`penalty`, or none, once it is known to act on points of this dimension."""
    if penalty is None:
        return NoPenalty()
    if not isinstance(penalty, Penalty):
        raise BadInput(f"penalty must be a Penalty such as L1(0.1), not {penalty!r}")
    try:
        fits = np.shape(penalty.prox(np.zeros(dim, dtype=int), 1)) == (dim,)
    except (ValueError, IndexError):
        fits = False
    if not fits:
        raise BadInput(f"the {type(penalty).__name__} penalty does not fit {dim} coordinates")
    return penalty
