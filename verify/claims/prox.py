"""Facts about one prox step and about smooth functions: eq. (5) and Lemmas 1, 4 and 5."""

from dataclasses import replace
from typing import Any

from sympy import Abs, Eq

from ...solvers.arrays import Array, column, inner, squared_norm
from ...solvers.loop import prox_step as take_step
from ...solvers.penalties import NoPenalty
from ..case import Case, space
from ..claim import Claim
from ..families import PENALTIES
from ..ranges import POINT, STEP, Range
from ..symbols import L, eta, quantity
from .common import CONVEX_PENALTY, SMOOTH

rise = quantity("rise", "F(y₁) − F(z)", "F(y_1) - F(z)")
g_rise = quantity("g_rise", "g(y₁) − g(z)", "g(y_1) - g(z)")
tilt = quantity(
    "tilt", "⟨y₁ − z, ∇f(y) − d⟩", r"\left\langle y_1 - z, \nabla f(y) - d\right\rangle"
)
f_rise = quantity("f_rise", "f(y) − f(y₁)", "f(y) - f(y_1)")
slope = quantity("slope", "⟨∇f(y₁), y − y₁⟩", r"\left\langle \nabla f(y_1), y - y_1\right\rangle")
moved = quantity("moved", "‖y₁ − y‖²", r"\left\|y_1 - y\right\|^2")
reach = quantity("reach", "‖z − y‖²", r"\left\|z - y\right\|^2")
missed = quantity("missed", "‖y₁ − z‖²", r"\left\|y_1 - z\right\|^2")
at_minimiser = quantity("at_minimiser", "G(y*)", "G(y^*)", "y* is a minimiser of F")
unpenalised = quantity("unpenalised", "G₀(y)", "G_0(y)", "G when g = 0")
gradient = quantity("gradient", "∇f(y)", r"\nabla f(y)", "")


def distances(y: Array, y1: Array, z: Array) -> dict[Any, Any]:
    squares = {moved: y1 - y, reach: z - y, missed: y1 - z}
    return {symbol: squared_norm(difference) for symbol, difference in squares.items()}


def mappings(case: Case) -> dict[Any, Any]:
    problem, minimiser = case.problem, case.g.prox(case.target, 1)
    smooth_part = replace(problem, penalty=NoPenalty())  # type: ignore[type-var]
    return {
        at_minimiser: problem.gradient_mapping(minimiser, case.eta).T,
        unpenalised: smooth_part.gradient_mapping(case.y, case.eta).T,
        gradient: problem.grad(case.y).T,
        "y*": minimiser,
    }


def printed_mapping(case: Case) -> dict[Any, Any]:
    problem, y, step = case.problem, case.g.prox(case.target, 1), column(case.eta)
    mapping = (y - problem.prox(y - step * problem.grad(y), 1)) / step
    return {at_minimiser: mapping.T, "y*": y}


def one_step(case: Case) -> dict[Any, Any]:
    problem, y, z = case.problem, case.y, case.feasible(case.z)
    y1 = take_step(problem, y, case.d, column(case.eta))
    return {
        rise: problem.value(y1) - problem.value(z),
        tilt: inner(y1 - z, problem.grad(y) - case.d),
        **distances(y, y1, z),
        **{L: problem.lipschitz, eta: case.eta, "z": z, "y₁": y1},
    }


def three_points(case: Case) -> dict[Any, Any]:
    z, y1 = case.feasible(case.z), case.g.prox(case.y, column(case.eta))
    values = {g_rise: case.g.value(y1) - case.g.value(z), eta: case.eta, "z": z, "y₁": y1}
    return values | distances(case.y, y1, z)


def concave_three_points(case: Case) -> dict[Any, Any]:
    """g = −c‖y‖²/2, whose prox is y/(1 − ηc) while ηc < 1."""
    c = abs(case.c) / (1 + abs(case.c)) / case.eta
    y1 = case.y / column(1 - case.eta * c)
    values = {g_rise: c * (squared_norm(case.z) - squared_norm(y1)) / 2, eta: case.eta}
    return values | distances(case.y, y1, case.z) | {"c": c, "g": "−c·y²/2", "y₁": y1}


