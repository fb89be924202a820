"""Tells a wrong prox from a wrong value function, and makes the witness small."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from ...solvers.arrays import Array
from .inputs import Input, smallest
from .laws import WRONG, Flaw, Law, Probe, is_a_prox, worst_flaw
from .optimality import OUTSIDE, WALL_SLACK, better_point, is_optimal, objective
from .outcome import Objection
from .user_prox import UserProx

NOT_CONVEX = (
    "the value function is not convex, so Lemma 4 and the theorems do not apply to this operator, "
    "though no better point than its output was found"
)


def shrunk(flaw: Flaw, law: Law) -> Flaw:
    prox, error = flaw.probe.prox, min(flaw.error, 10 * WRONG)
    case = smallest(flaw.probe.case, lambda each: law(Probe(prox, each), error) is not None)
    return law(Probe(prox, case), error) or flaw


def shrunk_accident(prox: UserProx, accident: Objection) -> Objection:
    """A crash or an unusable output, again, on the smallest input that causes it."""

    def again(case: Input) -> Objection | None:
        try:
            prox(case.v, case.step)
        except Objection as objection:
            return objection if objection.fault == accident.fault else None
        return None

    if "step" not in accident.witness:
        return accident
    first = Input(accident.witness["v"].ravel(), accident.witness["step"], 0)
    return again(smallest(first, lambda case: again(case) is not None)) or accident


def objection_to(flaw: Flaw, fault: str, reason: str) -> Objection:
    probe = flaw.probe
    return probe.prox.objection(fault, reason, probe.v, probe.step, got=probe.p, **flaw.witness)


def blame_lawless(flaw: Flaw) -> Objection:
    """It is the prox of no convex function, and no better point is known."""
    flaw = shrunk(flaw, is_a_prox)
    if flaw.probe.prox.value and not _is_convex(flaw.probe.prox):
        return objection_to(flaw, "nonconvex", NOT_CONVEX)
    return objection_to(flaw, "prox", f"the prox is wrong: {flaw.symptom}")


def blame_suboptimal(flaw: Flaw, probes: Sequence[Probe], is_lawful: bool) -> Objection:
    """`is_lawful` says that on its own the prox behaves as a prox should."""
    flaw = shrunk(flaw, is_optimal)
    probe, better = flaw.probe, better_point(flaw.probe, flaw.witness["z"])
    if not _is_convex(probe.prox) and (is_lawful or better is None):
        reason = "the value function is wrong: it is not convex, yet the prox is that of a convex g"
        return objection_to(flaw, *(("value", reason) if is_lawful else ("nonconvex", NOT_CONVEX)))
    if better is not None:
        values = objective(probe, probe.p), objective(probe, better)
        witness = {
            "better": better,
            "objective_at_got": values[0],
            "objective_at_better": values[1],
        }
        beaten = "another point has a lower g(x) + ‖x − v‖²/(2·step)"
        flaw = flaw._replace(symptom=beaten if values[0] < math.inf else OUTSIDE, witness=witness)
    if not is_lawful:
        return objection_to(flaw, "prox", f"the prox is wrong: {flaw.symptom}{_hint(probes)}")
    return objection_to(flaw, *_disagreement(flaw, probes, better))


def ignores_the_step(probes: Sequence[Probe]) -> bool:
    """Only a projection may."""
    prox = probes[0].prox
    return prox.slope > 0 and all(np.allclose(prox(each.v, 1.0), each.p) for each in probes)


def _hint(probes: Sequence[Probe]) -> str:
    prox = probes[0].prox
    if not prox.slope:
        return ""
    if ignores_the_step(probes):
        return "; it ignores the step"
    at_one = (Probe(prox, each.case._replace(step=1.0)) for each in probes[:60])
    return "" if worst_flaw(is_optimal, at_one, WRONG) else "; it is right at step 1 only"


def _disagreement(flaw: Flaw, probes: Sequence[Probe], better: Array | None) -> tuple[str, str]:
    prox = flaw.probe.prox
    if all(np.array_equal(each.p, probes[0].p) for each in probes):
        return "prox", "the prox is wrong: it returns the same point for every input"
    if factor := _factor(probes):
        return "mismatch", (
            f"the prox and the value function differ by a factor: "
            f"this is the prox of {factor:.4g} times the value function"
        )
    # As the step goes to 0, the prox becomes the projection on the domain of its function.
    barred = better is not None and not np.allclose(prox(better, 1e-9), better, atol=1e-6)
    if barred and not worst_flaw(partial(is_optimal, among_outputs=True), probes, WRONG):
        if all(prox.g_anywhere(each.v) < math.inf for each in probes):
            return "value", (
                "the value function leaves out a constraint that the prox keeps to: it should be "
                "inf at the better point. If no constraint is meant, the prox is wrong"
            )
        return "mismatch", (
            "the prox keeps to a smaller set than the value function allows: "
            "the value function leaves out a constraint, or the prox has one too many"
        )
    return "mismatch", (
        f"it is not the prox of this value function: {flaw.symptom}. "
        "It does behave as the prox of some other function, so either may be the wrong one"
    )


def _factor(probes: Sequence[Probe]) -> float | None:
    """The c for which this is the prox of c·g, if there is one. (v − p)/step is its slope."""
    prox, ratios = probes[0].prox, []
    for probe in probes[:60]:
        longer = 1.001 * probe.step
        q = prox(probe.v, longer)
        slope = ((probe.v - probe.p) / probe.step + (probe.v - q) / longer) / 2
        rise = prox.g_anywhere(q) - prox.g_anywhere(probe.p)
        if 1e-14 < abs(rise) < math.inf:
            ratios.append(slope @ (q - probe.p) / rise)
    factor = float(np.median(ratios)) if ratios else 0.0
    if factor <= 0:
        return None
    scaled = replace(prox, value=lambda x: factor * prox.g(x))
    again = (Probe(scaled, probe.case) for probe in probes[:60])
    return None if abs(factor - 1) < 1e-5 or worst_flaw(is_optimal, again, WALL_SLACK) else factor


def _is_convex(prox: UserProx) -> bool:
    for a, b in pairwise(prox.feasible):
        ends = prox.g(a), prox.g(b)
        if prox.g_anywhere((a + b) / 2) > np.mean(ends) + 1e-6 * (1 + np.abs(ends).sum()):
            return False
    return True
