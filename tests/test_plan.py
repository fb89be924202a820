"""`plan`: against exhaustive search, with the formulas written out here."""

import json

import numpy as np
import pytest

from proxlemma.verify import check_parameters, plan
from proxlemma.verify.parameters import cheapest

PROBLEM = {"n_samples": 60000, "lipschitz": 1, "gap": 1, "tol": 1e-4}
FLAGS = "--n-samples 60000 --lipschitz 1 --gap 1 --tol 1e-4"
WITH, WITHOUT = "with-replacement", "without-replacement"


def fewest_calls(method, n, tol, m, m1=None, sampling=WITH, sets=1, step=None, mu=None):
    """Over the grid of m and m1, for L = gap = 1."""
    m = np.asarray(m, dtype=float)[:, None]
    if method == "svrg":
        w = np.where(m1 == 1, 0, 1 / (2 * np.sin(np.pi / (4 * m1 - 2))) ** 2)
    else:
        p = -np.expm1(m * np.log1p(-1 / n)) if sampling == WITH else m / n
        tied = (sets == 1 and sampling == WITH) & (m > 1)
        w = np.where(tied, (1 + np.sqrt(1 - p)) / p, (1 - p + np.sqrt(1 - p + p * p)) / p) ** 2
    rho = 2 / (1 + np.sqrt(1 + 4 * w / m * (1 if sampling == WITH else (n - m) / (n - 1))))
    steps = np.ceil(2 / ((step or rho) * (mu or tol)) * (1 - 1e-13))
    calls = n * np.ceil(steps / m1) + 2 * m * steps if method == "svrg" else n + sets * m * steps
    stages = np.ceil(np.log2(1 / tol)) if mu else 1
    return stages * np.where((step or 0) <= rho, calls, np.inf).min()


def assert_it_keeps_its_promise(method, found, problem):
    chosen = {name: getattr(found, name) for name in ("step_size", "batch_size", "epoch_length")}
    check = check_parameters(method, **(problem | chosen))
    assert check.covered
    assert check.guarantee.gradient_calls == found.gradient_calls


def test_the_example(command):
    status, out, _ = command("plan", "svrg", *FLAGS.split(), "--json")
    results = json.loads(out)
    found = [results[k] for k in ("gradient_calls", "batch_size", "epoch_length", "claim")]
    assert (status, found) == (0, [85_066_912, 358, 41, "svrg-rate-sharp"])
    recipe, descent = results["alternatives"]
    assert (recipe["batch_size"], recipe["epoch_length"], recipe["n_steps"]) == (1532, 39, 180_024)
    assert (round(recipe["ratio"], 1), descent["gradient_calls"]) == (9.7, 60000 * 20000)
    _, out, _ = command("plan", "svrg", *FLAGS.split())
    assert all(text in out for text in ("85,066,912", "Theorem 2", "ProxGD", "not forecasts"))


@pytest.mark.parametrize("sampling", [WITH, WITHOUT])
@pytest.mark.parametrize(("n", "tol"), [(2, 0.3), (9, 1e-3), (300, 0.7), (300, 0.02), (500, 1e-6)])
@pytest.mark.parametrize("extra", [{}, {"step": 0.2}, {"step": 0.97}, {"mu": 0.01}])
def test_it_matches_exhaustive_search(n, tol, sampling, extra):
    problem = PROBLEM | {"n_samples": n, "tol": tol, "sampling": sampling}
    problem |= {"step_size": extra.get("step"), "mu": extra.get("mu")}
    batches = np.arange(1, (n if sampling == WITHOUT else 4 * n + 200) + 1)
    for method, sets in (("svrg", None), ("saga", 1), ("saga", 2)):
        found = plan(method, **problem, index_sets=sets)
        best = fewest_calls(method, n, tol, batches, np.arange(1, 120), sampling, sets, **extra)
        assert found.gradient_calls == pytest.approx(best, rel=1e-5)
        assert_it_keeps_its_promise(method, found, problem | {"index_sets": sets})


@pytest.mark.parametrize("method", ["svrg", "saga"])
@pytest.mark.parametrize("tol", [0.1, 1e-4, 1e-9])
def test_a_trillion_samples(method, tol):
    problem = PROBLEM | {"n_samples": 10**12, "tol": tol}
    batches, epochs = (np.unique(np.geomspace(1, top, 1000).round()) for top in (1e12, 1e8))
    found = plan(method, **problem)
    assert found.gradient_calls <= 1.005 * fewest_calls(method, 1e12, tol, batches, epochs)
    assert_it_keeps_its_promise(method, found, problem)