def two_points(case: Case) -> dict[Any, Any]:
    problem, y, y1 = case.problem, case.y, case.y1
    return {
        f_rise: problem.smooth_value(y) - problem.smooth_value(y1),
        slope: inner(problem.grad(y1), y - y1),
        moved: squared_norm(y1 - y),
        L: problem.lipschitz,
    }


stationarity = Claim(
    "stationarity",
    source="eq. (5)",
    title="The gradient mapping vanishes at a minimiser, and is the gradient when g = 0",
    assumes=(SMOOTH, CONVEX_PENALTY, "G(y) = (y − prox_ηg(y − η∇f(y)))/η"),
    then=(Eq(at_minimiser, 0), Eq(unpenalised, gradient)),
    cases=space(family="planted", n=(1, 2), y=POINT, eta=STEP),
    measure=mappings,
    vectorized=True,
    notes=(
        'Definition 1, as printed in our copy, allows "some η". On a bounded domain that says '
        "nothing: f = y on [0, 1] with η = 10 has ‖G‖² = 1/100 at the maximiser. Here η is always "
        "the method's own step.",
        "Table 2 swaps the smooth and the nonsmooth part.",
        "The experiment's objective (7) has the wrong sign: as printed, its minimiser is 0.",
    ),
)
stationarity_printed = replace(
    stationarity,
    name="stationarity-printed",
    title="With prox_g in place of prox_ηg, G does not vanish at a minimiser",
    assumes=(SMOOTH, CONVEX_PENALTY, "G(y) = (y − prox_g(y − η∇f(y)))/η"),
    then=Eq(at_minimiser, 0),
    cases=space(family="planted", n=1, penalty=("l1", "elastic-net"), eta=STEP),
    measure=printed_mapping,
    notes=(),
    corrected_by="stationarity",
)


def step_bound(curvature: Any) -> Any:
    near, far = curvature - 1 / (2 * eta), curvature + 1 / (2 * eta)
    return rise <= tilt + near * moved + far * reach - missed / (2 * eta)


STEPS = {"y": POINT, "z": POINT, "d": POINT, "eta": STEP}
prox_step = Claim(
    "prox-step",
    source="Lemma 1",
    title="One prox step along any direction, against any point",
    assumes=(SMOOTH, CONVEX_PENALTY, "y₁ = prox_ηg(y − ηd), and g(z) is finite"),
    then=step_bound(L / 2),
    cases=(space(dim=1, n=1, penalty=("none", "l1", "box"), **STEPS), space(**STEPS)),
    measure=one_step,
    vectorized=True,
)
prox_step_printed = replace(
    prox_step,
    name="prox-step-printed",
    title="With L²/2 in place of L/2, the step bound fails when L < 1",
    then=step_bound(L**2 / 2),
    corrected_by="prox-step",
)

prox_three_point = Claim(
    "prox-three-point",
    source="Lemma 4",
    title="The three-point property of a prox",
    assumes=(CONVEX_PENALTY, "y₁ = prox_ηg(y), and g(z) is finite"),
    then=g_rise + moved / (2 * eta) <= reach / (2 * eta) - missed / (2 * eta),
    cases=[space(family=None, n=None, penalty=g, y=POINT, z=POINT, eta=STEP) for g in PENALTIES],
    measure=three_points,
    vectorized=True,
)
prox_three_point_printed = replace(
    prox_three_point,
    name="prox-three-point-printed",
    title="The three-point property fails if g is merely lower semicontinuous",
    assumes=("g is lower semicontinuous", "y₁ = prox_ηg(y)"),
    cases=space(family=None, n=None, penalty=None, c=Range(0, 2), y=POINT, z=POINT, eta=STEP),
    measure=concave_three_points,
    corrected_by="prox-three-point",
)

smoothness_bounds = Claim(
    "smoothness-bounds",
    source="Lemma 5",
    title="A smooth function stays within two parabolas",
    assumes=SMOOTH,
    then=Abs(f_rise - slope, evaluate=False) <= L * moved / 2,
    cases=space(penalty="none", y=POINT, y1=POINT),
    measure=two_points,
    vectorized=True,
)
smoothness_bounds_printed = replace(
    smoothness_bounds,
    name="smoothness-bounds-printed",
    title="With the sign of the inner product reversed, the parabolas miss",
    then=Abs(f_rise + slope, evaluate=False) <= L * moved / 2,
    corrected_by="smoothness-bounds",
)
