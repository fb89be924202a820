import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Eq, Rational, floor

from proxlemma.solvers.arrays import maximum
from proxlemma.verify import CATALOGUE
from proxlemma.verify.evaluate import Exactly, Floats
from proxlemma.verify.exact import Exact, FloatLeak, Undecided, exactly, measured
from proxlemma.verify.symbols import W, m, m1, n, rho, two_sets, with_replacement
from proxlemma.verify.typeset import typeset

ROOT_2 = np.sqrt(Exact(2))


@given(st.fractions(), st.fractions().filter(bool))
def test_arithmetic_is_that_of_fractions(a, b):
    for formula in (lambda x, y: (x - y) * x / y + 3, lambda x, y: 2 / y - abs(-x) ** 3):
        assert Fraction(repr(formula(Exact(a), Exact(b)))) == formula(a, b)
    assert (Exact(a) < b, Exact(a) >= b, math.ceil(Exact(a))) == (a < b, a >= b, math.ceil(a))


def test_intervals_enclose_and_refuse_to_guess():
    low, high = ROOT_2.bounds()
    assert low**2 < 2 < high**2
    assert Fraction(141421356, 10**8) < ROOT_2
    with pytest.raises(Undecided):
        assert ROOT_2 * ROOT_2 <= 2
    low, high = maximum(ROOT_2 * ROOT_2, 2).bounds()
    assert low <= 2 <= high


def test_numpy_functions_work_and_roots_stay_rational_where_they_can():
    assert np.linalg.norm(exactly([3, 4])) == 5
    assert Exact(1000) ** Fraction(2, 3) == 100
    assert np.exp(Exact(1)).approximately() == pytest.approx(math.e)


def test_floats_cannot_slip_in():
    with pytest.raises(FloatLeak):
        math.sqrt(Exact(2))
    with pytest.raises(FloatLeak):
        measured(0.1)
    assert Exact(3) * 0.5 == Fraction(3, 2)
    with pytest.raises(Undecided):
        assert Exact(10) * 0.1 > 1


def test_conditions_are_decided_on_the_boundary():
    condition = CATALOGUE["svrg-rate"].given[1]
    assert Exactly({rho: Fraction(1, 3), m1: 3, m: 6})(condition)
    assert not Exactly({rho: Fraction(1, 3) + Fraction(1, 10**40), m1: 3, m: 6})(condition)
    for evaluator in (Exactly, Floats):
        assert evaluator({n: 1000, m1: 10})(Eq(m1, floor(n ** Rational(1, 3))))
        assert evaluator({n: 999, m1: 9})(Eq(m1, floor(n ** Rational(1, 3))))
    assert Exactly({m1: 2}, CATALOGUE["svrg-rate-sharp"].where)(W) == 1


@pytest.mark.parametrize(
    ("name", "sizes", "sets", "largest"),
    [
        ("svrg-rate", (1000, 100, 10), 1, 0.3904),
        ("svrg-rate-sharp", (1000, 100, 10), 1, 0.7781),
        ("svrg-rate-sharp", (60000, 256, 234), 1, 0.1019978),
        ("svrg-rate-sharp", (1000, 1, 1000), 1, 0.001570),
        ("saga-rate", (1000, 100, 1), 2, 0.2207),
        ("saga-rate-sharp", (1000, 100, 1), 2, 0.3972),
        ("saga-rate-sharp", (1000, 100, 1), 1, 0.3832),
    ],
)
def test_the_largest_steps(name, sizes, sets, largest):
    claim = CATALOGUE[name]
    values = dict(zip((n, m, m1), sizes, strict=True)) | {with_replacement: 1, two_sets: sets == 2}
    (condition,) = (each for each in claim.given if each.has(rho**2))
    for factor, covered in ((0.9995, True), (1.0005, False)):
        assert (
            Exactly(values | {rho: Fraction(largest * factor)}, claim.where)(condition) == covered
        )


def test_formulas_read_as_in_the_paper():
    theorem = CATALOGUE["svrg-rate"]
    texts = [typeset(each).text for each in (*theorem.given, theorem.then)]
    assert texts == ["ρ < 1/2", "4ρ²m₁²/m + ρ ≤ 1", "m₁ divides T", "E‖G‖² ≤ 2LΔ/(ρ(1 − 2ρ)T)"]
    assert typeset(theorem.given[1]).latex == r"\frac{4 \rho^{2} m_1^{2}}{m} + \rho \le 1"
    assert typeset(CATALOGUE["gd-pl"].then).text == "F(y⁺) − F* ≤ (1 − ημ)·(F(y) − F*)"
