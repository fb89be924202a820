"""The checker must reject every damaged certificate, and every certificate for a damaged claim."""

from dataclasses import replace

import pytest
import sympy

from proxlemma.verify import CATALOGUE
from proxlemma.verify.proofs import CERTIFICATES, proof_of
from proxlemma.verify.proofs.algebra import is_evident, is_zero, square
from proxlemma.verify.proofs.certificate import ONE, Certificate, Derived, Fact, Given, summed
from proxlemma.verify.proofs.checker import Rejected, _Checker, check
from proxlemma.verify.proofs.one_step import a, b
from proxlemma.verify.symbols import Inner, L, S, T, W, m, m1, rho, stage_gap, theta


def rejection(certificate, claim):
    return check(certificate, claim, proof_of).rejection


@pytest.mark.parametrize("name", CERTIFICATES)
def test_each_wrong_multiplier_or_sign_is_rejected(name):
    certificate, claim = CERTIFICATES[name](), CATALOGUE[name]
    checker = _Checker(claim, proof_of)
    conditions = frozenset(each.xreplace(certificate.meanings) for each in claim.hypotheses)
    for fact in (*certificate.conclusions, *certificate.corollaries):
        checker.check(fact, conditions)
    steps = [pair for pair in checker.checked if getattr(pair[0], "terms", ())]
    assert steps
    for step, assumed in steps:
        for i, (multiplier, used) in enumerate(step.terms):
            for wrong in (-multiplier, multiplier * sympy.Rational(101, 100)):
                terms = [*step.terms[:i], (wrong, used), *step.terms[i + 1 :]]
                with pytest.raises(Rejected):
                    checker.check(replace(step, terms=terms), assumed)


@pytest.mark.parametrize("name", CERTIFICATES)
def test_a_certificate_does_not_prove_a_stronger_claim(name):
    claim = CATALOGUE[name]
    stronger = [each.lhs <= each.rhs * sympy.Rational(99, 100) for each in claim.conclusions]
    assert "does not end in" in rejection(CERTIFICATES[name](), replace(claim, then=stronger))


@pytest.mark.parametrize(
    ("name", "position"),
    [
        (name, position)
        for name in (
            "svrg-rate",
            "svrg-minibatch-rate",
            "saga-rate",
            "saga-pl",
            "gd-pl",
            "sgd-rate",
        )
        for position, condition in enumerate(CATALOGUE[name].given)
        if condition.is_Relational
    ],
)
def test_each_condition_is_needed(name, position):
    given = list(CATALOGUE[name].given)
    del given[position]
    assert rejection(CERTIFICATES[name](), replace(CATALOGUE[name], given=given))


@pytest.mark.parametrize("name", ["svrg-rate-sharp", "saga-rate-sharp"])
def test_a_smaller_w_is_rejected(name):
    claim = CATALOGUE[name]
    assert rejection(
        CERTIFICATES[name](), replace(claim, where={**claim.where, W: claim.where[W] / 2})
    )


def test_a_changed_copy_of_a_claim_is_never_proved():
    assert proof_of(replace(CATALOGUE["prox-step"])) is None


@pytest.mark.parametrize(
    ("fact", "reason"),
    [
        (Derived("", rho >= 1, [(rho - 1, ONE)]), "may be negative"),
        (Derived("", Inner(a, b) >= 0), "not evident"),
        (Derived("", 1 / theta >= 0, [(1 / theta**2, Given("", theta >= 0))]), "may be negative"),
        (Derived("", S > 0, [(1, Given("", S >= 0))]), "strictly"),
        (Derived("", sympy.Eq(S, 0), [(1, Given("", S <= 0))]), "may be negative"),
        (summed("", Given("", S * stage_gap >= 0), {S: T * S}), "not constant"),
        (summed("", Given("", S <= 1), {S: T * S}), "not constant"),
        (Fact("", S <= 0), "no rule"),
    ],
)
def test_unsound_steps_are_rejected(fact, reason):
    assert reason in rejection(Certificate([fact]), CATALOGUE["gd-rate"])


def test_identities_must_hold_in_every_dimension():
    assert is_zero(square(a + b) - square(a) - square(b) - 2 * Inner(b, a))
    assert not is_zero(square(a) * square(b) - Inner(a, b) ** 2)


def test_signs_are_only_read_off():
    assert is_evident(L * (m1 - 1) / m, [])
    assert not is_evident(m1 - 1, [], strict=True)
    assert not is_evident(m1 - 2, [])
    assert not is_evident(1 - rho, [])
    assert is_evident(2 - rho, [(1 - rho, False)], strict=True)
