from fractions import Fraction
from itertools import islice

import numpy as np
import pytest

from proxlemma.solvers import (
    L1,
    SAGA,
    SVRG,
    BadInput,
    BlowUp,
    FiniteSum,
    GeometricBatches,
    NormTest,
    Quadratic,
    minimize,
)
from proxlemma.solvers.estimator import random_draws
from proxlemma.solvers.known_optima import planted, sine_well
from proxlemma.solvers.loop import iterate
from proxlemma.solvers.sampling import SAMPLINGS
from proxlemma.solvers.table import Table

N, STEP, WEIGHT = 7, 0.05, 0.3
X0 = np.array([1.0, -2.0, 0.5])


def make_problem(n=N):
    rng = np.random.default_rng(1)
    spread, noise = rng.normal(size=(n, 3, 3)) / 2, rng.normal(size=(n, 3))
    target = np.array([1.0, 0.1, -2.0])
    return planted(np.array([1, 0.5, 2]), rng.normal(size=3), target, spread, noise, L1(WEIGHT))


PROBLEM = make_problem()
MINIMISER = np.array([0.7, 0, -1.7])


def grad(j, y):
    return PROBLEM.hessians[j] @ y + PROBLEM.slopes[j]


def prox(v, step):
    return np.sign(v) * np.maximum(np.abs(v) - step * WEIGHT, 0)


