import os
import signal
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from proxlemma.solvers import (
    L1,
    SAGA,
    SGD,
    Ball,
    BlowUp,
    Box,
    ElasticNet,
    GroupL2,
    L1Box,
    LinearProblem,
    NonNegative,
    NonNegativeBall,
    minimize,
)
from proxlemma.solvers.compiled import run
from proxlemma.solvers.compiled.support import has_kernel
from proxlemma.solvers.losses import LOSSES
from proxlemma.solvers.sampling import SAMPLINGS

USED, WIDE = 12, 1500
PENALTIES = {
    "none": lambda weights: None,
    "l1": lambda weights: L1(0.02),
    "elastic": lambda weights: ElasticNet(0.01, 0.1),
    "box off zero": lambda weights: Box(0.1, 0.3),
    "l1 box": lambda weights: L1Box(0.02, -0.1, 0.5),
    "non-negative": lambda weights: NonNegative(),
    "weighted": lambda weights: ElasticNet(weights, weights[::-1]),
    "ball": lambda weights: Ball(0.7),
    "non-negative ball": lambda weights: NonNegativeBall(),
}


def widened(rows):
    X = sparse.csr_array(rows)
    X.resize((X.shape[0], WIDE))
    return X


FORMS = {"dense": np.asarray, "narrow": sparse.csr_array, "wide": widened}


def assert_same_runs(problem, method, **options):
    fast, plain = (minimize(problem, method, compiled=each, **options) for each in (True, False))
    assert np.max(abs(fast.x - plain.x)) <= 1e-10 * max(1, np.max(abs(plain.x)))
    assert (fast.gradient_calls, fast.prox_calls) == (plain.gradient_calls, plain.prox_calls)


@pytest.mark.parametrize("penalty", PENALTIES)
@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=20)
@given(seed=st.integers(0, 2**32))
def test_kernels_match_the_general_loop(form, penalty, seed):
    rng = np.random.default_rng([seed, list(PENALTIES).index(penalty)])

    def pick(*choices):
        return choices[rng.integers(len(choices))]

    n = int(rng.integers(3, 20))
    X = FORMS[form](rng.normal(size=(n, USED)) * (rng.random((n, USED)) < 0.2))
    g = PENALTIES[penalty](rng.random(X.shape[1]) / 20)
    problem = LinearProblem(X, rng.choice([-1, 1], n), pick(*LOSSES), g, pick(0, 0, 0.1))
    method = pick("sgd", "svrg", "saga")
    own = {"svrg": {"epoch_length": pick(1, 7, 50)}, "saga": {"index_sets": pick(1, 2)}}
    options = {
        "step_size": pick(0.1, 0.5) / max(problem.lipschitz, 0.1),
        "n_steps": pick(1, 10, 30) if problem.loss == "nnpca" else pick(1, 30, 80),
        "x0": rng.normal(size=problem.dim) * (np.arange(problem.dim) < USED + 2) / 10,
        "batch_size": pick(1, 1, 2, 3),
        "sampling": pick(*SAMPLINGS),
        "decay": pick(0, 0, 0.3),
        "output": pick("last", "last", "uniform"),
        "stages": 1 if problem.loss == "nnpca" else pick(1, 1, 2),
    }
    assert has_kernel(problem, SAGA(), options["x0"])
    assert_same_runs(problem, method, seed=seed, **options, **own.get(method, {}))


@pytest.mark.parametrize(
    ("penalty", "loss", "step"),
    [
        (NonNegativeBall(), "nnpca", 3),
        (NonNegativeBall(), "nnpca", 0.02),
        (L1(0.002), "squared", 0.1),
    ],
)
def test_long_lazy_runs_keep_their_precision(penalty, loss, step):
    rng = np.random.default_rng(0)
    X = widened(rng.normal(size=(60, 40)) * (rng.random((60, 40)) < 0.1) / 2)
    problem = LinearProblem(X, rng.normal(size=60), loss, penalty)
    assert_same_runs(problem, "saga", step_size=step, n_steps=2500, x0=rng.random(WIDE))


@pytest.mark.parametrize(
    ("slope", "penalty", "ridge", "steps", "expected"),
    [
        (1, None, 1, 3, 0.458),
        (5, L1(1), 0, 3, -0.4),
        (0.002, None, 0.001, 5000, 3 * 0.9999**5000 - 2),
    ],
)
def test_idle_coordinates_by_hand(slope, penalty, ridge, steps, expected):
    """Only the empty row is drawn, while the first coordinate moves along the mean gradient."""
    problem = LinearProblem(widened([[0.0]]), [0], penalty=penalty, ridge=ridge)
    lazy = run.CompiledRun(problem, SGD(), np.ones(WIDE), 0.1, 0, np.random.default_rng(0))
    lazy.memory.mean[0] = slope
    lazy.advance(steps)
    assert (lazy.lazy, lazy.t) == (True, steps)
    assert lazy.x[0] == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize("method", ["svrg", "saga"])
