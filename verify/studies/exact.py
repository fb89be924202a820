"""Studies on quadratics, where the moment recursion gives expectations with no sampling error."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ...solvers.arrays import Array
from ..case import Case
from ..claims import descent, saga, svrg
from ..claims.common import gradient_variance, rate
from ..symbols import Delta, S, T, sigma2, stage_gap
from .curves import (
    SQUARED_MAPPING,
    STEPS,
    Study,
    axes,
    bound,
    changed,
    curve,
    multiples,
    rho_of,
    right_side,
)

STAGES, EPOCHS = 10, 12


def quadratic(spectrum: list[float], spread: float, noise: float, side: int = 10) -> Case:
    """ProxSVRG as in Theorem 2 with n = side³. The f_j differ by ±spread·‖y‖²/2 and ±noise·Σy."""
    dim, signs = len(spectrum), np.array([[1], [-1]])
    settings = {"method": "svrg", "engine": "moments", "family": "planted", "dim": dim, "n": 2}
    sizes = {"copies": side**3 // 2, "batch_size": side**2, "epoch_length": side, "n_steps": 1}
    numbers: dict[str, Any] = {"spectrum": spectrum, "mirror": [0] * dim, "target": [0] * dim}
    numbers |= {"noise": noise * signs * np.ones(dim), "y0": [1] * dim, "rho": 1 / 3}
    if spread:
        numbers["spread"] = spread * signs[..., None] * np.eye(dim)
    return Case(settings | sizes, numbers).in_floats()


def rates_after(case: Case, lengths: Array) -> dict[Any, Any]:
    runs = [rate(changed(case, n_steps=int(length))) for length in lengths]
    return runs[0] | {T: lengths, S: [run[S] for run in runs]}


def rates_by_scaling(case: Case, lengths: Array) -> dict[Any, Any]:
    """For whole epochs in one dimension: each is the last one again, scaled by one factor."""
    values = rates_after(case, case.epoch_length * np.array([1, 2]))
    first, factor = values[S][0], 2 * values[S][1] / values[S][0] - 1
    epochs = lengths // case.epoch_length
    return values | {T: lengths, S: first * (factor**epochs - 1) / (factor - 1) / epochs}


def noise_floor() -> Study:
    case = quadratic([1, 0.1], spread=0, noise=1)
    lengths = multiples(case.epoch_length, 10**6)
    plain, reduced = (rates_after(changed(case, method=k), lengths) for k in ("sgd", "svrg"))
    plain[sigma2] = gradient_variance(case)
    return axes(STEPS, SQUARED_MAPPING) | {
        "name": "noise-floor",
        "title": "ProxSGD's floor, beside variance reduction",
        "caption": f"Quadratics with equal Hessians and σ² = {plain[sigma2]:g}; m = "
        f"{case.batch_size} and ρ = {rho_of(case)} for both methods. ProxSGD stalls at a multiple "
        "of σ²/m, a noise that ProxSVRG cancels. Exact expectations.",
        "measured": [curve("ProxSVRG", lengths, reduced[S]), curve("ProxSGD", lengths, plain[S])],
        "bounds": [
            bound("ProxSVRG's bound", svrg.svrg_rate_sharp, reduced),
            bound("ProxSGD's bound", descent.sgd_rate, plain),
        ],
    }


def restarts_under_pl() -> Study:
    first = quadratic([0.05], spread=0.95, noise=0)
    stages, measured, bounds = np.arange(STAGES + 1), [], []
    methods = (
        ("ProxSVRG", svrg.svrg_pl, first),
        ("ProxSAGA", saga.saga_pl, changed(first, method="saga", index_sets=2)),
    )
    for label, claim, case in methods:
        one_step = rate(case)
        halving = math.ceil(2 * right_side(claim, one_step) / one_step[Delta])
        stage = rate(changed(case, n_steps=halving))
        # In one dimension the gap is a multiple of y², so every stage shrinks it by one factor.
        measured.append(curve(label, stages, (stage[stage_gap] / stage[Delta]) ** stages))
        guaranteed = (right_side(claim, stage) / stage[Delta]) ** stages
        bounds.append(curve(f"2⁻ᴷ, for {label}", stages, guaranteed) | {"claim": claim.name})
    return axes("stages K", "E[F − F*] / Δ", log_x=False) | {
        "name": "pl-stages",
        "title": "Restarts under the PL condition",
        "caption": f"Half of the n = 1000 components are concave; L/μ = "
        f"{first.problem.lipschitz / first.problem.mu:.3g}, m = {first.batch_size}, "
        f"ρ = {rho_of(first)}. Each stage takes the {halving} steps that are guaranteed to halve "
        "the gap. Exact expectations.",
        "measured": measured,
        "bounds": bounds,
    }


def long_epochs_break_the_bound() -> Study:
    return _both_epochs(
        svrg.LONG_EPOCH.in_floats(), rates_after, "The witness, in two dimensions"
    ) | {
        "name": "long-epochs",
        "title": "Theorem 2, as printed in our copy, breaks its bound",
    }


def long_epochs_diverge() -> Study:
    # The noise of one long epoch grows like exp(n^(1/3)/27), so it wins only past n = 10⁶.
    case = quadratic([1e-5], spread=1, noise=0, side=110)
    case = changed(case, epoch_length=math.ceil(case.n * case.copies / 3))
    return _both_epochs(case, rates_by_scaling, "f_j = (10⁻⁵ ± 1)y²/2") | {
        "name": "divergence",
        "title": "With a large enough n, it diverges",
    }


def _both_epochs(case: Case, rates: Callable[[Case, Array], dict[Any, Any]], problem: str) -> Study:
    count, long = case.n * case.copies, case.epoch_length
    short = round(count ** (1 / 3))
    printed = rates(case, long * np.arange(1, EPOCHS + 1))
    corrected = rates(changed(case, epoch_length=short), printed[T] // short * short)
    return axes(STEPS, SQUARED_MAPPING) | {
        "caption": f"{problem}: n = {count:,}, m = {case.batch_size:,}, ρ = {rho_of(case)}. "
        "Only the epoch differs: ⌈n/3⌉ as printed, ⌊n^(1/3)⌋ as corrected. Exact expectations.",
        "measured": [
            curve(f"corrected, m₁ = {short}", corrected[T], corrected[S]),
            curve(f"printed, m₁ = {long}", printed[T], printed[S]),
        ],
        "bounds": [bound("Theorem 2's bound", svrg.svrg_minibatch_rate_printed_epoch, printed)],
    }
