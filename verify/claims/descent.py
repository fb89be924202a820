"""The sharp descent lemma, what follows from it for every method, and ProxGD and ProxSGD."""

from dataclasses import replace
from typing import Any

from ...solvers.arrays import Array, Scalar, column, inner, squared_norm
from ...solvers.loop import prox_step
from ...solvers.problem import Problem
from ..case import Case, space
from ..claim import Claim
from ..ranges import POINT, STEP
from ..symbols import Delta, K, L, S, T, eta, m, mu, quantity, rho, sigma2, stage_gap
from ..tree import at_every_node
from . import prox
from .common import (
    CONVEX_PENALTY,
    FINITE_SUM,
    PROXIMAL_PL,
    SMOOTH,
    gap_at,
    gradient_variance,
    rate,
    start_of,
    step_of,
)
from .nodes import levels_of
from .runs import WITH_OPTIMUM, WITH_PL, recursions, samples, shapes, trees

change = quantity("change", "F(y⁺) − F(y)", "F(y^+) - F(y)")
mapping = quantity("mapping", "‖G(y)‖²", r"\left\|G(y)\right\|^2")
decrease = quantity(
    "decrease", "P(y)", "P(y)", "−(2/η)·min over z of ⟨∇f(y), z − y⟩ + ‖z − y‖²/2η + g(z) − g(y)"
)
stride = quantity("stride", "‖y⁺ − y‖²", r"\left\|y^+ - y\right\|^2")
error = quantity("error", "‖∇f(y) − v‖²", r"\left\|\nabla f(y) - v\right\|^2")
next_gap = quantity("next_gap", "F(y⁺) − F*", "F(y^+) - F^*")
gap = quantity("gap", "F(y) − F*", "F(y) - F^*")

SHARP_STEP = K * rho**2 + rho <= 1
SHARP_RATE = S <= 2 * L * Delta / (rho * T)
PAPER_RATE = S <= 2 * L * Delta / (rho * (1 - 2 * rho) * T)
PL_RATE = stage_gap <= Delta / (eta * mu * T)
STEP_SIZE = {eta: rho / L}
RESTARTS = "So T = ⌈2/(ημ)⌉ steps halve the gap, and k restarted stages give Δ/2^k."


def model_decrease(problem: Problem, y: Array, step: Scalar) -> Scalar:
    """P(y). The minimum is at the exact gradient step."""
    full, g = problem.grad(y), problem.penalty
    z = prox_step(problem, y, full, column(step))
    model = inner(full, z - y) + squared_norm(z - y) / (2 * step) + g.value(z) - g.value(y)
    return -2 * model / step


def any_step(case: Case) -> dict[Any, Any]:
    problem, y = case.problem, case.feasible(case.y)
    following = prox_step(problem, y, case.v, column(case.eta))
    return {
        change: problem.value(following) - problem.value(y),
        decrease: model_decrease(problem, y, case.eta),
        mapping: squared_norm(problem.gradient_mapping(y, case.eta)),
        stride: squared_norm(following - y),
        error: squared_norm(problem.grad(y) - case.v),
        **{L: problem.lipschitz, eta: case.eta, "y": y, "y⁺": following},
    }


def steps_taken(case: Case) -> dict[Any, Any]:
    step, z = step_of(case), case.feasible(case.z)
    levels = (
        {prox.g_rise: case.g.value(y1) - case.g.value(z)}
        | prox.distances(x - column(step) * v, y1, z)
        for _, x, v, y1 in (level.step for level in levels_of(case))
    )
    return {**at_every_node(levels, z), eta: step, "y0": start_of(case), "z": z}


def gradient_step(case: Case) -> dict[Any, Any]:
    (level,) = levels_of(case)
    gaps = {next_gap: level.mean(gap_at(case, level.step.x_next)), gap: gap_at(case, level.step.x)}
    return gaps | {
        L: case.problem.lipschitz,
        rho: case.rho,
        mu: case.problem.mu,
        "y0": level.step.x,
    }


def pl_inequality(case: Case) -> dict[Any, Any]:
    problem, y = case.problem, case.feasible(case.y)
    measured = {gap: gap_at(case, y), decrease: model_decrease(problem, y, 1 / problem.lipschitz)}
    return measured | {mu: problem.mu, L: problem.lipschitz, "y": y}


