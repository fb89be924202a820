"""The slides on sample size selection: strongly convex J, the norm test and growing batches."""

from collections import deque
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Max, Mul, Rational

from ...solvers.arrays import column, inner, squared_norm
from ...solvers.methods.dynamic import GeometricBatches
from ..betting import Samples
from ..case import Case, space
from ..claim import Claim
from ..ranges import POINT, Range
from ..symbols import C, Delta, L, T, beta, lam, m, parameter, quantity, theta
from .common import (
    FRESH_BATCHES,
    gap_at,
    gradient_variance,
    sampled_iterates,
)
from .nodes import levels_of
from .runs import samples, shapes, trees

a = parameter("a", "a", "a", "the growth factor: step k takes at least a^k samples")
omega = parameter("omega", "ω", r"\omega", "a bound on the variance of one sample's gradient")
factor = parameter("factor", "p", "p", "the factor by which the envelope shrinks at each step")
next_gap = quantity("J_next", "J(w⁺) − J*", "J(w^+) - J^*")
mean_gap = quantity("J_mean", "E[J(w_T) − J*]", r"\mathbb{E}\left[J(w_T) - J^*\right]")
mean_next_gap = quantity("J_mean_next", "E[J(w⁺) − J*]", r"\mathbb{E}\left[J(w^+) - J^*\right]")
gap = quantity("J_gap", "J(w) − J*", "J(w) - J^*")
miss = quantity("J_miss", "‖g − ∇J‖²", r"\left\|g - \nabla J\right\|^2")
agreement = quantity("J_agreement", "⟨∇J, g⟩", r"\left\langle \nabla J, g\right\rangle")
sampled = quantity("J_sampled", "‖g‖²", r"\left\|g\right\|^2", "g is the sampled gradient")
exact = quantity("J_exact", "‖∇J‖²", r"\left\|\nabla J\right\|^2")
length = quantity("J_length", "‖g‖", r"\left\|g\right\|")
exact_length = quantity("J_exact_length", "‖∇J‖", r"\left\|\nabla J\right\|")

STRONGLY_CONVEX = "J is λ-strongly convex, and its gradient is L-Lipschitz"
BOUNDED_VARIANCE = "the variance of one sample's gradient is at most ω at every point"
NORM_TEST = (theta >= 0, theta < 1, miss <= theta**2 * sampled)
CONVEX: dict[str, Any] = {"family": ("planted", "bowl"), "penalty": "none", "hessians": "equal"}
TESTED: dict[str, Any] = {"theta": Range(0, 1), "n": 1, **CONVEX}
RELATIVE_ERROR = Range(-1, 1, ("dim",))


def constants(case: Case) -> dict[Any, Any]:
    return {L: case.problem.lipschitz, lam: case.problem.mu}


def gap_and_gradient(case: Case) -> dict[Any, Any]:
    values = {gap: gap_at(case, case.w), exact: squared_norm(case.problem.grad(case.w))}
    return values | constants(case)


def inexact_step(case: Case) -> dict[Any, Any]:
    full = case.problem.grad(case.w)
    g = full + case.error * column(np.sum(abs(full), axis=-1))
    following = case.w - column((1 - case.theta) / case.problem.lipschitz) * g
    return gap_and_gradient(case) | {
        next_gap: gap_at(case, following),
        miss: squared_norm(g - full),
        agreement: inner(full, g),
        sampled: squared_norm(g),
        length: np.sqrt(squared_norm(g)),
        exact_length: np.sqrt(squared_norm(full)),
        **{theta: case.theta, "∇J": full, "sampled gradient": g},
    }


def sampled_step(case: Case) -> dict[Any, Any]:
    (level,) = levels_of(case)
    gaps = {mean_next_gap: level.mean(gap_at(case, level.step.x_next)), gap: gap_at(case, case.y0)}
    return gaps | constants(case) | {omega: gradient_variance(case), m: case.batch_size}


