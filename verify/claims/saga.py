"""ProxSAGA: Lemma 3, the rate that the paper promises, and the sharper and PL rates."""

from dataclasses import replace
from typing import Any

from sympy import Piecewise, Rational, sqrt

from ...solvers.methods.svrg import SVRG
from ..case import Case
from ..claim import Claim
from ..symbols import K, L, W, m, n, p, phi, rho, two_sets, variance, with_replacement
from . import nodes
from .common import EACH_SMOOTH, FINITE_POPULATION, FINITE_SUM, FRESH_BATCHES, PROXIMAL_PL, rate
from .descent import PAPER_RATE, PL_RATE, RESTARTS, SHARP_RATE, SHARP_STEP, STEP_SIZE
from .runs import WITH_OPTIMUM, WITH_PL, recursions, samples, shapes, trees

SMALL, LARGE = "n batch_size index_sets n_steps", "copies batch_size n_steps"
FILLED_TABLE = "the table starts with the gradients at y₀"
NODES = [
    trees("saga", shapes(SMALL, (2, 1, 1, 2)), family="quadratic", penalty="none", dim=1),
    trees("saga", shapes(SMALL, (2, 1, 1, 4), (3, 1, 1, 4), (3, 2, 1, 2))),
    trees("saga", shapes(SMALL, (2, 2, 1, 3)), sampling="with-replacement"),
    trees("saga", shapes(SMALL, (2, 1, 2, 3), (2, 2, 2, 2))),
]


def runs(families: tuple[str, ...], index_sets: tuple[int, ...]) -> list[Any]:
    tiny = shapes("n batch_size n_steps", (1, 1, 1), (1, 1, 4))
    small = shapes(SMALL, (2, 1, 2, 4), (3, 1, 2, 3), (2, 2, 2, 2), (2, 1, 1, 7), (2, 2, 1, 4))
    long = shapes(LARGE, (1, 1, 200), (500, 100, 1000), (1000, 10, 20000))
    large = shapes("n batch_size n_steps", (2000, 160, 150))
    return [
        trees("saga", tiny, family=families, dim=1, index_sets=index_sets),
        trees("saga", [s for s in small if s["index_sets"] in index_sets], family=families),
        recursions("saga", long, index_sets=index_sets, dim=(1, 1, 1, 2)),
        samples("saga", large, family=families[:3], index_sets=index_sets),
    ]


saga_unbiased = Claim(
    "saga-unbiased",
    source="Algorithm 2",
    title="ProxSAGA's estimate is unbiased",
    assumes=FRESH_BATCHES,
    then=nodes.UNBIASED,
    cases=NODES,
    measure=nodes.estimator_mean,
    vectorized=True,
)
saga_variance_identity = Claim(
    "saga-variance-identity",
    source="Algorithm 2",
    title="The exact variance of ProxSAGA's estimate",
    assumes=(FRESH_BATCHES, "the anchor of j is the iterate at which j last entered the table"),
    then=nodes.VARIANCE_IDENTITY,
    where={phi: FINITE_POPULATION},
    cases=NODES,
    measure=nodes.gradient_changes,
    vectorized=True,
)
saga_variance = Claim(
    "saga-variance",
    source="Lemma 3",
    title="ProxSAGA's variance is bounded by the distances to the table's points",
    assumes=(EACH_SMOOTH, FRESH_BATCHES),
    then=variance <= phi * L**2 / (n * m) * nodes.table_drift,
    where={phi: FINITE_POPULATION},
    cases=NODES,
    measure=nodes.estimator_error,
    vectorized=True,
)

saga_rate = Claim(
    "saga-rate",
    source="Section 7.4",
    title="ProxSAGA's rate",
    assumes=(*FINITE_SUM, FILLED_TABLE),
    given=(two_sets, m <= n, rho < Rational(1, 2), 16 * n**2 * rho**2 / m**3 + rho <= 1),
    then=PAPER_RATE,
    cases=runs(WITH_OPTIMUM, (2,)),
    measure=rate,
    vectorized=True,
    notes="The paper promises this result and does not print it. This is the form usually "
    "credited to Reddi, Sra, Póczos and Smola; here it is derived from saga-rate-sharp.",
)


def with_first_anchor(case: Case) -> dict[Any, Any]:
    options = {"batch_size": case.batch_size, "sampling": case.sampling}
    return rate(case, SVRG(epoch_length=case.n_steps, **options))


saga_rate_printed = replace(
    saga_rate,
    name="saga-rate-printed",
    source="Algorithm 2",
    title="If v never leaves the first anchor, the variance does not vanish",
    assumes=(*FINITE_SUM, "v = mean over I of (∇f_i(y) − ∇f_i(y₀)) + ∇f(y₀)"),
    cases=recursions("saga", shapes(LARGE, (1, 1, 1000), (1, 1, 10000)), index_sets=2, dim=1),
    measure=with_first_anchor,
    notes=(),
    corrected_by="saga-rate",
)

# Only then does the number of refreshed entries depend on the batch that made the step.
TIED_TO_THE_STEP = ~two_sets & with_replacement & (m > 1) & (n > 1)
saga_rate_sharp = Claim(
    "saga-rate-sharp",
    source="sharper",
    title="ProxSAGA's rate, with sharper constants, for one index set or two",
    assumes=(*FINITE_SUM, FILLED_TABLE),
    given=SHARP_STEP,
    then=SHARP_RATE,
    where={
        K: phi * W / m,
        W: Piecewise(
            (1 / (1 - sqrt(1 - p)) ** 2, TIED_TO_THE_STEP),
            ((1 - p + sqrt(1 - p + p**2)) ** 2 / p**2, True),
        ),
        p: Piecewise((1 - (1 - 1 / n) ** m, with_replacement), (m / n, True)),
        phi: FINITE_POPULATION,
    },
    cases=runs(WITH_OPTIMUM, (1, 2)),
    measure=rate,
    vectorized=True,
)
saga_pl = replace(
    saga_rate_sharp,
    name="saga-pl",
    source="PL rates",
    title="One stage of restarted ProxSAGA under PL",
    assumes=(*saga_rate_sharp.assumes, PROXIMAL_PL),
    then=PL_RATE,
    where={**saga_rate_sharp.where, **STEP_SIZE},
    cases=runs(WITH_PL, (1, 2)),
    notes=RESTARTS,
)
