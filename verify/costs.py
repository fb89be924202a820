"""The corollaries, Table 1 and the slides' table: derived from the rates, then counted in runs."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy
from sympy import Rational, ceiling, log

from ..solvers.known_optima import planted
from ..solvers.minimize import OPTIONS, minimize
from ..solvers.penalties import NoPenalty
from ..solvers.quadratics import Quadratic
from .claims import CATALOGUE, descent, slides
from .claims.calls import GRADIENT_CALLS
from .evaluate import Floats
from .results import Results, envelope
from .symbols import C, Delta, Expr, L, T, lam, m, m1, mu, n, parameter, rho, sigma2, two_sets
from .typeset import definition, typeset

kappa = parameter("kappa", "κ", r"\kappa", "L/μ, or L/λ", "positive")
epsilon = parameter("epsilon", "ε", r"\varepsilon", "the target", "positive")
accuracy = parameter("log_accuracy", "log(1/ε)", r"\log(1/\varepsilon)", "")
NONCONVEX, PL, CONVEX = "nonconvex", "PL", "strongly convex"
SIZES, TARGETS, MOST_STEPS = (27, 216, 1000, 8000), (1 / 4, 1 / 64), 11000
ENDLESS = 64000  # the n of a method whose cost does not depend on it
NOTES = (
    "ε bounds E‖G‖² for a nonconvex problem, and the gap otherwise. The orders are upper bounds, "
    "derived from the certified rates with L, Δ and the variance held fixed.",
    "With m₁ = n/m and m up to n^(2/3), the steps fall like m^(3/2): at least the linear speed-up "
    "that the paper states.",
    "counted/order is the range of counted gradient calls over the order, in runs of the "
    "guaranteed length as n and 1/ε grow.",
    "The slides quote costs for a fixed sample and for SGD from statistical learning theory. "
    "Those are not checked; the fixed batch here follows from dynamic-sample-step.",
)


class Row(NamedTuple):
    method: str
    claim: str
    regime: str
    source: str
    recipe: Mapping[Expr, Expr]


BIG_BATCH = n ** Rational(2, 3)
SVRG = {m: BIG_BATCH, m1: n ** Rational(1, 3), rho: Rational(1, 3)}
SAGA = {m: BIG_BATCH, rho: Rational(1, 5)}
ANY_BATCH = {m1: n / m, rho: m ** Rational(3, 2) / (3 * n)}
ROWS = (
    Row("gd", "gd-rate", NONCONVEX, "Table 1", {rho: 1}),
    Row("sgd", "sgd-rate", NONCONVEX, "Table 1", {m: 2 * sigma2 / epsilon, rho: 1}),
    Row("svrg", "svrg-rate-sharp", NONCONVEX, "Corollary 1", {m: 1, m1: n, rho: 1 / (3 * n)}),
    Row("svrg", "svrg-rate-sharp", NONCONVEX, "speed-up", ANY_BATCH),
    Row("svrg", "svrg-rate-sharp", NONCONVEX, "Corollary 2", SVRG),
    Row("saga", "saga-rate-sharp", NONCONVEX, "Table 1", SAGA),
    Row("gd", "gd-pl", PL, "Table 1", {rho: 1}),
    Row("svrg", "svrg-pl", PL, "Table 1", SVRG),
    Row("saga", "saga-pl", PL, "Table 1", SAGA),
    Row("dynamic", "dynamic-sample-rate", CONVEX, "slides", {slides.a: 1 / (1 - lam / (4 * L))}),
    Row("sgd", "dynamic-sample-step", CONVEX, "slides", {m: 2 * slides.omega / (lam * epsilon)}),
)


def schedule(row: Row) -> tuple[Expr, Expr]:
    """The steps in a stage, and the stages, after which the claim's bound is at most ε."""
    claim = CATALOGUE[row.claim]
    if row.method == "dynamic":
        shrinks = 1 - 1 / row.recipe[slides.a]  # the envelope's factor is 1/a at this a
        return log(C / epsilon) / shrinks, sympy.S.One
    bound = claim.expanded(claim.then.rhs).subs(row.recipe)
    if not bound.has(T):
        # One step's bound, factor·gap + noise, settles at noise/(1 − factor); 1 − x ≤ exp(−x).
        (gap,) = claim.then.rhs.free_symbols & {slides.gap, descent.gap}
        shrinks = 1 - bound.diff(gap)
        floor = sympy.cancel(bound.subs(gap, 0) / shrinks)
        return log(Delta / (epsilon - floor)) / shrinks, sympy.S.One
    if row.regime == PL:
        return sympy.solve(bound - Delta / 2, T)[0], log(Delta / epsilon) / log(2)
    return sympy.solve(bound - epsilon, T)[0], sympy.S.One


