"""A statement that is slightly too strong must be refuted."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sympy import Rational

from proxlemma.solvers import BadInput
from proxlemma.verify import CATALOGUE, Case, check_claim
from proxlemma.verify.claims import nodes, prox, svrg
from proxlemma.verify.claims.runs import samples, shapes
from proxlemma.verify.gauge import measure
from proxlemma.verify.judge import judge
from proxlemma.verify.symbols import L, eta, m, variance


def changed(name, **changes):
    return replace(CATALOGUE[name], name=f"{name} changed", **changes)


def scaled(name, factor):
    then = CATALOGUE[name].then
    return changed(name, then=then.lhs <= factor * then.rhs)


def tightened(name, factor):
    if name == "prox-step":
        return changed(name, then=prox.step_bound(factor * L / 2))
    if name == "prox-three-point":
        right = prox.reach / (2 * eta) - prox.missed / (2 * factor * eta)
        return changed(name, then=CATALOGUE[name].then.lhs <= right)
    return scaled(name, factor)


def assert_refuted(claim, seed):
    finding = check_claim(claim, seed=seed)
    assert finding.verdict == "refuted"
    assert finding.witness.exact
    assert Fraction(finding.witness.lhs) > Fraction(finding.witness.rhs)


@pytest.mark.parametrize("percent", [1, 10, 50])
@pytest.mark.parametrize(
    "name", ["prox-step", "svrg-variance", "saga-variance", "prox-three-point"]
)
def test_lemma_with_a_constant_too_small(name, percent, seed):
    assert_refuted(tightened(name, 1 - Rational(percent, 100)), seed)


THEOREM_1 = CATALOGUE["svrg-rate"]
NO_STEP_CONDITION = changed("svrg-rate", given=THEOREM_1.given[::2])
FAULTS = {
    "batch size squared": changed("svrg-variance", then=variance <= L**2 / m**2 * nodes.drift),
    "L from the mean": changed(
        "svrg-variance", cases=svrg.NODES[0], measure=svrg.with_smoothness_of_the_mean
    ),
    "g not convex": changed("prox-three-point-printed", corrected_by=None),
    "no step condition": NO_STEP_CONDITION,
    "40% of Theorem 1": scaled("svrg-rate", Rational(40, 100)),
    "90% of the sharp bound": scaled("svrg-rate-sharp", Rational(90, 100)),
    "90% of the sharp bound for ProxSAGA": scaled("saga-rate-sharp", Rational(90, 100)),
    "no noise floor": changed("sgd-rate", then=CATALOGUE["gd-rate"].then),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_statement_fault(fault, seed):
    assert_refuted(FAULTS[fault], seed)


def blind_spot(**settings):
    """Curvatures 1 and −0.98: the rare paths that explode carry the whole expectation."""
    spread = Fraction(99, 100)
    return Case(
        {"method": "svrg", "family": "planted", "n": 2, "dim": 1, "epoch_length": 100}
        | {"n_steps": 100, **settings},
        {"spectrum": [Fraction(1, 100)], "spread": [[[spread]], [[-spread]]], "y0": [1]}
        | {"mirror": [0], "target": [0], "noise": [[0], [0]], "rho": Fraction(45, 100)},
    )


def test_the_blind_spot_is_refuted_exactly():
    assert judge(NO_STEP_CONDITION, blind_spot(engine="moments")).tightness == pytest.approx(
        98.3, abs=0.05
    )


@pytest.mark.parametrize("draws", range(5))
def test_sampling_alone_never_says_held(draws):
    sampled = [blind_spot(engine="sampled", paths=100, seed=100 * draws + k) for k in range(10)]
    claim = replace(NO_STEP_CONDITION, cases=(), hard_cases=sampled)
    assert check_claim(claim, seed=draws).verdict in ("inconclusive", "refuted")


def test_a_sample_too_large_to_finish_is_refused():
    with pytest.raises(BadInput, match="at most 10,000,000,000 gradients"):
        measure(NO_STEP_CONDITION, blind_spot(engine="sampled", paths=10**6, seed=0).in_floats())


def test_sampling_refutes_a_false_rate_on_a_large_nonsmooth_sum(seed):
    large = samples("svrg", shapes(svrg.SMALL, (1000, 16, 2, 20)), family="planted", penalty="l1")
    finding = check_claim(replace(scaled("svrg-rate", Rational(1, 100)), cases=large), seed=seed)
    assert finding.verdict == "refuted"
    assert not finding.witness.exact
    assert "betting test" in finding.witness.confirmation
    assert np.size(finding.witness.numbers["noise"]) == 3000