def growing_batches(case: Case) -> dict[Any, Any]:
    growth = Fraction(case.growth_percent, 100)
    case = replace(case, settings={**case.settings, "growth": growth})
    if case.engine == "sampled":
        estimator = GeometricBatches(growth=growth, sampling=case.sampling)
        (last,) = deque(sampled_iterates(case, estimator, case.y0), maxlen=1)
        final = Samples(np.maximum(gap_at(case, last), 0))
    else:
        (level,) = deque(levels_of(case), maxlen=1)
        final = level.mean(gap_at(case, level.step.x_next))
    run = {mean_gap: final, Delta: gap_at(case, case.y0), T: case.n_steps, a: growth}
    return run | constants(case) | {omega: gradient_variance(case)}


gradient_gap_bounds = Claim(
    "gradient-gap-bounds",
    source="slides",
    title="The gap and the squared gradient bound each other",
    assumes=STRONGLY_CONVEX,
    then=(lam / (2 * L**2) * exact <= gap, gap <= exact / lam),
    cases=space(w=POINT, n=1, **CONVEX),
    measure=gap_and_gradient,
    vectorized=True,
    notes="The sharp constants are 1/2L and 1/2λ.",
)
gradient_gap_bounds_printed = replace(
    gradient_gap_bounds,
    name="gradient-gap-bounds-printed",
    title="With J² in place of L², the lower bound fails near the minimiser",
    given=gap > 0,
    then=lam / (2 * gap**2) * exact <= gap,
    notes="The slides take J* = 0.",
    corrected_by="gradient-gap-bounds",
)

norm_test_bounds = Claim(
    "norm-test-bounds",
    source="slides",
    title="A gradient that passes the norm test is a descent direction",
    given=NORM_TEST,
    then=(
        (1 - theta) * length <= exact_length,
        exact_length <= (1 + theta) * length,
        (1 - theta**2) * sampled + exact <= 2 * agreement,
    ),
    cases=space(w=POINT, error=RELATIVE_ERROR, **TESTED),
    measure=inexact_step,
    vectorized=True,
)
norm_test_bounds_printed = replace(
    norm_test_bounds,
    name="norm-test-bounds-printed",
    title="With the square on ‖g‖ and a sign lost, the bound fails for a short g",
    then=(1 - theta**2 - (1 - theta) ** 2) * length <= 2 * agreement,
    corrected_by="norm-test-bounds",
)
norm_test_rate = replace(
    norm_test_bounds,
    name="norm-test-rate",
    title="Steps that pass the norm test converge linearly",
    assumes=(STRONGLY_CONVEX, "w⁺ = w − (1 − θ)g/L"),
    then=next_gap <= (1 - beta * lam / L) * gap,
    where={beta: Mul(Rational(1, 2), 1 - theta, evaluate=False)},
)

ONE = Fraction(1)
dynamic_sample_step = Claim(
    "dynamic-sample-step",
    source="slides",
    title="One step of size 1/L with a sampled gradient",
    assumes=(STRONGLY_CONVEX, BOUNDED_VARIANCE, FRESH_BATCHES, "w⁺ = w − g/L"),
    then=mean_next_gap <= (1 - lam / (2 * L)) * gap + omega / (2 * L * m),
    cases=trees(
        "sgd", shapes("n batch_size", (2, 1), (3, 2), (4, 3)), n_steps=1, rho=ONE, **CONVEX
    ),
    measure=sampled_step,
    vectorized=True,
)
GROWING = "n growth_percent n_steps"
dynamic_sample_rate = Claim(
    "dynamic-sample-rate",
    source="slides",
    title="Batches that grow geometrically converge linearly",
    assumes=(STRONGLY_CONVEX, BOUNDED_VARIANCE, FRESH_BATCHES, "the step size is 1/L"),
    given=a > 1,
    then=mean_gap <= C * factor**T,
    where={factor: Max(1 - lam / (4 * L), 1 / a), C: Max(Delta, 2 * omega / lam)},
    cases=(
        trees("dynamic", shapes(GROWING, (2, 200, 1), (3, 125, 3), (3, 150, 5)), rho=ONE, **CONVEX),
        samples("dynamic", shapes(GROWING, (4000, 110, 80)), rho=ONE, **CONVEX),
    ),
    measure=growing_batches,
    vectorized=True,
    notes=(
        "It is also true with ⌊a^k⌋ samples at step k.",
        "As printed in our copy, the slides invert κ, bound E(J_(k+1) − J_k) where E J_k − J* is "
        "meant, and leave C and one cell of their table blank.",
    ),
)
