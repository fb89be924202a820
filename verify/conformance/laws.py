"""What the prox of any convex function obeys, whether or not the function is known.

Each law gives a lower bound on the error of the prox: in one entry, relative to max(1, |v|).
"""

import math
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ...solvers.arrays import Array
from .inputs import Input
from .user_prox import UserProx

WRONG = 1e-3  # an error beyond this is not put down to an iterative method


class Probe:
    """The prox at one input, and at a few inputs around it."""

    def __init__(self, prox: UserProx, case: Input) -> None:
        self.prox, self.case, self.v, self.step = prox, case, case.v, case.step
        self.p = prox(self.v, self.step)
        self.scale = max(1, abs(self.v).max(), abs(self.p).max())

    @cached_property
    def neighbours(self) -> list[tuple[Array, Array]]:
        """Other inputs, each with its output at the same step."""
        noise = np.random.default_rng(self.case.seed).standard_normal((2, self.v.size))
        reach = abs(self.v).max() or 1.0
        others = (self.v + 0.1 * reach * noise[0], self.v + reach * noise[1], 0.8 * self.v)
        return [(w, self.prox(w, self.step)) for w in others]


class Flaw(NamedTuple):
    error: float
    probe: Probe
    symptom: str
    witness: dict[str, Any]


Law = Callable[[Probe, float], Flaw | None]  # None unless the error is at least the given one


def worst_flaw(law: Law, probes: Iterable[Probe], tol: float) -> Flaw | None:
    """The first flaw that is plainly wrong, or else the largest that exceeds `tol`."""
    worst = None
    for probe in probes:
        worst = law(probe, 2 * worst.error if worst else tol) or worst
        if worst and worst.error >= WRONG:
            break
    return worst


def is_a_prox(probe: Probe, tol: float) -> Flaw | None:
    flaws = (_step_consistency(probe, 0.5), _step_consistency(probe, 0.05), _firmness(probe))
    return next((flaw for flaw in flaws if flaw.error >= tol), None)


def _length(x: Array) -> float:
    return math.sqrt(x.dot(x))


def _firmness(probe: Probe) -> Flaw:
    """‖p − q‖² ≤ ⟨p − q, v − w⟩ puts p − q in the ball that has v − w as its diameter."""
    flaws = []
    for w, q in probe.neighbours:
        radius = (probe.v - w) / 2
        outside = _length(probe.p - q - radius) - _length(radius)
        error = outside / (2 * math.sqrt(w.size) * max(probe.scale, abs(w).max()))
        symptom = "it is not firmly non-expansive: ‖p − q‖² > ⟨p − q, v − w⟩ for p = prox(v)"
        flaws.append(Flaw(error, probe, symptom + " and q = prox(w)", {"w": w, "prox_of_w": q}))
    return max(flaws, key=lambda flaw: flaw.error)


def _step_consistency(probe: Probe, share: float) -> Flaw:
    """(v − p)/step is a subgradient at p, so p is also the prox of a nearer w at a smaller step."""
    w, step = probe.p + share * (probe.v - probe.p), share * probe.step
    q = probe.prox(w, step)
    error = _length(q - probe.p) / (2 * math.sqrt(w.size) * probe.scale)
    symptom = (
        "its answers at two steps fit no one convex function: if prox(v, step) is right, "
        "prox(w, other step) must be the same point"
    )
    return Flaw(error, probe, symptom, {"w": w, "other_step": step, "prox_of_w": q})