@pytest.mark.parametrize("form", FORMS)
def test_a_run_does_not_stop_early_at_zero(form, method):
    problem = LinearProblem(FORMS[form]([[-1.0], [0], [1]]), [-1, 0, 1], "squared", L1(0.15), 0.35)
    for seed in range(10):
        x = minimize(problem, method, step_size=0.2, n_steps=300, seed=seed).x
        assert x[0] == pytest.approx(31 / 61, abs=1e-10)


@pytest.mark.parametrize("step", [30, 1e6])
@pytest.mark.parametrize("form", FORMS)
def test_both_paths_blow_up_alike(form, step):
    problem, messages = LinearProblem(FORMS[form](np.eye(2)), [1, 2]), set()
    for compiled in (True, False):
        with pytest.raises(BlowUp) as caught:
            minimize(problem, "saga", step_size=step, n_steps=60, compiled=compiled)
        messages.add(str(caught.value))
    assert len(messages) == 1


def test_other_penalties_and_subclasses_take_the_general_loop():
    class Stuck(L1):
        def prox(self, v, step):
            return 0 * v

    problem = LinearProblem(np.eye(2), [1, 2], penalty=Stuck(0))
    assert not minimize(problem, "saga", step_size=0.1, n_steps=9).x.any()
    problem = LinearProblem(np.eye(2), [3, 4], penalty=GroupL2(0.5))
    assert np.allclose(minimize(problem, "saga", step_size=0.5, n_steps=200).x, [2.4, 3.2])


def test_a_ridge_never_makes_wide_data_dense():
    problem = LinearProblem(sparse.eye_array(5000), np.ones(5000), ridge=1e-3)
    x = minimize(problem, "saga", step_size=0.3, n_steps=200_000).x
    assert np.allclose(x, 1 / 6)


def test_memory_grows_with_neither_the_steps_nor_rows_times_columns():
    problem = LinearProblem(sparse.eye_array(5000), np.ones(5000), ridge=1e-3)
    minimize(problem, "saga", step_size=0.3, n_steps=1)
    tracemalloc.start()
    minimize(problem, "saga", step_size=0.3, n_steps=2_000_000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 4e6


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
def test_numba_is_imported_late_and_ctrl_c_stops_a_long_run():
    script = """if True:
        import signal, sys, threading
        from proxlemma.solvers import LinearProblem, minimize
        signal.signal(signal.SIGINT, signal.default_int_handler)
        problem = LinearProblem([[1.0]], [1])
        minimize(problem, "gd", step_size=0.1, n_steps=1)
        assert not {"numba", "scipy"} & set(sys.modules)
        minimize(problem, "sgd", step_size=0.1, n_steps=1)
        threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
        minimize(problem, "sgd", step_size=0.1, n_steps=10**15)
    """
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert ended.returncode == -signal.SIGINT, ended.stderr


def test_a_large_array_of_mostly_zeros_is_read_as_sparse():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(600, 500)) * (rng.random((600, 500)) < 0.1)
    X[[0, 7, -1]] = 0
    problem = LinearProblem(X, rng.normal(size=600), penalty=L1(0.01))
    assert np.array_equal(problem.compact.toarray(), X)
    assert_same_runs(problem, "svrg", step_size=0.003, n_steps=100)


def test_the_lazy_ball_starts_afresh_seldom_and_at_any_scale_alike(monkeypatch):
    kernel, rng = run.lazy_ball_steps, np.random.default_rng(0)
    rows, y = rng.random((60, 40)) * (rng.random((60, 40)) < 0.1), rng.random(60)

    def stretches(scale):
        taken = []

        def noted(*arguments):
            taken.append(kernel(*arguments))
            return taken[-1]

        monkeypatch.setattr(run, "lazy_ball_steps", noted)
        problem = LinearProblem(widened(scale * rows), scale * y, penalty=NonNegativeBall(8))
        minimize(problem, "saga", step_size=0.2 / scale**2, n_steps=20000)
        return taken

    assert 1 < len(stretches(1)) < 50
    assert stretches(64) == stretches(1) == stretches(1 / 64)


@pytest.mark.parametrize("form", FORMS)
def test_a_ridge_that_flips_the_sign_of_x(form):
    problem = LinearProblem(FORMS[form](np.eye(3)), [1, 2, 3], penalty=L1(0.01), ridge=10)
    assert_same_runs(problem, "saga", step_size=0.15, n_steps=30, x0=np.ones(problem.dim))