def test_the_search_keeps_its_margin_when_it_is_cut_short(monkeypatch):
    monkeypatch.setattr(cheapest, "MOST_BOXES", 0)
    assert plan("svrg", **PROBLEM).gradient_calls <= 85_066_912 * 1.0051


def test_what_is_given_is_kept():
    every = np.arange(1, 60001)
    by_batch = plan("svrg", **PROBLEM, batch_size=32)
    assert by_batch.batch_size == 32
    assert by_batch.gradient_calls == pytest.approx(fewest_calls("svrg", 6e4, 1e-4, [32], every))
    by_epoch = plan("svrg", **PROBLEM, epoch_length=500, step_size=0.03)
    assert (by_epoch.epoch_length, by_epoch.step_size) == (500, 0.03)
    assert by_epoch.gradient_calls == fewest_calls("svrg", 6e4, 1e-4, every, 500, step=0.03)


def test_a_step_just_outside_the_best_batch_gets_the_next():
    edge = check_parameters("saga", n_samples=60000, batch_size=100, lipschitz=1).max_step_size
    assert plan("saga", **PROBLEM, step_size=edge).batch_size == 100
    assert plan("saga", **PROBLEM, step_size=edge * (1 + 1e-11)).batch_size == 101


def test_the_other_methods():
    assert plan("gd", **PROBLEM).gradient_calls == 60000 * 20000
    noisy = plan("sgd", lipschitz=1, gap=1, tol=0.01, variance=2)
    assert (noisy.batch_size, noisy.n_steps, noisy.gradient_calls) == (400, 400, 160_000)
    convex = PROBLEM | {"mu": 0.4, "variance": 1}
    growing = plan("dynamic", **convex)
    assert (growing.step_size, growing.growth) == (1, pytest.approx(1 / 0.9, rel=1e-5))
    others = (plan("dynamic", **convex, growth=a).gradient_calls for a in (1.05, 1.1, 1.12, 2))
    assert growing.gradient_calls < min(others)


def test_the_papers_saga_recipe_is_covered_by_its_own_claim():
    recipe, _ = plan("saga", **PROBLEM | {"n_samples": 1000}).alternatives()
    choice = {name: recipe[name] for name in ("batch_size", "step_size")}
    paper, _ = check_parameters(
        "saga", **PROBLEM | {"n_samples": 1000}, **choice, index_sets=2
    ).certificates
    assert (recipe["batch_size"], paper.covered) == (100, True)
    assert paper.guarantee.gradient_calls == recipe["gradient_calls"]


def test_an_alternative_too_slow_to_count_is_left_out():
    problem = PROBLEM | {"lipschitz": 1e50, "mu": 1e-9}
    assert [each["name"] for each in plan("svrg", **problem).alternatives()] == [
        "Theorem 2's recipe"
    ]
    assert "too slow" in plan("gd", **problem).to_dict()["summary"][0]


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("svrg --lr 2", "not covered"),
        ("saga --lr 0.5 --batch-size 1", "not covered"),
        ("gd --lr 2", "not covered"),
        ("svrg --sampling reshuffle", "Reshuffling"),
        ("sgd --variance 1 --batch-size 10", "noise floor"),
    ],
)
def test_no_plan_says_why(command, words, reason):
    status, out, _ = command("plan", *words.split(), *FLAGS.split())
    assert (status, "No plan" in out, reason in out) == (1, True, True)


@pytest.mark.parametrize(
    ("words", "named"),
    [
        ("svrg --n-samples 5 --lipschitz 1 --gap 1", "--tol"),
        ("svrg --n-samples 5 --gap 1 --tol 1", "--lipschitz"),
        (f"sgd {FLAGS}", "--variance"),
        (f"gd {FLAGS} --n-steps 5", "--n-steps"),
        (f"dynamic {FLAGS} --mu 0.1 --theta 0.5", "--theta"),
    ],
)
def test_bad_input_names_the_flag(command, words, named):
    status, _, err = command("plan", *words.split())
    assert (status, named in err) == (2, True)
