"""Studies that average over sampled paths, on problems that need not be quadratic."""

from fractions import Fraction
from typing import Any

import numpy as np

from ...solvers.arrays import Array, squared_norm
from ...solvers.estimator import random_draws
from ..case import Case
from ..claim import Claim
from ..claims import nodes, saga, slides, svrg
from ..claims.common import (
    estimator_of,
    gap_at,
    gradient_variance,
    parameters,
    sampled_iterates,
    step_of,
)
from ..symbols import Delta, T, m
from .curves import SQUARED_MAPPING, STEPS, Study, axes, bound, changed, curve, multiples, rho_of

PATHS, BATCHES = 64, 4000


def _paths(case: Case) -> Array:
    """y₀ … y_T on each path."""
    start = np.tile(case.y0, (case.paths, 1))
    return np.array([start, *sampled_iterates(case, estimator_of(case), case.y0)])


def svrg_under_both_bounds(rng: np.random.Generator) -> Study:
    case = _sine_well(rng, 1 / 3, method="svrg", epoch_length=6)
    bounds = {"sharp bound": svrg.svrg_rate_sharp, "Theorem 1": svrg.svrg_rate}
    return _under_bounds("ProxSVRG", case, f"m₁ = {case.epoch_length}", bounds)


def saga_under_both_bounds(rng: np.random.Generator) -> Study:
    case = _sine_well(rng, 1 / 5, method="saga", index_sets=2)
    bounds = {"sharp bound": saga.saga_rate_sharp, "paper's form": saga.saga_rate}
    return _under_bounds("ProxSAGA", case, "two index sets", bounds)


def _sine_well(rng: np.random.Generator, rho: float, **settings: Any) -> Case:
    count, dim = 216, 2
    return Case(
        {"family": "sine-well", "n": count, "batch_size": 36, "n_steps": 600, **settings}
        | {"paths": PATHS, "seed": int(rng.integers(2**32))},
        {"spread": rng.uniform(-2, 2, (count, dim, dim)), "noise": rng.normal(size=(count, dim))}
        | {"weight": 0.1, "y0": [3, -2], "rho": rho},
    ).in_floats()


def _under_bounds(method: str, case: Case, setting: str, bounds: dict[str, Claim]) -> Study:
    mappings = [case.problem.gradient_mapping(y, step_of(case)) for y in _paths(case)]
    lengths = multiples(6, case.n_steps)
    measured = np.cumsum(squared_norm(np.array(mappings)).mean(axis=1))[lengths - 1] / lengths
    values = parameters(case) | {T: lengths, Delta: gap_at(case, case.y0)}
    return axes(STEPS, SQUARED_MAPPING) | {
        "name": f"{case.method}-rate",
        "title": f"{method} under both bounds",
        "caption": f"Nonconvex and nonsmooth: y² + 3 sin² y + {case.weight:g}|y| in each of two "
        f"coordinates, with n = {case.n}, m = {case.batch_size}, {setting} and "
        f"ρ = {rho_of(case)}. Mean of {PATHS} paths.",
        "measured": [curve(method, lengths, measured)],
        "bounds": [bound(label, claim, values) for label, claim in bounds.items()],
    }


def variance_by_batch_size(rng: np.random.Generator) -> Study:
    count, sizes = 128, np.array([1, 2, 4, 8, 16, 32, 64, 96, 120])
    numbers = {"curvature": rng.uniform(-1, 1, (count, 1)), "mirrors": np.zeros((count, 1))}
    case = Case(
        {"method": "svrg", "family": "quadratic", "n_steps": 1},
        {**numbers, "slopes": rng.normal(size=(count, 1)), "rho": 1},
    )
    problem, snapshot, y = case.problem, np.zeros(1), np.ones(1)

    def error(run: Case) -> Any:
        estimator = estimator_of(run)
        draw = next(random_draws(estimator, count, rng, (BATCHES,)))
        v = estimator.estimate(problem, estimator.start(problem, snapshot), y, draw)
        return squared_norm(problem.grad(y) - v).mean()

    measured, bounds = [], []
    for sampling, label in (("with-replacement", "L²/m"), ("without-replacement", "φL²/m")):
        runs = [changed(case, sampling=sampling, batch_size=size) for size in sizes]
        values = parameters(runs[0]) | {m: sizes, nodes.drift: squared_norm(y - snapshot)}
        measured.append(curve(sampling.replace("-", " "), sizes, list(map(error, runs))))
        bounds.append(bound(label, svrg.svrg_variance, values, x=m))
    return axes("batch size m", "E‖∇f(y) − v‖²") | {
        "name": "variance",
        "title": "The variance of ProxSVRG's estimate",
        "caption": f"n = {count} quadratics with curvatures in [−L, L], at distance 1 from the "
        f"snapshot; φ is what sampling without replacement gains. Mean of {BATCHES:,} batches.",
        "measured": measured,
        "bounds": bounds,
    }


def growing_batches(rng: np.random.Generator) -> Study:
    count, growth = 20000, Fraction(9, 8)
    case = Case(
        {"method": "dynamic", "growth": growth, "family": "bowl", "n": count, "n_steps": 60}
        | {"paths": PATHS, "seed": int(rng.integers(2**32))},
        {"spectrum": [0.75, 1], "mirror": [1, 2], "kink": [0.25, 0.25], "y0": [2, -2], "rho": 1}
        | {"noise": rng.normal(size=(count, 2))},
    ).in_floats()
    fixed, steps = changed(case, method="sgd", batch_size=8), np.arange(1, case.n_steps + 1)
    growing, constant = (gap_at(case, _paths(run)[1:]).mean(axis=1) for run in (case, fixed))
    values = {T: steps, Delta: gap_at(case, case.y0), slides.a: growth}
    values |= slides.constants(case) | {slides.omega: gradient_variance(case)}
    return axes("steps k", "E[J − J*]", log_x=False) | {
        "name": "dynamic-sampling",
        "title": "Dynamic sampling under its envelope",
        "caption": f"A strongly convex J that is not quadratic, with step 1/L. Step k takes ⌈a^k⌉ "
        f"samples, a = {growth}. Mean of {PATHS} paths.",
        "measured": [
            curve("growing batches", steps, growing),
            curve(f"batches of {fixed.batch_size}", steps, constant),
        ],
        "bounds": [bound("envelope Cpᵏ", slides.dynamic_sample_rate, values)],
    }
