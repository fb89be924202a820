"""ProxSVRG: Lemma 2, Theorems 1 and 2, their errata, and the sharper and PL rates."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np
from sympy import Eq, Mod, Piecewise, Rational, ceiling, floor, pi, sin

from ...solvers.quadratics import row_sum_bound
from ..case import Case
from ..claim import Claim
from ..symbols import Delta, K, L, S, T, W, m, m1, n, parameter, phi, rho, variance
from . import nodes
from .common import EACH_SMOOTH, FINITE_POPULATION, FINITE_SUM, FRESH_BATCHES, PROXIMAL_PL, rate
from .descent import PAPER_RATE, PL_RATE, RESTARTS, SHARP_RATE, SHARP_STEP, STEP_SIZE
from .runs import WITH_OPTIMUM, WITH_PL, recursions, samples, shapes, trees

SMALL, LARGE = "n batch_size epoch_length n_steps", "copies batch_size epoch_length n_steps"
NODES = [
    trees("svrg", shapes(SMALL, (2, 1, 2, 2)), family="quadratic", penalty="none", dim=1),
    trees("svrg", shapes(SMALL, (2, 1, 2, 4), (3, 1, 2, 4), (2, 1, 3, 5))),
    trees("svrg", shapes(SMALL, (2, 2, 2, 3), (3, 2, 2, 2)), sampling="with-replacement"),
    trees("svrg", shapes(SMALL, (3, 2, 2, 2), (2, 2, 2, 4), (2, 1, 1, 3), (4, 1, 3, 3))),
]


def runs(families: tuple[str, ...]) -> list[Any]:
    tiny = shapes(SMALL, (1, 1, 1, 1), (1, 1, 1, 4), (1, 1, 2, 8))
    small = shapes(SMALL, (2, 1, 2, 2), (2, 1, 3, 6), (2, 2, 2, 4), (3, 1, 4, 4), (3, 2, 3, 3))
    long = shapes(LARGE, (1, 1, 100, 100), (500, 100, 10, 500), (1000, 1, 2000, 6000))
    return [
        trees("svrg", tiny, family=families, dim=1),
        trees("svrg", small, family=families),
        recursions("svrg", long),
        samples("svrg", shapes(SMALL, (2000, 158, 12, 240)), family=families[:3]),
    ]


svrg_unbiased = Claim(
    "svrg-unbiased",
    source="Algorithm 1",
    title="ProxSVRG's estimate is unbiased",
    assumes=FRESH_BATCHES,
    then=nodes.UNBIASED,
    cases=NODES,
    measure=nodes.estimator_mean,
    vectorized=True,
    notes="Algorithm 1, as printed in our copy, asks for η > 1 and sums over j = 2 … n + 1.",
)
svrg_variance_identity = Claim(
    "svrg-variance-identity",
    source="Algorithm 1",
    title="The exact variance of ProxSVRG's estimate",
    assumes=(FRESH_BATCHES, "every anchor is the snapshot"),
    then=nodes.VARIANCE_IDENTITY,
    where={phi: FINITE_POPULATION},
    cases=NODES,
    measure=nodes.gradient_changes,
    vectorized=True,
)
svrg_variance = Claim(
    "svrg-variance",
    source="Lemma 2",
    title="ProxSVRG's variance is bounded by the distance to the snapshot",
    assumes=(EACH_SMOOTH, FRESH_BATCHES),
    then=variance <= phi * L**2 / m * nodes.drift,
    where={phi: FINITE_POPULATION},
    cases=NODES,
    measure=nodes.estimator_error,
    vectorized=True,
)


def with_smoothness_of_the_mean(case: Case) -> dict[Any, Any]:
    mean_hessian = case.problem.mean_hessian[..., None, :, :]  # type: ignore[attr-defined]
    return nodes.estimator_error(case) | {L: row_sum_bound(mean_hessian)}


svrg_variance_printed = replace(
    svrg_variance,
    name="svrg-variance-printed",
    title="The variance bound fails if only the mean f is L-smooth",
    assumes=("f is L-smooth; its components need not be", FRESH_BATCHES),
    then=variance <= L**2 / m * nodes.drift,
    where={},
    cases=NODES[0],
    measure=with_smoothness_of_the_mean,
    corrected_by="svrg-variance",
)

WHOLE_EPOCHS = Eq(Mod(T, m1), 0)
svrg_rate = Claim(
    "svrg-rate",
    source="Theorem 1",
    title="ProxSVRG's rate",
    assumes=FINITE_SUM,
    given=(rho < Rational(1, 2), 4 * rho**2 * m1**2 / m + rho <= 1, WHOLE_EPOCHS),
    then=PAPER_RATE,
    cases=runs(WITH_OPTIMUM),
    measure=rate,
    vectorized=True,
    notes=(
        "The bound is never attained: the left side is at most 1 − 2ρ times the right.",
        "As printed in our copy, the theorem names Algorithm 2, which has no epochs.",
        "In the printed proof g stands for L from (12) on, and (12) needs 1/2η on ‖y⁺ − ȳ‖². "
        "(16), the chain after it and the first formula for c_t are garbled, and (17) and (18) "
        "have wrong indices. (13)–(15), (19) and (20) are true but weaker: they end in "
        "4L/(ρ(1 − 4ρ)).",
        "Corollary 1's count of prox calls should be of order n/ε. Table 1's PL columns should "
        "carry κ = L/μ, and its orders are upper bounds: O, not Θ.",
        "The experiment's tuned steps for ProxSVRG and ProxSAGA lie outside every theorem here.",
    ),
)

THIRD = Fraction(1, 3)
RECIPE = (Eq(m, floor(n ** Rational(2, 3))), Eq(rho, Rational(1, 3)), WHOLE_EPOCHS)
RECIPE_TREES = trees(
    "svrg",
    shapes(SMALL, (1, 1, 1, 1), (2, 1, 1, 6), (3, 2, 1, 3), (4, 2, 1, 2)),
    family=WITH_OPTIMUM,
    rho=THIRD,
)
svrg_minibatch_rate = Claim(
    "svrg-minibatch-rate",
    source="Theorem 2",
    title="ProxSVRG's rate with batches of n^(2/3)",
    assumes=FINITE_SUM,
    given=(Eq(m1, floor(n ** Rational(1, 3))), *RECIPE),
    then=S <= 18 * L * Delta / T,
    cases=(
        RECIPE_TREES,
        recursions(
            "svrg",
            shapes(LARGE, (4, 4, 2, 20), (500, 100, 10, 500), (1372, 196, 14, 4578)),
            rho=THIRD,
        ),
        samples("svrg", shapes(SMALL, (1000, 100, 10, 200)), rho=THIRD),
    ),
    measure=rate,
    vectorized=True,
)

first_value = parameter("first_value", "F(y₀)", "F(y_0)", "")
least_value = parameter("least_value", "F*", "F^*", "")


def with_both_values(case: Case) -> dict[Any, Any]:
    values = rate(case)
    return values | {
        first_value: case.problem.value(values["y0"]),
        least_value: case.problem.optimum,
    }


svrg_minibatch_rate_printed_bracket = replace(
    svrg_minibatch_rate,
    name="svrg-minibatch-rate-printed-bracket",
    title="With the bracket closed before F*, the bound can be negative",
    then=S <= (18 * L * first_value - least_value) / T,
    cases=trees("svrg", shapes(SMALL, (1, 1, 1, 1)), family="planted", rho=THIRD),
    measure=with_both_values,
    corrected_by="svrg-minibatch-rate",
)

# A flat direction, coupled to a steep one by the noise alone. No small or sampled case shows this.
COUPLING = np.array([[0, 7], [7, 0]]) * Fraction(1, 10)
LONG_EPOCH = Case(
    {"method": "svrg", "engine": "moments", "family": "planted", "dim": 2, "n": 2, "copies": 1372}
    | {"batch_size": 196, "epoch_length": 915, "n_steps": 4575, "sampling": "with-replacement"},
    {"spectrum": [Fraction(1, 2000), Fraction(1, 2)], "spread": [COUPLING, -COUPLING]}
    | {"mirror": [0, 0], "target": [0, 0], "noise": [[0, 0], [0, 0]], "y0": [1, 0]}
    | {"rho": THIRD, "lipschitz": 1},
)
svrg_minibatch_rate_printed_epoch = replace(
    svrg_minibatch_rate,
    name="svrg-minibatch-rate-printed-epoch",
    title="With epochs of n/3 steps in place of n^(1/3), the bound fails on long runs",
    given=(Eq(m1, ceiling(n / 3)), *RECIPE),
    cases=RECIPE_TREES,
    hard_cases=[LONG_EPOCH],
    corrected_by="svrg-minibatch-rate",
)

svrg_rate_sharp = Claim(
    "svrg-rate-sharp",
    source="sharper",
    title="ProxSVRG's rate, with sharper constants than Theorem 1",
    assumes=FINITE_SUM,
    given=SHARP_STEP,
    then=SHARP_RATE,
    where={
        K: phi * W / m,
        W: Piecewise((0, Eq(m1, 1)), (1 / (4 * sin(pi / (4 * m1 - 2)) ** 2), True)),
        phi: FINITE_POPULATION,
    },
    cases=runs(WITH_OPTIMUM),
    measure=rate,
    vectorized=True,
)
svrg_pl = replace(
    svrg_rate_sharp,
    name="svrg-pl",
    source="PL rates",
    title="One stage of restarted ProxSVRG under PL",
    assumes=(*FINITE_SUM, PROXIMAL_PL),
    then=PL_RATE,
    where={**svrg_rate_sharp.where, **STEP_SIZE},
    cases=runs(WITH_PL),
    notes=RESTARTS,
)
