"""The sample tree, the moment recursion and the betting test, each against something else."""

import itertools
from fractions import Fraction

import numpy as np
import pytest

from proxlemma.solvers import GD, L1, SAGA, SGD, SVRG, BadInput, Draw, Quadratic
from proxlemma.solvers.arrays import squared_norm
from proxlemma.solvers.loop import iterate
from proxlemma.verify import CATALOGUE, Case, moments
from proxlemma.verify.betting import mean_exceeds
from proxlemma.verify.claims.svrg import LONG_EPOCH
from proxlemma.verify.exact import Exact, exactly
from proxlemma.verify.moments import exact_averages
from proxlemma.verify.symbols import S, stage_gap
from proxlemma.verify.tree import sample_tree


def parts(kinds, dim):
    rng = np.random.default_rng(dim)
    half = rng.integers(-4, 5, (kinds, dim, dim)) / 8
    return (
        half + half.swapaxes(1, 2),
        rng.integers(-4, 5, (kinds, dim)) / 4,
        1 / np.arange(1, dim + 1),
    )


def by_tree(problem, estimator, x0, step, n_steps):
    def sides(x):
        return squared_norm(problem.grad(x)), problem.smooth_value(x)

    levels = sample_tree(problem, estimator, x0, step, n_steps - 1)
    rows = [sides(x0), *([level.mean(v) for v in sides(level.step.x_next)] for level in levels)]
    return [sum(series) / n_steps for series in zip(*rows, strict=True)]


def test_the_tree_is_the_mean_over_every_run():
    hessians, slopes, x0 = parts(3, 2)
    problem, estimator = Quadratic(hessians, slopes, L1(0.1)), SAGA(batch_size=2)
    batches = [np.array(batch) for batch in itertools.product(range(3), repeat=2)]
    ends = []
    for path in itertools.product(batches, repeat=3):
        *_, last = iterate(problem, estimator, x0, 0.3, [Draw(t, b, b) for t, b in enumerate(path)])
        ends.append(problem.value(last.x_next))
    *_, level = sample_tree(problem, estimator, x0, 0.3, 3)
    assert level.mean(problem.value(level.step.x_next)) == pytest.approx(np.mean(ends), rel=1e-12)


ESTIMATORS = [
    kind(sampling=sampling, **options)
    for sampling in ("with-replacement", "without-replacement")
    for kind, options in [
        (SGD, {"batch_size": 2}),
        (SVRG, {"epoch_length": 3}),
        (SVRG, {"epoch_length": 2, "batch_size": 2}),
        (SAGA, {}),
        (SAGA, {"batch_size": 2}),
        (SAGA, {"index_sets": 2}),
    ]
]


@pytest.mark.parametrize("estimator", [GD(), *ESTIMATORS], ids=repr)
@pytest.mark.parametrize(("kinds", "copies", "dim"), [(3, 1, 3), (2, 2, 2)])
def test_moments_agree_with_the_tree(estimator, kinds, copies, dim):
    hessians, slopes, x0 = parts(kinds, dim)
    whole = Quadratic(np.repeat(hessians, copies, 0), np.repeat(slopes, copies, 0))
    recursion = exact_averages(Quadratic(hessians, slopes), estimator, x0, 0.4, 5, copies)
    np.testing.assert_allclose(recursion, by_tree(whole, estimator, x0, 0.4, 5), rtol=1e-11)


@pytest.mark.parametrize("estimator", ESTIMATORS[:6], ids=repr)
def test_they_are_the_same_rational_number(estimator):
    hessians, slopes, x0 = map(exactly, parts(2, 1))
    run = Quadratic(hessians, slopes), estimator, x0, Exact("1/3"), 4
    assert list(exact_averages(*run)) == by_tree(*run)


@pytest.mark.parametrize("estimator", [SVRG(epoch_length=7), SAGA(batch_size=2)], ids=repr)
def test_squaring_agrees_with_stepping(estimator, monkeypatch):
    hessians, slopes, x0 = parts(2, 2)
    run = Quadratic(hessians, slopes), estimator, x0, 0.05, 200, 3
    squared = exact_averages(*run)
    monkeypatch.setattr(moments, "LARGEST_SQUARED", 0)
    np.testing.assert_allclose(squared, exact_averages(*run), rtol=1e-10)


@pytest.mark.parametrize(
    ("sampling", "expected"),
    [("with-replacement", 1.063131091e-6), ("without-replacement", 9.966328253e-7)],
)
def test_the_printed_epoch_length_fails_with_either_sampling(sampling, expected):
    case = Case({**LONG_EPOCH.settings, "sampling": sampling}, LONG_EPOCH.numbers)
    measured = CATALOGUE["svrg-rate"].measure(case.in_exact_numbers())[S]
    assert measured.approximately() == pytest.approx(expected, rel=1e-9)
    assert measured > Fraction(3, 3050000)


def test_the_noise_floor_of_sgd():
    noisy = Quadratic(np.ones((2, 1, 1)), np.array([[1.0], [-1.0]]))
    floor = exact_averages(noisy, SGD(), np.zeros(1), 0.5, 10**6).squared_gradient
    assert floor == pytest.approx(1 / 3, rel=1e-5)


def test_the_three_engines_agree_on_one_case():
    settings = {"method": "saga", "family": "planted", "n": 2, "dim": 1, "n_steps": 6}
    numbers = {"spectrum": [0.5], "spread": [[[0.5]], [[-0.5]]], "noise": [[1], [-1]], "rho": 0.5}
    numbers |= {"mirror": [0], "target": [1], "y0": [-1]}
    tree, recursion, sampled = (
        CATALOGUE["saga-pl"].measure(
            Case(settings | {"engine": engine, "paths": 20000, "seed": 0}, numbers).in_floats()
        )
        for engine in ("tree", "moments", "sampled")
    )
    for symbol in (S, stage_gap):
        assert recursion[symbol] == pytest.approx(tree[symbol], rel=1e-12)
        assert sampled[symbol].values.mean() == pytest.approx(tree[symbol], rel=0.005)


def test_each_engine_refuses_what_it_cannot_do():
    hessians, slopes, x0 = parts(2, 1)
    with pytest.raises(BadInput, match="no penalty"):
        exact_averages(Quadratic(hessians, slopes, L1(1)), SGD(), x0, 0.1, 5)
    with pytest.raises(BadInput, match="reshuffling"):
        exact_averages(Quadratic(hessians, slopes), SGD(sampling="reshuffle"), x0, 0.1, 5)
    with pytest.raises(BadInput, match="at most"):
        next(sample_tree(Quadratic(hessians, slopes), SGD(batch_size=4), x0, 0.1, 5))


@pytest.mark.parametrize(
    "draw", [lambda r: r.exponential(size=300), lambda r: 50.0 * (r.random(300) < 0.02)]
)
def test_the_betting_test_keeps_its_error_rate_and_has_power(draw):
    rng = np.random.default_rng(0)
    assert np.mean([mean_exceeds(draw(rng), 1, 0.1) for _ in range(300)]) <= 0.1
    assert mean_exceeds(np.concatenate([draw(rng) for _ in range(30)]), 0.5)
    assert not mean_exceeds(np.array([-1.0] + [9.0] * 100), 1)