def calls(row: Row) -> tuple[Expr, Expr]:
    """Gradient calls and prox calls, up to rounding."""
    steps, stages = schedule(row)
    if row.method == "dynamic":
        growth = row.recipe[slides.a]
        return sympy.cancel(C / epsilon / (growth - 1)), steps  # Σ a^k, until a^k = C/ε
    per_stage = GRADIENT_CALLS[row.method].subs(two_sets, True).replace(ceiling, lambda x: x + 1)
    return stages * per_stage.subs(T, steps).subs(row.recipe), stages * steps


def order(cost: Expr) -> Expr:
    """The terms that can dominate as n, κ and 1/ε grow, without their constants."""
    cost = cost.replace(lambda e: isinstance(e, log) and e.has(epsilon), lambda _: accuracy)
    fixed = dict.fromkeys((Delta, sigma2, slides.omega, C, mu, lam), 1)
    conditioned = cost.has(mu, lam)
    cost = cost.subs(fixed).subs(L, kappa if conditioned else 1).subs(log(2), 1)
    terms = {term.as_coeff_Mul()[1] for term in sympy.Add.make_args(sympy.expand(cost))}

    def is_outgrown(term: Expr, other: Expr) -> bool:
        powers = (other / term).as_powers_dict()
        grows = all(powers[x] >= 0 for x in (n, kappa, accuracy)) and powers[epsilon] <= 0
        return term != other and grows and powers[m] == 0

    kept = sympy.Add(*(t for t in terms if not any(is_outgrown(t, other) for other in terms)))
    return sympy.collect(kept, accuracy)


def _problem(size: int, equal_hessians: bool) -> Quadratic:
    signs = np.resize([1.0, -1.0], size)[:, None]
    spread = signs[..., None] * np.array([[0, 0.5], [0.5, 0]]) * (not equal_hessians)
    zero = np.zeros(2)
    return planted(np.array([0.5, 0.25]), zero, zero, spread, signs * [1, 0], NoPenalty())


def counted_runs(row: Row, gradient_order: Expr) -> Iterator[dict[str, Any]]:
    steps, stages = schedule(row)
    noisy, x0 = row.method in ("sgd", "dynamic"), np.array([2.0, 0.0])
    for size in (ENDLESS,) if noisy else SIZES:
        problem = _problem(size, noisy)
        known = {n: size, L: problem.lipschitz, mu: problem.mu, lam: problem.mu, sigma2: 1}
        known |= {Delta: problem.value(x0) - problem.optimum, slides.omega: 1, m: 3}
        derived = {kappa: L / mu, accuracy: -log(epsilon), C: slides.dynamic_sample_rate.where[C]}
        for target in TARGETS:
            value = Floats(known | {epsilon: target}, derived)
            chosen = {key: float(value(sympy.S(each))) for key, each in row.recipe.items()}
            options = {
                "batch_size": round(chosen.get(m, 3 if row.method == "svrg" else 1)),
                "epoch_length": round(chosen.get(m1, 1)),
                "index_sets": 2,
                "growth": Fraction(chosen.get(slides.a, 2)),
            }
            if value(steps * stages) <= MOST_STEPS:
                run = minimize(
                    problem,
                    row.method,
                    x0=x0,
                    step_size=chosen.get(rho, 1) / problem.lipschitz,
                    n_steps=math.ceil(value(steps)),
                    stages=math.ceil(value(stages)),
                    **{k: v for k, v in options.items() if k in OPTIONS[row.method]},  # type: ignore[arg-type]
                )
                counts = {"gradient_calls": run.gradient_calls, "prox_calls": run.prox_calls}
                yield {"n": size, "tol": target, **counts, "order": float(value(gradient_order))}


def cost_table() -> Results:
    rows = []
    for row in ROWS:
        gradient_order, prox_order = map(order, calls(row))
        sizes = [definition(*pair).text for pair in row.recipe.items() if pair[0] != rho]
        rows.append(
            {
                "method": row.method,
                "setting": ", ".join(sizes) or "m = n",
                "regime": row.regime,
                "source": row.source,
                "claim": row.claim,
                "gradient_calls": typeset(gradient_order)._asdict(),
                "prox_calls": typeset(prox_order)._asdict(),
                "counted": list(counted_runs(row, gradient_order)),
            }
        )
    return envelope("costs", 0, {"rows": rows, "notes": list(NOTES)})
