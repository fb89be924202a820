"""Certificates about a single step: Lemmas 1 to 4, the sharp descent lemma, Young's inequality."""

from ..claim import Claim
from ..claims import descent, nodes, prox, saga, sums, svrg
from ..symbols import NOTATION, Expr, Inner, L, eta, m, n, phi, quantity
from .algebra import square, vector
from .certificate import Certificate, Derived, Fact, Given, a_square, cited

y1, y_next = vector("y1", "y₁", "y_1"), vector("y_next", "y⁺", "y^+")
y_bar, z = vector("y_bar", "ȳ", r"\bar{y}"), vector("z", "z", "z")
y, gradient = vector("y", "y", "y"), vector("gradient", "∇f(y)", r"\nabla f(y)")
d, v, a, b = (vector(name, name, name) for name in "dvab")

PHI_NOT_NEGATIVE = Given("0 ≤ φ ≤ 1, as 1 ≤ m ≤ n without replacement", phi >= 0)
PHI_AT_MOST_ONE = Given(PHI_NOT_NEGATIVE.name, phi <= 1)


VALUES = {
    (name, point): quantity(
        f"{name}({point})", f"{name}({NOTATION[point].text})", f"{name}({NOTATION[point].latex})"
    )
    for point in (y1, y_next, y_bar, z, y)
    for name in "Ffg"
}


def at(function: str, point: Expr) -> Expr:
    return VALUES[function, point]


def objective(point: Expr) -> Expr:
    return at("f", point) + at("g", point)


def convexity(point: Expr, prox_point: Expr, subgradient: Expr) -> Fact:
    tangent = at("g", prox_point) + Inner(subgradient, point - prox_point)
    return Given(
        "convexity of g, at the optimality condition of the prox", at("g", point) >= tangent
    )


def smoothness(point: Expr, sign: int) -> Fact:
    error = at("f", point) - at("f", y) - Inner(gradient, point - y)
    return Given("smoothness of f", sign * error <= L / 2 * square(point - y))


def distances(first: Expr, other: Expr) -> dict[Expr, Expr]:
    pairs = {prox.moved: first - y, prox.reach: other - y, prox.missed: first - other}
    return {symbol: square(difference) for symbol, difference in pairs.items()}


def model_decrease(minimiser: Expr, step: Expr) -> Expr:
    linear = Inner(gradient, minimiser - y) + at("g", minimiser) - at("g", y)
    return -2 / step * (linear + square(minimiser - y) / (2 * step))


def in_one_step(
    claim: Claim, name: str, meanings: dict[Expr, Expr], *terms: tuple[Expr, Fact]
) -> Certificate:
    needs = [PHI_NOT_NEGATIVE] if phi in claim.where else []
    return Certificate([Derived(name, claim.then.xreplace(meanings), terms, needs=needs)], meanings)


def prox_step() -> Certificate:
    meanings = {prox.rise: objective(y1) - objective(z), prox.tilt: Inner(y1 - z, gradient - d)}
    return in_one_step(
        prox.prox_step,
        "convexity of g, plus smoothness from above at y₁ and from below at z",
        meanings | distances(y1, z),
        (1, convexity(z, y1, (y - y1) / eta - d)),
        (1, smoothness(y1, +1)),
        (1, smoothness(z, -1)),
    )


def prox_three_point() -> Certificate:
    meanings = {prox.g_rise: at("g", y1) - at("g", z), **distances(y1, z)}
    terms = (1, convexity(z, y1, (y - y1) / eta))
    return in_one_step(prox.prox_three_point, "convexity of g, rearranged", meanings, terms)


def _variance(claim: Claim, identity: Claim, mean_distance: Expr) -> Certificate:
    return in_one_step(
        claim,
        "the exact variance, less a square, and smoothness of each f_j",
        {},
        (1, cited(identity, {})),
        (phi / m, Given("smoothness of each f_j", nodes.mean_square <= L**2 * mean_distance)),
        (phi / m, Given("squares are not negative", nodes.square_mean >= 0)),
    )


def svrg_variance() -> Certificate:
    return _variance(svrg.svrg_variance, svrg.svrg_variance_identity, nodes.drift)


def saga_variance() -> Certificate:
    return _variance(saga.saga_variance, saga.saga_variance_identity, nodes.table_drift / n)


def products(first: Expr, second: Expr) -> dict[Expr, Expr]:
    squares = {sums.aa: square(first), sums.bb: square(second), sums.both: square(first + second)}
    return {sums.ab: Inner(first, second), **squares}


def young_step() -> Certificate:
    term = (1 / (2 * eta), a_square(a - eta * b))
    return in_one_step(sums.young_step, "the slack is a square", products(a, b), term)


def lyapunov_split() -> Certificate:
    term = (1 / sums.split, a_square(a - sums.split * b))
    return in_one_step(sums.lyapunov_split, "the slack is a square", products(a, b), term)


STEP = {
    descent.change: objective(y_next) - objective(y),
    descent.decrease: model_decrease(y_bar, eta),
    descent.mapping: square(y_bar - y) / eta**2,
    descent.stride: square(y_next - y),
    descent.error: square(gradient - v),
}


def descent_sharp() -> Certificate:
    return in_one_step(
        descent.descent_sharp,
        "convexity of g, smoothness of f and one square, where ȳ is the exact gradient step",
        STEP,
        (1, convexity(y_bar, y_next, (y - y_next) / eta - v)),
        (1, smoothness(y_next, +1)),
        (1 / (2 * eta), a_square(y_bar - y_next + eta * (gradient - v))),
    )


def decrease_bound() -> Certificate:
    term = (2 / eta, convexity(y, y_bar, (y - y_bar) / eta - gradient))
    return in_one_step(descent.decrease_bound, "convexity of g at the exact step ȳ", STEP, term)
