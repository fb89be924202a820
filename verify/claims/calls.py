"""What each method costs. Every method makes T prox calls."""

from sympy import Piecewise, ceiling

from ..symbols import Expr, T, m, m1, n, two_sets

GRADIENT_CALLS: dict[str, Expr] = {
    "gd": n * T,
    "sgd": m * T,
    "svrg": n * ceiling(T / m1) + 2 * m * T,
    "saga": Piecewise((n + 2 * m * T, two_sets), (n + m * T, True)),
}
