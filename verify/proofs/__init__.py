"""Proofs that sympy checks, for all values of the parameters."""

from collections.abc import Callable
from functools import cache

from ..claim import Claim
from ..claims import CATALOGUE
from . import one_step, paper, sharp, slides
from .certificate import Certificate
from .checker import Proof, check

CERTIFICATES: dict[str, Callable[[], Certificate]] = {
    "prox-step": one_step.prox_step,
    "svrg-variance": one_step.svrg_variance,
    "saga-variance": one_step.saga_variance,
    "prox-three-point": one_step.prox_three_point,
    "young-step": one_step.young_step,
    "lyapunov-split": one_step.lyapunov_split,
    "descent-sharp": one_step.descent_sharp,
    "decrease-bound": one_step.decrease_bound,
    "svrg-rate": paper.svrg_rate,
    "svrg-minibatch-rate": paper.svrg_minibatch_rate,
    "saga-rate": paper.saga_rate,
    "gd-rate": sharp.gd_rate,
    "sgd-rate": sharp.sgd_rate,
    "svrg-rate-sharp": sharp.svrg_rate_sharp,
    "saga-rate-sharp": sharp.saga_rate_sharp,
    "gd-pl": sharp.gd_pl,
    "svrg-pl": sharp.svrg_pl,
    "saga-pl": sharp.saga_pl,
    "gradient-gap-bounds": slides.gradient_gap_bounds,
    "norm-test-rate": slides.norm_test_rate,
    "dynamic-sample-step": slides.dynamic_sample_step,
    "dynamic-sample-rate": slides.dynamic_sample_rate,
}


def proof_of(claim: Claim) -> Proof | None:
    """The checked certificate, if there is one. A changed copy of a claim has none."""
    certified = CATALOGUE.get(claim.name) is claim and claim.name in CERTIFICATES
    return _checked(claim.name) if certified else None


@cache
def _checked(name: str) -> Proof:
    return check(CERTIFICATES[name](), CATALOGUE[name], proof_of)