def algorithm_1(draws, epoch_length):
    """The paper's pseudocode, line by line, sharing no code with the package."""
    y = X0
    for s in range(len(draws) // epoch_length):
        snapshot = y
        full = sum(grad(j, snapshot) for j in range(N)) / N
        for t in range(epoch_length):
            batch = draws[s * epoch_length + t].batch
            v = sum(grad(i, y) - grad(i, snapshot) for i in batch) / len(batch) + full
            y = prox(y - STEP * v, STEP)
    return y


def algorithm_2(draws):
    y, alpha = X0, [X0] * N
    for draw in draws:
        mean = sum(grad(j, alpha[j]) for j in range(N)) / N
        v = sum(grad(i, y) - grad(i, alpha[i]) for i in draw.batch) / len(draw.batch) + mean
        alpha = [y if j in draw.second else alpha[j] for j in range(N)]
        y = prox(y - STEP * v, STEP)
    return y


def run(estimator, n_steps, **options):
    draws = list(islice(random_draws(estimator, N, np.random.default_rng(0)), n_steps))
    *_, last = iterate(PROBLEM, estimator, X0, STEP, draws, **options)
    return draws, last.x_next


@pytest.mark.parametrize("sampling", SAMPLINGS)
@pytest.mark.parametrize("batch_size", [1, 3])
class TestAgainstThePseudocode:
    def test_svrg(self, batch_size, sampling):
        draws, x = run(SVRG(batch_size=batch_size, sampling=sampling, epoch_length=4), 12)
        np.testing.assert_allclose(x, algorithm_1(draws, 4), rtol=1e-12)

    @pytest.mark.parametrize("index_sets", [1, 2])
    def test_saga(self, batch_size, sampling, index_sets):
        draws, x = run(SAGA(batch_size=batch_size, sampling=sampling, index_sets=index_sets), 12)
        np.testing.assert_allclose(x, algorithm_2(draws), rtol=1e-12)
        assert any(not np.array_equal(d.batch, d.second) for d in draws) == (index_sets == 2)


def test_the_step_decays_once_per_pass():
    slope = Quadratic(np.zeros((2, 1, 1)), np.ones((2, 1)))
    x = minimize(slope, "sgd", step_size=1, decay=2, n_steps=5).x
    assert x == pytest.approx([-(1 + 1 + 1 / 3 + 1 / 3 + 1 / 5)])


@pytest.mark.parametrize(
    ("method", "options", "calls"),
    [
        ("gd", {}, N * 600),
        ("svrg", {"batch_size": 2, "epoch_length": 7}, N * 86 + 2 * 2 * 600),
        ("svrg", {"batch_size": 2}, N * 200 + 2 * 2 * 600),
        ("saga", {"batch_size": 2}, N + 2 * 600),
        ("saga", {"batch_size": 2, "index_sets": 2}, N + 2 * 2 * 600),
        ("dynamic", {"growth": 2}, 1 + 2 + 4 + N * 597),
    ],
)
def test_reaches_the_planted_minimiser_at_the_stated_cost(method, options, calls):
    result = minimize(PROBLEM, method, step_size=0.1, n_steps=600, **options)
    np.testing.assert_allclose(result.x, MINIMISER, atol=1e-9)
    assert result.value == pytest.approx(PROBLEM.optimum)
    assert (result.gradient_calls, result.prox_calls) == (calls, 600)


@pytest.mark.parametrize("method", ["sgd", "svrg", "saga"])
def test_a_full_batch_without_replacement_is_gd(method):
    common = {"step_size": STEP, "n_steps": 9, "x0": X0}
    full = minimize(PROBLEM, method, batch_size=N, sampling="without-replacement", **common)
    np.testing.assert_allclose(full.x, minimize(PROBLEM, "gd", **common).x, rtol=1e-12)


def test_a_seed_fixes_a_run():
    a, b, c = (minimize(PROBLEM, "sgd", step_size=STEP, n_steps=50, seed=s).x for s in (1, 1, 2))
    assert np.array_equal(a, b)
    assert not np.array_equal(a, c)


@pytest.mark.parametrize("estimator", [SVRG(epoch_length=3), SAGA(batch_size=3, index_sets=2)])
def test_each_of_many_paths_is_a_single_run(estimator):
    draws = list(islice(random_draws(estimator, N, np.random.default_rng(0), (4,)), 10))
    *_, together = iterate(PROBLEM, estimator, np.tile(X0, (4, 1)), STEP, draws)
    for path in range(4):
        own = [d._replace(batch=d.batch[path], second=d.second[path]) for d in draws]
        *_, alone = iterate(PROBLEM, estimator, X0, STEP, own)
        np.testing.assert_allclose(together.x_next[path], alone.x_next, rtol=1e-12)


@pytest.mark.parametrize("method", ["gd", "sgd", "svrg", "saga"])
def test_rationals_stay_rational(method):
    rational = np.frompyfunc(Fraction, 1, 1)
    problem = Quadratic(rational(PROBLEM.hessians), rational(PROBLEM.slopes), L1(Fraction(WEIGHT)))
    exact = minimize(problem, method, step_size=Fraction(STEP), n_steps=5, x0=rational(X0)).x
    assert all(isinstance(entry, Fraction) for entry in exact)
    floats = minimize(PROBLEM, method, step_size=STEP, n_steps=5, x0=X0).x
    np.testing.assert_allclose(exact.astype(float), floats, rtol=1e-12)


def test_the_uniform_output_is_one_of_the_first_T_iterates():
    slope = Quadratic(np.zeros((1, 1, 1)), -np.ones((1, 1)))
    x = minimize(slope, "gd", step_size=1, n_steps=4, output="uniform", paths=4000).x
    values, counts = np.unique(x, return_counts=True)
    assert values.tolist() == [0, 1, 2, 3]
    assert counts.min() > 880


@pytest.mark.parametrize("method", ["svrg", "saga"])
def test_each_restart_at_least_halves_the_gap(method):
    rng = np.random.default_rng(0)
    problem = sine_well(0.5, rng.normal(size=(8, 2, 2)) / 4, rng.normal(size=(8, 2)))
    step, x0 = 0.2 / problem.lipschitz, np.array([3.0, -4.0])
    options = {"n_steps": int(2 / (step * problem.mu)) + 1, "batch_size": 4, "paths": 64}
    result = minimize(problem, method, step_size=step, x0=x0, stages=3, **options)
    assert result.value.mean() <= problem.value(x0) / 2**3
    assert result.prox_calls == 3 * options["n_steps"]


def test_geometric_batches_grow_until_the_full_gradient_is_cheaper():
    sizes = [GeometricBatches(growth=1.5).draws_at(t, 10) for t in (0, 1, 2, 3, 4, 5, 6, 10**6)]
    assert sizes == [1, 2, 3, 4, 6, 8, 0, 0]


def test_the_norm_test_grows_the_batch_only_where_noise_dominates():
    problem = Quadratic(np.ones((4096, 1, 1)), np.resize([1.0, -1.0], (4096, 1)))

    def calls(x0):
        estimator = NormTest(theta=0.5, batch_size=16)
        return minimize(problem, estimator, step_size=1, n_steps=1, x0=[x0]).gradient_calls

    assert calls(100) == 16
    assert calls(0.01) > 16


def test_your_own_finite_sum_may_work_in_place():
    def in_place(x, j):
        x[:] = grad(j, x)
        return x

    own = FiniteSum(in_place, N, 3, penalty=L1(WEIGHT))
    result = minimize(own, "saga", step_size=0.1, n_steps=1500)
    np.testing.assert_allclose(result.x, MINIMISER, atol=1e-8)
    assert result.value is None
    valued = FiniteSum(lambda x, j: x - j, 3, 1, value=lambda x, j: (x[0] - j) ** 2 / 2)
    assert minimize(valued, "gd", step_size=1, n_steps=1, paths=2).value == pytest.approx(
        [1 / 3] * 2
    )


@pytest.mark.parametrize("n_steps", [20, 5000])
@pytest.mark.parametrize("problem", [PROBLEM, FiniteSum(lambda x, j: grad(j, x), N, 3)])
def test_a_blow_up_names_the_step_size(problem, n_steps):
    with pytest.raises(BlowUp, match=r"step_size=7\.5"):
        minimize(problem, "svrg", step_size=7.5, n_steps=n_steps)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("sgda", {}, "did you mean 'sgd'"),
        ("sgd", {"step_size": 0}, "step_size"),
        ("sgd", {"step_size": float("nan")}, "step_size"),
        ("sgd", {"step_size": "0.1"}, "step_size"),
        ("sgd", {"n_steps": 2.5}, "n_steps"),
        ("sgd", {"batch_size": 8, "sampling": "without-replacement"}, "exceeds the 7 samples"),
        ("sgd", {"epoch_length": 3}, "no use for epoch_length"),
        ("saga", {"index_sets": 3}, "index_sets"),
        ("dynamic", {}, "either growth"),
        ("dynamic", {"growth": 1}, "growth"),
        ("dynamic", {"theta": 1}, "theta"),
        ("gd", {"x0": [1, 2]}, "x0"),
        ("gd", {"x0": [1, 2, np.nan]}, "x0"),
        ("gd", {"x0": [1, 2, None]}, "x0"),
        ("gd", {"x0": [1, 2, [3]]}, "x0"),
        ("sgd", {"paths": 10**5, "batch_size": 10**5}, "batch_size times paths"),
        ("gd", {"seed": -1}, "seed"),
        (SAGA(), {"batch_size": 2}, "belongs to the Estimator"),
    ],
)
def test_bad_arguments_are_named(method, options, message):
    with pytest.raises(BadInput, match=message):
        minimize(PROBLEM, method, **{"step_size": 0.1, "n_steps": 3, **options})


def test_an_older_table_keeps_its_rows():
    first = Table(np.zeros((3, 1)))
    second = first.replaced(np.array([1]), np.array([[5.0]]))
    third = second.replaced(np.array([1, 2]), np.array([[6.0], [7.0]]))
    sibling = first.replaced(np.array([0]), np.array([[9.0]]))
    contents = [t.rows(np.arange(3)).ravel().tolist() for t in (first, second, third, sibling)]
    assert contents == [[0, 0, 0], [0, 5, 0], [0, 6, 7], [9, 0, 0]]
