"""Does the prox minimise φ(x) = g(x) + ‖x − v‖²/(2·step)? Rival points put it to Lemma 4."""

import math
from collections.abc import Callable
from functools import cache

import numpy as np

from ...solvers.arrays import Array, squared_norm
from .laws import Flaw, Probe
from .user_prox import SINGLE_VALUE

LENGTHS = np.array([1, 0.1, 0.01, 0.001])
ROUNDING, SINGLE_ROUNDING = 1e-12, 1e-6
WALL_SLACK = 1e-4  # an indicator is usually written to let in points that are just outside
MOST_AXES = 16
OUTSIDE = "the value at its output is infinite"


def objective(probe: Probe, x: Array) -> float:
    return float(probe.prox.g_anywhere(x) + squared_norm(x - probe.v) / (2 * probe.step))


def is_optimal(probe: Probe, tol: float, among_outputs: bool = False) -> Flaw | None:
    p = nearby_feasible(probe)
    # The way to the centre of the domain is longer than the shortest way in.
    outside = abs(p - probe.p).max() / (10 * probe.scale)
    if outside >= tol:
        return Flaw(outside, probe, OUTSIDE, {"z": p})
    rng = np.random.default_rng(probe.case.seed)
    z = np.array([q for _, q in probe.neighbours])
    z = z if among_outputs else np.concatenate([z, rivals(probe, p, rng)])
    excess = _lemma_excess(probe, p, z)
    if not np.any(excess > 0):
        return None
    if _is_at_a_wall(probe, p):
        tol = max(tol, WALL_SLACK)
    flaw = None
    for error in (tol, *(10.0**k for k in range(-12, 0) if 10.0**k > tol)):
        # What an error of this size in p could add to the two sides of the lemma.
        shift = error * probe.scale
        blur = _wobble(probe, p, shift, rng) + shift * abs(z - p).sum(axis=1) / probe.step
        if not np.any(excess > 2 * blur):
            break
        witness = {"z": z[np.argmax(excess - 2 * blur)]}
        flaw = Flaw(error, probe, "it breaks Lemma 4, the three-point property, at z", witness)
    return flaw


@cache
def _three_point_gap() -> Callable[..., Array]:
    """The left side of Lemma 4 less the right. Importing the claim takes a while."""
    from sympy import lambdify

    from ..claims.prox import distances, g_rise, prox_three_point
    from ..symbols import eta

    symbols = [g_rise, eta, *distances(*np.zeros((3, 1)))]
    formula = lambdify(symbols, prox_three_point.then.lhs - prox_three_point.then.rhs, "math")
    return lambda v, p, z, step, rise: formula(rise, step, *distances(v, p, z).values())


def _lemma_excess(probe: Probe, p: Array, z: Array) -> Array:
    at_p, at_z = probe.prox.g(p), np.array([probe.prox.g_anywhere(each) for each in z])
    terms = abs(at_p) + (squared_norm(z - probe.v) + squared_norm(p - probe.v)) / probe.step
    rounding = ROUNDING * terms + SINGLE_ROUNDING * abs(at_p) * (SINGLE_VALUE in probe.prox.habits)
    excess: Array = _three_point_gap()(probe.v, p, z, probe.step, at_p - at_z) - rounding
    return excess


def rivals(probe: Probe, x: Array, rng: np.random.Generator) -> Array:
    """Points around x. Outputs of the prox lead along its kinks and faces, where chance cannot."""
    axes = _some_axes(x.size, 2, rng) * (abs(probe.v).max() or 1.0)
    both_ways = np.array([probe.v - x, *(q - x for _, q in probe.neighbours[::2]), *axes])
    directions = np.array([*both_ways, *-both_ways, -x, probe.prox.hull[0] - x])
    lengths = np.outer(LENGTHS, rng.uniform(0.3, 1, len(directions)))
    points: Array = (x + lengths[..., None] * directions).reshape(-1, x.size)
    return points


def nearby_feasible(probe: Probe) -> Array:
    """The output of the prox; if its value is infinite, a point close by whose value is not."""
    if probe.prox.g(probe.p) < math.inf:
        return probe.p
    centre, directions = probe.prox.hull
    on_hull = centre + directions.T @ (directions @ (probe.p - centre))
    shares = 2.0 ** np.arange(-53, 1)[:, None]
    points = np.concatenate([x + shares * (centre - x) for x in (probe.p, on_hull)])
    # On a binary grid a sum can equal its target exactly, once one entry takes up the remainder.
    grids, largest = 2.0 ** np.arange(34, 50)[:, None], np.arange(probe.p.size) == probe.p.argmax()
    on_grids = [(np.round(probe.p * grids) + k * largest) / grids for k in (0, 1, -1)]
    points = np.concatenate([points, *on_grids, probe.prox.feasible])
    by_distance = points[np.argsort(abs(points - probe.p).max(axis=1))]
    return np.array(next(x for x in by_distance if probe.prox.g_anywhere(x) < math.inf))


def _is_at_a_wall(probe: Probe, p: Array) -> bool:
    outward = (probe.v - p) / (abs(probe.v - p).max() or 1.0)
    return probe.prox.g_anywhere(p + 10 * WALL_SLACK * probe.scale * outward) == math.inf


def _wobble(probe: Probe, p: Array, shift: float, rng: np.random.Generator) -> float:
    """How far φ(p) can lie above φ(x) if no entry differs by more than `shift`; φ is convex."""
    axes, here = shift * _some_axes(p.size, MOST_AXES, rng), objective(probe, p)
    rises = np.array([[objective(probe, p + s * axis) - here for s in (1, -1)] for axis in axes])
    at_a_wall = 2 * shift * (abs(probe.v - p).max() + shift) / probe.step
    return float(abs(np.where(rises < math.inf, rises, at_a_wall)).max(axis=1).mean() * p.size)


def _some_axes(size: int, count: int, rng: np.random.Generator) -> Array:
    return np.array(rng.permutation(size)[:count, None] == np.arange(size), dtype=float)


def better_point(probe: Probe, z: Array) -> Array | None:
    """A point that beats the output of the prox: the best that a short descent finds."""
    rng, best = np.random.default_rng(probe.case.seed), nearby_feasible(probe)
    candidates = best + np.geomspace(1e-6, 1, 40)[:, None] * (z - best)
    for _ in range(60):
        best = min((best, *candidates), key=lambda x: objective(probe, x))
        candidates = rivals(probe, best, rng)
    before = objective(probe, probe.p)
    gain = min(before - objective(probe, best), 1 + abs(objective(probe, best)))
    if not gain > ROUNDING * abs(objective(probe, best)):
        return None
    rounded = (best.round(digits) for digits in range(6))
    good_enough = objective(probe, best) + gain / 1000
    return next((x for x in rounded if objective(probe, x) <= good_enough), best)
