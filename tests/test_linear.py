from fractions import Fraction

import numpy as np
import pytest
from scipy import sparse

from proxlemma.solvers import (
    BadInput,
    Box,
    LinearProblem,
    NonNegativeBall,
    Penalty,
    Simplex,
    minimize,
)
from proxlemma.solvers.losses import LOSSES

FORMULAS = {
    "squared": lambda t, y: (t - y) ** 2 / 2,
    "logistic": lambda t, y: np.log(1 + np.exp(-y * t)),
    "sigmoid": lambda t, y: 1 / (1 + np.exp(y * t)),
    "nnpca": lambda t, y: -(t**2),
}
X, Y = np.random.default_rng(0).normal(size=(5, 3)), np.array([1, -1, -1, 1, 1])
FORMS = [np.asarray, sparse.csr_matrix, sparse.csc_array, sparse.coo_array, sparse.lil_matrix]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("loss", LOSSES)
def test_values_and_gradients_follow_the_formulas(loss, form):
    problem, x = LinearProblem(form(X), Y, loss, ridge=0.3), np.array([0.5, -1, 2])

    def each(x):
        return FORMULAS[loss](X @ x, Y) + 0.3 * x @ x / 2

    slopes = np.array([each(x + 1e-30j * axis).imag / 1e-30 for axis in np.eye(3)]).T
    assert problem.value(x) == pytest.approx(each(x).mean())
    assert np.allclose(problem.grads(x, np.arange(5)), slopes)
    assert np.allclose(problem.grad(x), slopes.mean(axis=0))
    assert np.allclose(problem.grad(x, [1, 1, 4]), slopes[[1, 1, 4]].mean(axis=0))
    assert np.allclose(problem.grad(x, 2), slopes[2])


@pytest.mark.parametrize("form", FORMS[:2])
def test_leading_axes_broadcast(form):
    problem, rng = LinearProblem(form(X), Y, "logistic", ridge=0.1), np.random.default_rng(1)
    x, idx = rng.normal(size=(2, 4, 3)), rng.integers(5, size=(4, 2))
    assert np.allclose(problem.grads(x, idx)[1, 2], problem.grads(x[1, 2], idx[2]))
    assert np.allclose(problem.grad(x, idx)[1, 2], problem.grad(x[1, 2], idx[2]))
    assert np.allclose(problem.grad(x)[1, 2], problem.grad(x[1, 2]))
    assert np.allclose(problem.value(x)[1, 2], problem.value(x[1, 2]))


@pytest.mark.parametrize("loss", LOSSES)
def test_each_curvature_is_an_upper_bound_that_is_attained(loss):
    t = np.linspace(-5, 5, 20001)
    steepest = np.max(abs(np.diff(LOSSES[loss].slope(t, 1)) / np.diff(t)))
    assert 1 - 1e-6 < steepest / float(LOSSES[loss].curvature) < 1 + 1e-9
    assert LOSSES["sigmoid"].curvature ** 2 * 108 > 1


def test_lipschitz_is_that_of_the_worst_component():
    assert LinearProblem([[3, 4], [1, 0]], [0, 0], ridge=0.1).lipschitz == 25.1
    column = np.eye(100, 1)
    standardised = (column - column.mean()) / column.std()
    assert LinearProblem(standardised, np.zeros(100)).lipschitz == pytest.approx(99)


@pytest.mark.parametrize("scale", [1e-170, 1e-8, 1, 1e8])
def test_lipschitz_is_never_rounded_down(scale):
    for row in np.random.default_rng(2).normal(size=(30, 1, 20)) * scale:
        exact = sum(Fraction(value) ** 2 for value in row[0])
        for form in FORMS[:2]:
            assert exact <= LinearProblem(form(row), [0]).lipschitz <= exact * (1 + 1e-13) + 1e-300


@pytest.mark.parametrize("penalty", [NonNegativeBall(2), Simplex(2), Box(0, 2)])
def test_the_lower_bound_holds_where_it_is_attained(penalty):
    problem = LinearProblem([[3.0]], loss="nnpca", penalty=penalty, ridge=1)
    assert -34.001 < problem.optimum <= problem.value(np.array([2.0])) == -34


def test_no_lower_bound_is_given_where_none_is_known():
    class Tilt(Penalty):
        def prox(self, v, step):
            return v + step

    assert LinearProblem(X, loss="nnpca").optimum is None
    assert LinearProblem(X, Y, penalty=Tilt()).optimum is None
    assert LinearProblem(X, Y).optimum == 0


@pytest.mark.parametrize("labels", [[-1, 1], [0, 1], [1, 2], [False, True]])
def test_two_classes_become_signs(labels):
    assert LinearProblem(np.eye(2), labels, "logistic").y.tolist() == [-1, 1]


def test_large_margins_do_not_overflow():
    for loss in ("logistic", "sigmoid"):
        problem = LinearProblem([[1], [1]], [0, 1], loss)
        with np.errstate(over="raise", invalid="raise"):
            assert np.isfinite([problem.value([1e4]), *problem.grad([1e4])]).all()


def test_duplicate_entries_are_summed_in_a_copy():
    given = sparse.csr_array(([1.0, 2.0], [0, 0], [0, 2]), shape=(1, 1))
    assert LinearProblem(given, [0]).lipschitz == 9
    assert given.data.tolist() == [1, 2]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": [1, 2]}, "a row per sample"),
        ({"X": np.empty((0, 3))}, "a row per sample"),
        ({"X": [["a"]]}, "real numbers"),
        ({"X": X * 1j}, "real numbers"),
        ({"X": sparse.csr_array([[0, 0], [0, np.inf]])}, "inf in row 1"),
        ({"y": None}, "needs labels"),
        ({"y": [1, 2]}, "X has 5 rows"),
        ({"y": [1, 1, np.nan, 1, 1]}, "nan in row 2"),
        ({"y": [0, 1, 2, 1, 1]}, "two classes"),
        ({"loss": "logit"}, "did you mean 'logistic'"),
        ({"ridge": -1}, "ridge"),
        ({"penalty": Box([0, 0], 1)}, "does not fit"),
    ],
)
def test_bad_arguments_are_named(change, message):
    with pytest.raises(BadInput, match=message):
        LinearProblem(**{"X": X, "y": Y, "loss": "logistic", **change})


def test_pca_does_not_start_at_its_stationary_maximum():
    problem = LinearProblem([[0.6, 0.8]], loss="nnpca", penalty=NonNegativeBall())
    assert minimize(problem, "gd", step_size=1, n_steps=50).value == pytest.approx(-1)
