"""Problems with a certified lower bound on F* and, for the PL families, on μ.

`spread` has shape (..., n, dim, dim) and `noise` (..., n, dim). They are made symmetric and of
mean zero, then added to the components: that changes L, but neither F nor μ.
"""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from .arrays import Array, Scalar, apply, column, largest, maximum, mean_row, minimum
from .penalties import L1, Box, L1Box, NoPenalty, Penalty, clip, shrink
from .quadratics import Kinked, Quadratic, Wavy, with_spectrum

# The least value of f′²/2f for f = x² + 3sin²x is 0.17553…, near x = 2.2.
SINE_WELL_MU = Fraction(1755, 10000)


def around(hessian: Array, slope: Array, spread: Array, noise: Array, g: Penalty) -> Quadratic:
    """A sum whose mean has this Hessian and slope."""
    spread = (spread + np.swapaxes(spread, -1, -2)) / 2
    spread = spread - np.sum(spread, axis=-3, keepdims=True) / spread.shape[-3]
    noise = noise - mean_row(noise)[..., None, :]
    return Quadratic(hessian[..., None, :, :] + spread, slope[..., None, :] + noise, g)


def planted(
    eigenvalues: Array, mirror: Array, target: Array, spread: Array, noise: Array, g: Penalty
) -> Quadratic:
    """Indefinite components with a convex mean, any g, and the minimiser prox(target, 1)."""
    hessian, minimiser = with_spectrum(eigenvalues, mirror), g.prox(target, 1)
    subgradient = target - minimiser
    problem = around(hessian, -subgradient - apply(hessian, minimiser), spread, noise, g)
    return replace(problem, optimum=problem.value(minimiser), mu=-largest(-eigenvalues))


def singular_least_squares(
    eigenvalues: Array, mirror: Array, solution: Array, spread: Array, noise: Array
) -> Quadratic:
    """The mean is ‖A(x − solution)‖²/2 plus a constant; AᵀA has these eigenvalues, and zero."""
    spectrum = np.concatenate([eigenvalues, 0 * eigenvalues[..., :1]], axis=-1)
    problem = planted(spectrum, mirror, solution, spread, noise, NoPenalty())
    return replace(problem, mu=-largest(-eigenvalues))


def sine_well(weight: Scalar, spread: Array, noise: Array) -> Wavy:
    """F = Σ(x_i² + 3sin²x_i) + weight·‖x‖₁: nonconvex and nonsmooth, with F* = 0."""
    zero = 0 * noise[..., 0, :]
    hessian = 2 * np.eye(noise.shape[-1], dtype=int) + zero[..., None]
    mu = (zero[..., 0] + SINE_WELL_MU.numerator) / SINE_WELL_MU.denominator
    return Wavy(around(hessian, zero, spread, noise, L1(weight)), 0 * noise + 3, 0 * mu, mu)


def concave_ramp(b: Scalar, c: Scalar, spread: Array, noise: Array) -> Quadratic:
    """F = bx − cx²/2 on [0, 1], for c < b ≤ 2c: concave, with F* = 0."""
    problem = around(column(column(-c)), column(b), spread, noise, Box(0, 1))
    return replace(problem, optimum=0 * b, mu=(b - c) ** 2 / (2 * b - c))


def bowl(eigenvalues: Array, mirror: Array, kinks: Array, noise: Array) -> Kinked:
    """Strongly convex, not quadratic, least at 0. The gradient noise is the same everywhere."""
    hessian = with_spectrum(eigenvalues + column(largest(abs(kinks))), mirror)
    base = around(hessian, 0 * kinks, 0 * noise[..., None], noise, NoPenalty())
    mu = -largest(-eigenvalues)
    return Kinked(base, kinks[..., None, :] + 0 * noise, 0 * mu, mu)


def boxed(hessian: Array, slope: Array, spread: Array, noise: Array, g: L1Box) -> Quadratic:
    """An indefinite mean with ℓ₁ in a box. The bound on F* is exact if `hessian` is diagonal."""
    hessian = (hessian + np.swapaxes(hessian, -1, -2)) / 2
    diagonal = np.diagonal(hessian, axis1=-2, axis2=-1)
    # H − diag(curvature) is diagonally dominant, so a separable function lies below F.
    curvature = diagonal + abs(diagonal) - np.sum(abs(hessian), axis=-1)
    vertex = shrink(-slope, g.weight) / np.where(curvature > 0, curvature, 1)
    ends = [clip(x + 0 * slope, g.lower, g.upper) for x in (g.lower, g.upper, 0, vertex)]
    a, b, c, d = (curvature * x * x / 2 + slope * x + g.weight * abs(x) for x in ends)
    optimum = np.sum(minimum(minimum(a, b), minimum(c, d)), axis=-1)
    return replace(around(hessian, slope, spread, noise, g), optimum=optimum)


def with_lipschitz(problem: Quadratic, declared: Scalar) -> Quadratic:
    """The problem with L = `declared`, raised if need be to a proven bound, (tr H³²)^(1/32)."""
    power = problem.hessians
    for _ in range(4):
        power = power @ power
    bound = largest(np.sum(power * power, axis=(-1, -2)))
    for _ in range(5):
        bound = np.sqrt(bound)
    return replace(problem, lipschitz=maximum(bound, declared))
