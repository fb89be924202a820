"""Linear models: f_j(x) = loss(z_j·x, y_j) + ridge·‖x‖²/2, where z_j is row j of X."""

import math
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Array, Scalar, apply, column, squared_norm
from .errors import BadInput, one_of, positive
from .losses import LOSSES
from .matrices import (
    Matrix,
    as_labels,
    as_matrix,
    compacted,
    is_sparse,
    squared_row_norm_bound,
    squared_row_norms,
)
from .penalties import Ball, Box, ElasticNet, L1Box, Penalty, Simplex
from .problem import Problem, checked_penalty

ABOVE_ROUNDING = 1 + 1e-6  # covers a sum of up to 1e9 terms


class LinearProblem(Problem):
    """The mean loss over the rows of X, an array or any scipy.sparse matrix, plus a penalty.

    With t = z·x the losses are `squared` (t − y)²/2, `logistic` log(1 + e^(−yt)), `sigmoid`
    1/(1 + e^(yt)) and `nnpca` −t², which needs no y. For logistic and sigmoid the smaller of
    two labels becomes −1 and the larger +1. There is no intercept: add a column of ones.
    """

    def __init__(
        self,
        X: Any,
        y: Any = None,
        loss: str = "squared",
        penalty: Penalty | None = None,
        ridge: Scalar = 0,
    ) -> None:
        self.loss = one_of("loss", loss, LOSSES)
        self.ridge = float(positive("ridge", ridge, or_zero=True))
        self.X = as_matrix(X)
        self.n, self.dim = self.X.shape
        self.y = _labels(y, self.n, loss)
        self.penalty = checked_penalty(penalty, self.dim)

    @cached_property
    def lipschitz(self) -> float:
        """The largest smoothness constant of any f_j, rounded up."""
        exact = LOSSES[self.loss].curvature * squared_row_norm_bound(self.X) + Fraction(self.ridge)
        nearest = float(exact)
        return nearest if nearest >= exact else math.nextafter(nearest, math.inf)

    @cached_property
    def optimum(self) -> float | None:
        """A lower bound on F*, or None if F may be unbounded below."""
        if type(self.penalty).__module__ != Penalty.__module__:
            return None  # only our own penalties are known not to be negative
        if self.loss != "nnpca":
            return 0.0
        l2 = np.min(self.penalty.l2) if isinstance(self.penalty, ElasticNet) else 0
        # F(x) ≥ −fall·‖x‖², by Cauchy–Schwarz.
        fall = np.mean(squared_row_norms(self.X)) * ABOVE_ROUNDING - (self.ridge + l2) / 2
        bound = 0.0 if fall <= 0 else -float(fall) * _squared_reach(self.penalty, self.dim)
        return bound if math.isfinite(bound) else None

    @cached_property
    def compact(self) -> Matrix:
        """X in the form that the kernels read fastest."""
        return compacted(self.X)

    def dloss(self, margin: Scalar, y: Scalar) -> Scalar:
        """The derivative of the loss in the margin z·x."""
        return LOSSES[self.loss].slope(margin, y)

    def grads(self, x: Array, idx: Array) -> Array:
        idx = np.asarray(idx)
        batch = self.X[idx.ravel()].toarray() if is_sparse(self.X) else self.X[idx.ravel()]
        batch = batch.reshape(*idx.shape, self.dim)
        slopes = self.dloss(apply(batch, x), self.y[idx])
        gradients: Array = column(slopes) * batch + self.ridge * x[..., None, :]
        return gradients

    def grad(self, x: Array, idx: Any = None) -> Array:
        x = np.asarray(x)
        if idx is None:
            return self.grad_rows(x, self.X, self.y)
        idx = np.atleast_1d(idx)
        if idx.ndim == 1:
            return self.grad_rows(x, self.X[idx], self.y[idx])
        return super().grad(x, idx)

    def grad_rows(self, x: Array, X: Any, y: Array) -> Array:
        """The mean gradient over these rows and labels."""
        slopes = self.dloss(_times(x, X.T), y)
        gradient: Array = _times(slopes, X) / X.shape[0] + self.ridge * x
        return gradient

    def smooth_value(self, x: Array) -> Scalar:
        x = np.asarray(x)
        losses = LOSSES[self.loss].value(_times(x, self.X.T), self.y)
        return np.mean(losses, axis=-1) + self.ridge * squared_norm(x) / 2


def _times(x: Array, matrix: Any) -> Array:
    """x @ matrix, for any number of leading axes, which scipy.sparse does not take."""
    flat = x if x.ndim <= 2 else x.reshape(-1, x.shape[-1])
    product: Array = (flat @ matrix).reshape(*x.shape[:-1], -1)
    return product


def _labels(y: Any, n: int, loss: str) -> Array:
    if LOSSES[loss].labels == "none":
        return np.zeros(n)
    if y is None:
        raise BadInput(f"the {loss} loss needs labels y, one per row of X")
    labels = as_labels(y, n)
    return _signs(labels, loss) if LOSSES[loss].labels == "signs" else labels


def _signs(labels: Array, loss: str) -> Array:
    low, high = labels.min(), labels.max()
    if np.any((low < labels) & (labels < high)) or (low == high and low not in (-1, 0, 1)):
        classes = np.unique(labels)
        shown = ", ".join(f"{label:g}" for label in classes[:4]) + ", …" * (len(classes) > 4)
        raise BadInput(
            f"the {loss} loss needs two classes, such as −1/+1 or 0/1, "
            f"but the labels have {len(classes)}: {shown}"
        )
    return np.where(labels > (low if low < high else 0), 1.0, -1.0)


def _squared_reach(penalty: Penalty, dim: int) -> float:
    """An upper bound on ‖x‖² over the domain of the penalty."""
    if isinstance(penalty, Box | L1Box):
        corner = np.maximum(abs(penalty.lower), abs(penalty.upper)) * np.ones(dim)
        return float(squared_norm(corner)) * ABOVE_ROUNDING
    if isinstance(penalty, Ball | Simplex):
        radius = penalty.radius if isinstance(penalty, Ball) else penalty.total
        return float(np.max(radius)) ** 2 * ABOVE_ROUNDING
    return math.inf
