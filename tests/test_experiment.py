import json

import numpy as np
import pytest

from proxlemma.solvers import BadInput
from proxlemma.solvers.data import Dataset
from proxlemma.verify import check_parameters, run_experiment

ROWS = np.random.default_rng(0).random((150, 6)) ** 3
DATA = Dataset("cubes", np.vstack([ROWS, np.zeros((2, 6))]))


@pytest.fixture(scope="module")
def found():
    return run_experiment(DATA, seeds=3, jobs=1).datasets[0]


def test_the_optimum_is_the_eigenvalue_and_zero_rows_are_counted(found):
    unit = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True)
    assert found.optimum == pytest.approx(-np.linalg.eigvalsh(unit.T @ unit / 150)[-1], abs=1e-14)
    assert (found.optimum_kind, found.n_samples, found.dropped_rows) == ("eigenvalue", 150, 2)


def test_variance_reduction_converges_where_sgd_stalls(found):
    last = {name: curve.suboptimality[-1] for name, curve in found.curves.items()}
    assert max(last["svrg"], last["saga"]) < 1e-10 < min(last["sgd"], last["sgd-decay"])


def test_methods_share_a_start_and_pay_for_full_gradients(found):
    assert len({curve.suboptimality[0] for curve in found.curves.values()}) == 1
    passes = {name: curve.passes for name, curve in found.curves.items()}
    assert passes["gd"] == passes["sgd"] == passes["sgd-decay"] == list(range(31))
    assert (passes["svrg"], passes["saga"]) == (list(range(0, 31, 3)), [0, *range(2, 31)])


def test_coverage_agrees_with_check(found):
    svrg = found.curves["svrg"]
    check = check_parameters("svrg", n_samples=150, epoch_length=150, lipschitz=2, step_size=1)
    assert svrg.step_size > svrg.largest_covered.step_size == check.max_step_size
    assert (svrg.covered, found.curves["sgd"].covered) == (False, True)
    assert (found.curves["sgd-decay"].covered, found.curves["sgd-decay"].largest_covered) == (
        False,
        None,
    )


@pytest.mark.parametrize("method", ["gd", "svrg", "saga"])
def test_the_measurement_is_under_its_bound_and_not_far(found, method):
    # Short steps lower F by about η‖G‖² each, so E‖G‖² is near Δ/ηT: half of the bound.
    covered = found.curves[method].largest_covered
    assert 0.25 < covered.measured / covered.bound < 0.75


def test_signed_data_gets_the_best_found():
    signed = Dataset("signed", np.array([[3.0, -4.0]] * 3))
    found = run_experiment(signed, passes=3, seeds=1, jobs=1).datasets[0]
    assert (found.optimum_kind, found.optimum) == ("best found", pytest.approx(-0.64))


def test_results_depend_on_the_seed_and_not_on_the_jobs():
    one, two, other = (
        run_experiment(DATA, passes=3, seeds=2, jobs=jobs, seed=seed).datasets
        for jobs, seed in ((1, 0), (2, 0), (1, 1))
    )
    assert one == two != other


def test_the_command_on_digits_and_on_a_file(command, tmp_path):
    status, out, err = command("experiment", "--passes", 3, "--seeds", 1, "--jobs", 1, "--json")
    (digits,) = json.loads(out)["datasets"]
    assert (status, digits["n_samples"], digits["n_features"]) == (0, 1797, 64)
    assert "[6/6]" in err
    (tmp_path / "one.csv").write_text("a;label\n2;1\n0;0\n")
    status, out, _ = command("experiment", "one.csv", "--passes", 3, "--jobs", 1)
    assert status == 0
    assert "F* = -1 (eigenvalue)" in out
    assert "all-zero rows dropped: 1" in out


@pytest.mark.parametrize("words", [["absent"], ["--passes", "2"], ["--passes", "99999999"]])
def test_bad_input_exits_2(command, words):
    status, out, err = command("experiment", *words)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_an_array_needs_a_name():
    with pytest.raises(BadInput, match="Dataset"):
        run_experiment(ROWS)
