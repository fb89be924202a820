"""Nonconvex sums whose smoothness constant is known by construction."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import (
    Array,
    Scalar,
    apply,
    column,
    inner,
    largest,
    mean_row,
    real_array,
    rows,
    squared_norm,
)
from .errors import BadInput
from .penalties import NoPenalty, Penalty
from .problem import Problem, checked_penalty


def with_spectrum(eigenvalues: Array, mirror: Array) -> Array:
    """The symmetric matrix with these eigenvalues, along the axes reflected in `mirror`.

    A reflection is rational and exactly orthogonal, so the spectrum is known without rounding.
    """
    length = column(column(squared_norm(mirror)))
    outer = mirror[..., :, None] * mirror[..., None, :]
    reflection = np.eye(mirror.shape[-1], dtype=int) - 2 * outer / np.where(length == 0, 1, length)
    matrix: Array = (reflection * eigenvalues[..., None, :]) @ reflection
    return matrix


def row_sum_bound(hessians: Array) -> Scalar:
    """Gershgorin's upper bound on the spectral norm of every matrix in the stack."""
    return largest(np.sum(abs(hessians), axis=-1), axes=2)


@dataclass(eq=False)
class Quadratic(Problem):
    """f_j(x) = xᵀH_j x/2 + b_jᵀx, with symmetric, possibly indefinite, H_j.

    `hessians` has shape (..., n, dim, dim) and `slopes` (..., n, dim).
    """

    hessians: Array
    slopes: Array
    penalty: Penalty = field(default_factory=NoPenalty)
    lipschitz: Scalar = None
    optimum: Scalar = None
    mu: Scalar = None

    def __post_init__(self) -> None:
        self.hessians = real_array("hessians", self.hessians)
        self.slopes = real_array("slopes", self.slopes)
        shape = self.slopes.shape[-2:]
        if len(shape) < 2 or self.hessians.shape[-3:] != (*shape, shape[1]):
            raise BadInput("hessians must have shape (n, dim, dim), and slopes (n, dim)")
        if self.hessians.ndim == 3 and self.hessians.dtype != object:
            lopsided = np.max(abs(self.hessians - np.swapaxes(self.hessians, -1, -2)))
            if not lopsided <= 1e-9 * np.max(abs(self.hessians)):
                raise BadInput("hessians must be finite and symmetric")
        if not isinstance(self.penalty, Penalty):
            self.penalty = checked_penalty(self.penalty, shape[1])
        self.n, self.dim = shape
        if self.lipschitz is None:
            self.lipschitz = row_sum_bound(self.hessians)

    @cached_property
    def mean_hessian(self) -> Array:
        mean: Array = np.sum(self.hessians, axis=-3) / self.n
        return mean

    @cached_property
    def mean_slope(self) -> Array:
        return mean_row(self.slopes)

    def grads(self, x: Array, idx: Array) -> Array:
        each: Array = apply(rows(self.hessians, idx, 2), x[..., None, :]) + rows(self.slopes, idx)
        return each

    def grad(self, x: Array, idx: Any = None) -> Array:
        if idx is not None:
            return super().grad(x, idx)
        full: Array = apply(self.mean_hessian, x) + self.mean_slope
        return full

    def smooth_value(self, x: Array) -> Scalar:
        return inner(apply(self.mean_hessian, x) / 2 + self.mean_slope, x)


class Bent(Problem):
    """A quadratic sum plus Σ_i heights[j, i]·bend(x_i) in each f_j."""

    curvature: int  # the smoothness constant of `bend`

    def __init__(self, base: Quadratic, heights: Array, optimum: Scalar = None, mu: Scalar = None):
        self.base, self.heights, self.optimum, self.mu = base, heights, optimum, mu
        self.n, self.dim, self.penalty = base.n, base.dim, base.penalty
        self.lipschitz = base.lipschitz + self.curvature * largest(abs(heights), axes=2)

    def bend(self, x: Array) -> Scalar:
        raise NotImplementedError

    def bend_slope(self, x: Array) -> Scalar:
        raise NotImplementedError

    def grads(self, x: Array, idx: Array) -> Array:
        bends = rows(self.heights, idx) * self.bend_slope(x)[..., None, :]
        each: Array = self.base.grads(x, idx) + bends
        return each

    def smooth_value(self, x: Array) -> Scalar:
        return self.base.smooth_value(x) + inner(mean_row(self.heights), self.bend(x))


class Kinked(Bent):
    """Bends by x|x|/2, whose curvature jumps from −1 to 1: the worst case of many lemmas."""

    curvature = 1

    def bend(self, x: Array) -> Scalar:
        return x * abs(x) / 2

    def bend_slope(self, x: Array) -> Scalar:
        return abs(x)


class Wavy(Bent):
    """Bends by sin²x."""

    curvature = 2

    def bend(self, x: Array) -> Scalar:
        return np.sin(x) ** 2

    def bend_slope(self, x: Array) -> Scalar:
        return np.sin(2 * x)
