"""What the claims share: assumptions in words, and the measures of a whole run."""

from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from sympy import Max, Piecewise

from ...solvers.arrays import Array, Scalar, mean_row, squared_norm
from ...solvers.errors import BadInput
from ...solvers.estimator import Estimator, random_draws
from ...solvers.loop import iterate
from ...solvers.minimize import OPTIONS, estimator_for
from ..betting import Samples
from ..case import Case
from ..families import has_equal_hessians
from ..moments import exact_averages
from ..symbols import Delta, Expr, L, S, T, m, m1, mu, n, rho, stage_gap, two_sets, with_replacement
from ..tree import sample_tree

EACH_SMOOTH = "each f_j is L-smooth, and may be nonconvex; f is their mean"
SMOOTH = "f is L-smooth, and may be nonconvex"
CONVEX_PENALTY = "g is closed and convex"
FRESH_BATCHES = "batches are drawn uniformly and afresh at each step, with or without replacement"
PROXIMAL_PL = "proximal PL: μ(F(y) − F*) ≤ P(y)/2 at η = 1/L, with P as in descent-sharp"
FINITE_SUM = (EACH_SMOOTH, CONVEX_PENALTY, FRESH_BATCHES)
MOST_SAMPLED_GRADIENTS = 10**10

FINITE_POPULATION = Piecewise((1, with_replacement), ((n - m) / Max(n - 1, 1), True))


class Run(NamedTuple):
    """Means over t < T."""

    squared_mapping: Any
    gap: Any


def estimator_of(case: Case) -> Estimator:
    options = {name: case.get(name) for name in OPTIONS[case.method]}
    return estimator_for(case.method, case.problem.n, **options)


def step_of(case: Case) -> Scalar:
    return case.rho / case.problem.lipschitz


def start_of(case: Case) -> Array:
    return case.feasible(case.y0)


def gap_at(case: Case, x: Array) -> Scalar:
    return case.problem.value(x) - case.problem.optimum


def parameters(case: Case) -> dict[Expr, Any]:
    return {
        n: case.problem.n * case.get("copies", 1),
        L: case.problem.lipschitz,
        rho: case.rho,
        m: case.get("batch_size", 1),
        m1: case.get("epoch_length", 1),
        T: case.n_steps,
        with_replacement: case.get("sampling") != "without-replacement",
        two_sets: case.get("index_sets") == 2,
    }


def gradient_variance(case: Case) -> Scalar:
    if not has_equal_hessians(case):
        raise BadInput("the variance is the same at every point only if the Hessians are equal")
    gradients = case.problem.grads(case.y0, np.arange(case.problem.n))
    deviations = squared_norm(gradients - mean_row(gradients)[..., None, :])
    return np.sum(deviations, axis=-1) / case.problem.n


def rate(case: Case, estimator: Estimator | None = None) -> dict[Any, Any]:
    """Both sides of every rate, by the engine that the case names."""
    y0 = start_of(case)
    run = ENGINES[case.engine](case, estimator or estimator_of(case), y0)
    sides = {S: run.squared_mapping, stage_gap: run.gap, Delta: gap_at(case, y0)}
    return {**parameters(case), **sides, mu: case.problem.mu, "y0": y0}


def _at(case: Case, x: Array) -> Run:
    return Run(squared_norm(case.problem.gradient_mapping(x, step_of(case))), gap_at(case, x))


def _by_tree(case: Case, estimator: Estimator, y0: Array) -> Run:
    levels = sample_tree(case.problem, estimator, y0, step_of(case), case.n_steps - 1)
    means = [_at(case, y0), *(map(level.mean, _at(case, level.step.x_next)) for level in levels)]
    return Run(*(sum(series) / case.n_steps for series in zip(*means, strict=True)))


def _by_moments(case: Case, estimator: Estimator, y0: Array) -> Run:
    problem, copies = case.problem, case.get("copies", 1)
    averages = exact_averages(problem, estimator, y0, step_of(case), case.n_steps, copies)
    return Run(averages.squared_gradient, averages.value - problem.optimum)


def sampled_iterates(case: Case, estimator: Estimator, y0: Array) -> Any:
    """y₁ … y_T on independent paths."""
    if (
        case.paths * (case.n + case.n_steps * max(estimator.batch_size, 100))
        > MOST_SAMPLED_GRADIENTS
    ):
        raise BadInput(f"a sampled case takes at most {MOST_SAMPLED_GRADIENTS:,} gradients")
    draws = random_draws(estimator, case.problem.n, np.random.default_rng(case.seed), (case.paths,))
    starts = np.tile(y0, (case.paths, 1))
    steps = iterate(case.problem, estimator, starts, step_of(case), islice(draws, case.n_steps))
    return (step.x_next for step in steps)


def _by_sampling(case: Case, estimator: Estimator, y0: Array) -> Run:
    totals = np.zeros((2, case.paths)) + np.array(_at(case, y0))[:, None]
    for x in islice(sampled_iterates(case, estimator, y0), case.n_steps - 1):
        totals += _at(case, x)
    return Run(*(Samples(np.maximum(total, 0) / case.n_steps) for total in totals))


ENGINES = {"tree": _by_tree, "moments": _by_moments, "sampled": _by_sampling}
