"""The sharper rates and the PL rates: the descent lemma, summed, with each method's error."""

from typing import NamedTuple

from ..claim import Claim
from ..claims import descent, nodes, saga, svrg
from ..symbols import (
    Delta,
    Expr,
    Inner,
    K,
    L,
    S,
    T,
    W,
    eta,
    m,
    mu,
    n,
    phi,
    quantity,
    rho,
    sigma2,
    stage_gap,
    variance,
)
from . import anchors
from .algebra import square
from .anchors import STRIDES_NOT_NEGATIVE, drifts, strides, total
from .certificate import Certificate, Derived, Fact, Given, assumed, cited, defined, summed
from .one_step import PHI_NOT_NEGATIVE, at, gradient, model_decrease, y, y_bar, z

STEP = rho / L
decreases = total("decrease", " P(y)", "P(y)")
errors = total("error", "‖∇f(y) − v‖²", r"\left\|\nabla f(y) - v\right\|^2")
last_gap = quantity("last_gap", "E[F(y_T) − F*]", r"\mathbb{E}\left[F(y_T) - F^*\right]")
LEAST_VALUE = "F* is the least value of F"
LAST_GAP = Given(LEAST_VALUE, last_gap >= 0)
FIRST_GAP = Given(LEAST_VALUE, Delta >= 0)
K_DEFINED = defined(K, svrg.svrg_rate_sharp.where[K])


class Method(NamedTuple):
    error: Fact  # bounds the summed errors
    condition: Expr = descent.SHARP_STEP
    floor: Expr = 0
    w_not_negative: Fact | None = None


def _variance_reduced(lemma: Claim, totals: dict[Expr, Expr], drift: Fact, sign: Fact) -> Method:
    variances = summed("sum the variance bound", cited(lemma, {}), {variance: errors, **totals})
    error = Derived(
        "the errors are paid for by the steps",
        errors <= K * L**2 * strides,
        [(1, variances), (phi * L**2 / m, drift), (-(L**2) * strides, K_DEFINED)],
        needs=[PHI_NOT_NEGATIVE],
    )
    return Method(error, w_not_negative=sign)


def _svrg() -> Method:
    drift, sign = anchors.svrg_drift(), anchors.SVRG_W_NOT_NEGATIVE
    return _variance_reduced(svrg.svrg_variance, {nodes.drift: drifts}, drift, sign)


def _saga() -> Method:
    drift, sign = anchors.saga_drift(), anchors.SAGA_W_NOT_NEGATIVE
    return _variance_reduced(saga.saga_variance, {nodes.table_drift: n * drifts}, drift, sign)


def _total_decrease(method: Method) -> Fact:
    totals = {
        descent.change: last_gap - Delta,
        descent.decrease: decreases,
        descent.stride: strides,
        descent.error: errors,
    }
    lemma = cited(descent.descent_sharp, {eta: STEP})
    return Derived(
        "under the step condition, the steps' own descent outweighs their errors",
        decreases <= 2 * Delta / STEP + T * method.floor,
        [
            (2 / STEP, summed("sum the descent lemma, with D = y⁺ − y", lemma, totals)),
            (2 / STEP, LAST_GAP),
            (1, method.error),
            (strides / STEP**2, assumed(method.condition)),
        ],
        needs=[STRIDES_NOT_NEGATIVE],
    )


def _rate(claim: Claim, method: Method) -> Certificate:
    totals = {descent.mapping: T * S, descent.decrease: decreases}
    mappings = summed("sum ‖G‖² ≤ P", cited(descent.decrease_bound, {}), totals)
    terms = [(1 / T, _total_decrease(method)), (1 / T, mappings)]
    return Certificate([Derived("divide by T", claim.then, terms)])


def gd_rate() -> Certificate:
    return _rate(descent.gd_rate, Method(Given("ProxGD has v = ∇f(y)", errors <= 0), rho <= 1))


def sgd_rate() -> Certificate:
    error = Given("a batch mean has variance at most σ²/m", errors <= T * sigma2 / m)
    return _rate(descent.sgd_rate, Method(error, rho <= 1, sigma2 / m))


def svrg_rate_sharp() -> Certificate:
    return _rate(svrg.svrg_rate_sharp, _svrg())


def saga_rate_sharp() -> Certificate:
    return _rate(saga.saga_rate_sharp, _saga())


def _pl_at_any_step(at_most_one: Fact) -> Fact:
    """z is the prox step of size 1/L; the point ρ of the way to it competes with ȳ."""
    reference = quantity("decrease_at_L", "P_L(y)", "P_L(y)")
    partway = quantity("g_partway", "g(y + ρ(z − y))", r"g(y + \rho (z - y))")
    model = (
        rho * Inner(gradient, z - y) + rho**2 * square(z - y) / (2 * STEP) + partway - at("g", y)
    )
    least = Given("P is defined by a minimum", -STEP / 2 * model_decrease(y_bar, STEP) <= model)
    convex = Given(
        "convexity of g", partway <= (1 - rho) * at("g", y) + rho * at("g", z), needs=[at_most_one]
    )
    grows = Derived(
        "P only grows as the step shrinks from 1/L",
        reference <= descent.decrease,
        [
            (2 / STEP, least),
            (2 / STEP, convex),
            (-1, defined(descent.decrease, model_decrease(y_bar, STEP))),
            (1, defined(reference, model_decrease(z, 1 / L))),
        ],
    )
    pl = Given("the proximal PL inequality", mu * descent.gap <= reference / 2)
    return Derived(
        "PL at the method's step", 2 * mu * descent.gap <= descent.decrease, [(2, pl), (1, grows)]
    )


def gd_pl() -> Certificate:
    at_most_one = assumed(rho <= 1)
    instance = {descent.change: descent.next_gap - descent.gap, descent.error: 0, eta: STEP}
    conclusion = Derived(
        "the descent lemma with v = ∇f(y), and PL",
        descent.gd_pl.expanded(descent.gd_pl.then),
        [
            (1, cited(descent.descent_sharp, instance)),
            (STEP / 2, _pl_at_any_step(at_most_one)),
            (descent.stride / (2 * STEP), at_most_one),
        ],
        needs=[Given(STRIDES_NOT_NEGATIVE.name, descent.stride >= 0)],
    )
    return Certificate([conclusion])


def _stage(claim: Claim, method: Method) -> Certificate:
    assert method.w_not_negative is not None
    at_most_one = Derived(
        "the step condition implies ρ ≤ 1",
        rho <= 1,
        [
            (1, assumed(method.condition)),
            (rho**2 * W / m, PHI_NOT_NEGATIVE),
            (-(rho**2), K_DEFINED),
        ],
        needs=[method.w_not_negative],
    )
    totals = {descent.gap: T * stage_gap, descent.decrease: decreases}
    gaps = summed("sum PL over the stage", _pl_at_any_step(at_most_one), totals)
    terms = [(1 / (2 * mu * T), gaps), (1 / (2 * mu * T), _total_decrease(method))]
    conclusion = Derived("divide by 2μT", claim.expanded(claim.then), terms)
    long_enough = Given("for the halving only: a stage has T ≥ 2/(ημ) steps", STEP * mu * T >= 2)
    halving = Derived(
        "such a stage halves the gap",
        stage_gap <= Delta / 2,
        [(1, conclusion), (Delta / (2 * STEP * mu * T), long_enough)],
        needs=[FIRST_GAP],
    )
    return Certificate([conclusion], corollaries=[halving])


def svrg_pl() -> Certificate:
    return _stage(svrg.svrg_pl, _svrg())


def saga_pl() -> Certificate:
    return _stage(saga.saga_pl, _saga())
