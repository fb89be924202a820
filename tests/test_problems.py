"""What the families certify (L, F*, the gradients) and what the penalties return."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import find, given, settings

from proxlemma import solvers
from proxlemma.solvers import BadInput, Quadratic
from proxlemma.solvers.known_optima import SINE_WELL_MU, with_lipschitz
from proxlemma.verify.claims.descent import model_decrease
from proxlemma.verify.claims.runs import WITH_OPTIMUM
from proxlemma.verify.families import FAMILIES
from proxlemma.verify.strategies import POINT, cases, finite_sums, penalties

ROUNDING = 1e-9


@pytest.mark.parametrize("family", FAMILIES)
def test_gradients_and_lipschitz_constant(family):
    @settings(max_examples=25)
    @given(cases(family=family, x=POINT, y=POINT))
    def check(case):
        problem, x, y, everyone = case.problem, case.x, case.y, np.arange(case.n)
        changes = np.linalg.norm(problem.grads(x, everyone) - problem.grads(y, everyone), axis=-1)
        assert changes.max() <= problem.lipschitz * np.linalg.norm(x - y) + ROUNDING
        np.testing.assert_allclose(problem.grad(x), problem.grad(x, everyone), atol=ROUNDING)
        nudges = 1e-6 * np.eye(case.dim)
        slopes = (problem.smooth_value(x + nudges) - problem.smooth_value(x - nudges)) / 2e-6
        np.testing.assert_allclose(problem.grad(x), slopes, atol=1e-5)

    check()


@pytest.mark.parametrize("family", WITH_OPTIMUM)
def test_no_point_is_below_the_stated_optimum(family):
    @settings(max_examples=25)
    @given(cases(family=family, dim=(1, 2)))
    def check(case):
        axis = np.linspace(-6, 6, 49 if case.dim > 1 else 4801)
        grid = np.stack(np.meshgrid(*[axis] * case.dim), axis=-1).reshape(-1, case.dim)
        least = case.problem.value(case.feasible(grid)).min()
        assert least >= case.problem.optimum - ROUNDING
        if case.dim == 1:
            assert least <= case.problem.optimum + 0.01

    check()


def test_the_sine_well_has_the_stated_mu_and_little_more():
    x = np.linspace(1e-3, 40, 400001)
    least = np.min((2 * x + 3 * np.sin(2 * x)) ** 2 / (2 * (x**2 + 3 * np.sin(x) ** 2)))
    assert SINE_WELL_MU <= least < SINE_WELL_MU + 1e-4


@given(cases(family="sine-well", x=POINT))
def test_the_sine_well_is_the_stated_function(case):
    stated = np.sum(case.x**2 + 3 * np.sin(case.x) ** 2 + case.weight * abs(case.x))
    assert case.problem.value(case.x) == pytest.approx(stated, abs=ROUNDING)


@given(cases(family="boxed", x=POINT))
def test_a_boxed_sum_has_the_mean_that_was_drawn(case):
    stated = case.x @ case.hessian @ case.x / 2 + case.slope @ case.x
    assert case.problem.smooth_value(case.x) == pytest.approx(stated, abs=ROUNDING)


def test_non_negative_pca_is_not_pl():
    pca = Quadratic([-2 * np.eye(2)], np.zeros((1, 2)), solvers.NonNegativeBall())
    origin = np.zeros(2)
    assert model_decrease(pca, origin, 0.5) == 0
    assert pca.value(origin) > pca.value(np.array([1.0, 0.0]))


def test_a_declared_lipschitz_constant_is_raised_if_it_is_too_small():
    problem = Quadratic([[[0, 2.0], [2.0, 3.0]]], np.zeros((1, 2)))
    assert with_lipschitz(problem, 4.5).lipschitz == 4.5
    assert 4 <= with_lipschitz(problem, 1).lipschitz < 4.001


def test_the_strategies_reach_indefinite_coupled_sums_and_each_style():
    def is_coupled_saddle(problem):
        eigenvalues = np.linalg.eigvalsh(problem.hessians[0])
        return eigenvalues[0] < 0 < eigenvalues[1] and abs(problem.hessians[0, 0, 1]) > 0.01

    assert find(finite_sums(family="quadratic", dim=2), is_coupled_saddle).dim == 2
    extremal = find(cases(style="extremal", x=POINT, dim=3), lambda case: True)
    generic = find(cases(style="generic", x=POINT, dim=3), lambda case: True)
    assert np.all(extremal.x % 1 == 0)
    assert np.all(generic.x % 1 != 0)


@given(penalties(3))
def test_a_prox_lands_in_the_domain(g):
    assert np.isfinite(g.value(g.prox(np.array([3.0, -5.0, 0.25]), 0.5)))


@pytest.mark.parametrize(
    ("g", "v", "step", "expected"),
    [
        (solvers.L1(0.5), [1], 0.1, [0.95]),
        (solvers.L1([0, 1]), [2, 2], 1, [2, 1]),
        (solvers.ElasticNet(1, 1), [3], 1, [1]),
        (solvers.ElasticNet(0, 1), [1], 1, [0.5]),
        (solvers.GroupL2(1), [0, 0], 1, [0, 0]),
        (solvers.GroupL2(0), [0, 0], 1, [0, 0]),
        (solvers.GroupL2(5, [[0, 2]]), [3, 9, 4], 0.5, [1.5, 9, 2]),
        (solvers.Box(-1, [1, np.inf]), [3, 3], 1, [1, 3]),
        (solvers.L1Box(1, 0.5, 2), [1, 5, 2.5], 1, [0.5, 2, 1.5]),
        (solvers.NonNegative(), [-1, 2], 1, [0, 2]),
        (solvers.Ball(2), [6, 8], 1, [1.2, 1.6]),
        (solvers.Ball(), [0.1, 0.2], 1, [0.1, 0.2]),
        (solvers.NonNegativeBall(), [3, -7, 4], 1, [0.6, 0, 0.8]),
        (solvers.Simplex(), [0.4, 0.5, 0.6], 1, np.array([7, 10, 13]) / 30),
        (solvers.Simplex(), [1e17, 0], 1, [1, 0]),
    ],
)
def test_prox_values(g, v, step, expected):
    np.testing.assert_allclose(g.prox(np.array(v), step), expected, atol=1e-15)


@pytest.mark.parametrize(
    ("g", "outside"),
    [
        (solvers.Box(0, 1), [1.001]),
        (solvers.L1Box(1, 0, 1), [-0.001]),
        (solvers.NonNegative(), [1, -0.001]),
        (solvers.Ball(2), [2.001]),
        (solvers.NonNegativeBall(), [-0.5]),
        (solvers.NonNegativeBall(), [1.5]),
        (solvers.Simplex(), [0.5, 0.4]),
        (solvers.Simplex(), [1.5, -0.5]),
    ],
)
def test_constraints_are_infinite_outside(g, outside):
    assert g.value(outside) == np.inf


def test_the_simplex_projection_is_exact_on_rationals():
    v = np.array([Fraction(k, 10) for k in (4, 5, 6)])
    assert solvers.Simplex().prox(v, 1).tolist() == [Fraction(k, 30) for k in (7, 10, 13)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: solvers.L1(-1),
        lambda: solvers.L1(np.nan),
        lambda: solvers.L1("0.1"),
        lambda: solvers.Box(1, 0),
        lambda: solvers.Ball(0),
        lambda: solvers.GroupL2(1, [[0, 1], [1]]),
        lambda: solvers.FiniteSum(print, 2, 3, penalty=solvers.L1([1, 2])),
        lambda: solvers.FiniteSum(print, 2, 3, penalty="l1"),
        lambda: solvers.Quadratic(np.ones((2, 2, 2)), np.ones((3, 2))),
        lambda: solvers.Quadratic([[[1, 2], [0, 1]]], [[0, 0]]),
        lambda: solvers.Quadratic([[[np.nan]]], [[0]]),
        lambda: solvers.Quadratic([[[1]]], [[0]], "l1"),
        lambda: solvers.GroupL2(1, [0, 1]),
        lambda: solvers.FiniteSum(print, 2, 1, value=3),
        lambda: solvers.FiniteSum(lambda x, j: None, 2, 1).grad(np.ones(1)),
        lambda: cases(family="quadratics"),
        lambda: cases(x=np.ones(2)),
    ],
)
def test_bad_parts_are_refused(make):
    with pytest.raises(BadInput):
        make()