step_taken = replace(
    prox.prox_three_point,
    name="step-taken",
    title="Each step that the solvers take is the prox step of their estimate",
    assumes=(CONVEX_PENALTY, "y₁ is the solver's next iterate, and y is its iterate minus ηv"),
    cases=[
        trees(method, shapes("n batch_size n_steps", (2, 1, 2)), z=POINT, epoch_length=2, **parts)
        for method in ("sgd", "svrg", "saga")
        for parts in ({"penalty": ("l1", "l1-box")}, {})
    ],
    measure=steps_taken,
)

ANY_STEP = {"y": POINT, "v": POINT, "eta": STEP}
descent_sharp = Claim(
    "descent-sharp",
    source="sharper",
    title="The descent of a prox step with any estimate, with exact constants",
    assumes=(SMOOTH, CONVEX_PENALTY, "y⁺ = prox_ηg(y − ηv), for any v and any η > 0"),
    then=change <= -eta / 2 * decrease - (1 / (2 * eta) - L / 2) * stride + eta / 2 * error,
    cases=(space(dim=1, n=1, penalty=("none", "l1", "box"), **ANY_STEP), space(**ANY_STEP)),
    measure=any_step,
    vectorized=True,
)
decrease_bound = replace(
    descent_sharp,
    name="decrease-bound",
    title="The model's decrease is at least the squared gradient mapping",
    assumes=(CONVEX_PENALTY,),
    then=mapping <= decrease,
)

gd_rate = Claim(
    "gd-rate",
    source="sharper",
    title="ProxGD's rate",
    assumes=(SMOOTH, CONVEX_PENALTY),
    given=SHARP_STEP.subs(K, 0),
    then=SHARP_RATE,
    cases=(
        trees("gd", shapes("n n_steps", (1, 1), (1, 2), (2, 4), (3, 8)), family=WITH_OPTIMUM),
        recursions("gd", shapes("n_steps", (100,), (5000,))),
    ),
    measure=rate,
    vectorized=True,
)

NOISY: dict[str, Any] = {"hessians": "equal", "family": WITH_OPTIMUM}
sgd_rate = Claim(
    "sgd-rate",
    source="sharper",
    title="ProxSGD's rate, down to a noise floor",
    assumes=(*FINITE_SUM, "the variance of ∇f_j(y) over j is at most σ² at every y"),
    given=rho <= 1,
    then=S <= SHARP_RATE.rhs + sigma2 / m,
    cases=(
        trees("sgd", shapes("n batch_size n_steps", (2, 1, 2), (2, 1, 7), (3, 2, 3)), **NOISY),
        recursions(
            "sgd",
            shapes("copies batch_size n_steps", (1, 1, 100), (500, 32, 2000), (2500, 1, 20000)),
            hessians="equal",
        ),
        samples("sgd", shapes("n batch_size n_steps", (2000, 16, 300)), hessians="equal"),
    ),
    measure=lambda case: rate(case) | {sigma2: gradient_variance(case)},
    vectorized=True,
    notes="The floor is real: f_j = (y ± 1)²/2 with η = 1/2 and m = 1 has E‖G‖² → 1/3.",
)

pl_families = Claim(
    "pl-families",
    source="test problems",
    title="The problems on which the PL rates are tested have the μ that they state",
    assumes="P is taken at η = 1/L",
    then=mu * gap <= decrease / 2,
    given=L > 0,  # a problem that is all penalty has no step 1/L
    cases=[space(family=family, y=POINT) for family in WITH_PL],
    measure=pl_inequality,
    vectorized=True,
)
gd_pl = Claim(
    "gd-pl",
    source="PL rates",
    title="ProxGD converges linearly under PL",
    assumes=(SMOOTH, CONVEX_PENALTY, PROXIMAL_PL),
    given=rho <= 1,
    then=next_gap <= (1 - eta * mu) * gap,
    where=STEP_SIZE,
    cases=trees("gd", shapes("n n_steps", (1, 1), (2, 1)), family=WITH_PL),
    measure=gradient_step,
    vectorized=True,
)
