"""Families of problems: which numbers each takes, and how they become a problem.

Any real numbers of the right shapes give a problem whose L, F* and μ are valid bounds, so the
search may move them blindly.
"""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..solvers import known_optima as known
from ..solvers import penalties as g
from ..solvers.arrays import column, largest, minimum
from ..solvers.errors import one_of
from ..solvers.problem import Problem
from ..solvers.quadratics import Kinked, Quadratic, Wavy, with_spectrum
from .ranges import POINT, POINTS, Range

SIZE = Range(1 / 4, 4, log=True, scalable=True)
WEIGHT = Range(0, 2, scalable=True)
CURVATURES = Range(-1, 1, ("n", "dim"), scalable=True)
SPECTRUM = Range(1 / 256, 1, ("dim",), log=True, scalable=True)
MATRIX = Range(-1, 1, ("dim", "dim"), scalable=True)
BOX = {"lower": POINT, "width": Range(0, 4, ("dim",), scalable=True)}
ANY = {"curvature": CURVATURES, "mirrors": Range(-1, 1, ("n", "dim")), "slopes": POINTS}
AXES = {"spectrum": SPECTRUM, "mirror": Range(-1, 1, ("dim",))}
SCATTER = {"spread": Range(-1, 1, ("n", "dim", "dim"), scalable=True), "noise": POINTS}


class Recipe(NamedTuple):
    ranges: Mapping[str, Range]
    build: Callable[[Any], Any]  # takes the case
    penalised: bool = False  # whether the case's penalty is added, or the family has its own


def _size(value: Any) -> Any:
    return column(abs(value))


def _l1_box(c: Any) -> g.L1Box:
    return g.L1Box(abs(c.weights), c.lower, c.lower + abs(c.width))


def _pairs(dim: int) -> list[list[int]]:
    return [list(range(first, min(first + 2, dim))) for first in range(0, dim, 2)]


WEIGHTS = {"weights": Range(0, 2, ("dim",), scalable=True)}
PENALTIES = {
    "none": Recipe({}, lambda c: g.NoPenalty()),
    "l1": Recipe(WEIGHTS, lambda c: g.L1(abs(c.weights))),
    "box": Recipe(BOX, lambda c: g.Box(c.lower, c.lower + abs(c.width))),
    "l1-box": Recipe(WEIGHTS | BOX, _l1_box),
    "non-negative": Recipe({}, lambda c: g.NonNegative()),
    "elastic-net": Recipe(
        {"l1": WEIGHT, "l2": WEIGHT}, lambda c: g.ElasticNet(_size(c.l1), _size(c.l2))
    ),
    "simplex": Recipe({"total": SIZE}, lambda c: g.Simplex(_size(c.total))),
    "group-l2": Recipe({"weight": WEIGHT}, lambda c: g.GroupL2(_size(c.weight), _pairs(c.dim))),
    "ball": Recipe({"radius": SIZE}, lambda c: g.Ball(_size(c.radius))),
    "non-negative-ball": Recipe({"radius": SIZE}, lambda c: g.NonNegativeBall(_size(c.radius))),
}


def penalty_of(case: Any) -> g.Penalty:
    penalty: g.Penalty = _penalty(case.settings).build(case)
    return penalty


def _quadratic(c: Any) -> Quadratic:
    lipschitz = largest(abs(c.curvature), axes=2)
    return Quadratic(with_spectrum(c.curvature, c.mirrors), c.slopes, penalty_of(c), lipschitz)


def _scatter(c: Any) -> tuple[Any, Any]:
    if has_equal_hessians(c):
        return 0 * c.noise[..., None], c.noise
    return c.spread, c.noise


def has_equal_hessians(case: Any) -> bool:
    return "noise" in case.numbers and "spread" not in case.numbers


def _planted(c: Any) -> Quadratic:
    problem = known.planted(abs(c.spectrum), c.mirror, c.target, *_scatter(c), penalty_of(c))
    return known.with_lipschitz(problem, c.lipschitz) if "lipschitz" in c.numbers else problem


def _singular(c: Any) -> Quadratic:
    spectrum = abs(c.spectrum[..., :-1])
    return known.singular_least_squares(spectrum, c.mirror, c.target, *_scatter(c))


def _ramp(c: Any) -> Quadratic:
    bend = abs(c.bend)
    return known.concave_ramp(bend * (1 + minimum(abs(c.lean), 1)), bend, *_scatter(c))


FAMILIES = {
    "quadratic": Recipe(ANY, _quadratic, True),
    "kinked": Recipe(ANY | {"kinks": CURVATURES}, lambda c: Kinked(_quadratic(c), c.kinks), True),
    "wavy": Recipe(ANY | {"waves": CURVATURES}, lambda c: Wavy(_quadratic(c), c.waves), True),
    "boxed": Recipe(
        {"hessian": MATRIX, "slope": POINT} | SCATTER | WEIGHTS | BOX,
        lambda c: known.boxed(c.hessian, c.slope, *_scatter(c), _l1_box(c)),
    ),
    "planted": Recipe(AXES | {"target": POINT} | SCATTER, _planted, True),
    "singular": Recipe(AXES | {"target": POINT} | SCATTER, _singular),
    "sine-well": Recipe(
        {"weight": WEIGHT} | SCATTER, lambda c: known.sine_well(_size(c.weight), *_scatter(c))
    ),
    "ramp": Recipe({"bend": SIZE, "lean": Range(1 / 16, 1)} | SCATTER, _ramp),
    "bowl": Recipe(
        AXES | {"kink": Range(-1, 1, ("dim",), scalable=True), "noise": POINTS},
        lambda c: known.bowl(abs(c.spectrum), c.mirror, c.kink, c.noise),
    ),
}
SMOOTH = ("quadratic", "kinked", "wavy")


def _penalty(settings: Mapping[str, Any]) -> Recipe:
    return PENALTIES[one_of("penalty", settings.get("penalty", "none"), PENALTIES)]


def _family(settings: Mapping[str, Any]) -> Recipe:
    return FAMILIES[one_of("family", settings.get("family"), FAMILIES)]


def fitted(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with what the family dictates: its dimension, and its own penalty."""
    result, family = dict(settings), settings.get("family")
    if family == "ramp":
        result["dim"] = 1
    if family == "singular":
        result["dim"] = max(2, result["dim"])
    if family is not None and not _family(settings).penalised:
        result.pop("penalty", None)
    return result


def problem_ranges(settings: Mapping[str, Any]) -> dict[str, Range]:
    """The numbers that a problem, or a penalty alone, with these settings takes."""
    ranges = {**(_family(settings).ranges if "family" in settings else {})}
    if settings.get("hessians") == "equal":
        ranges.pop("spread", None)
    return ranges | dict(_penalty(settings).ranges)


def problem_of(case: Any) -> Problem:
    problem: Problem = _family(case.settings).build(case)
    return problem
