from fractions import Fraction

import pytest
from sympy import Rational, sqrt

from proxlemma.verify import CATALOGUE
from proxlemma.verify.costs import ROWS, accuracy, calls, cost_table, epsilon, kappa, order
from proxlemma.verify.evaluate import Exactly
from proxlemma.verify.symbols import m, m1, n, rho, two_sets, with_replacement

BATCHED = n + n ** Rational(2, 3) / epsilon
BATCHED_PL = (n + kappa * n ** Rational(2, 3)) * accuracy
ORDERS = [
    (n / epsilon, 1 / epsilon),
    (1 / epsilon**2, 1 / epsilon),
    (n / epsilon, n / epsilon),
    (n + n / (sqrt(m) * epsilon), n / (m * sqrt(m) * epsilon)),
    (BATCHED, 1 / epsilon),
    (BATCHED, 1 / epsilon),
    (n * kappa * accuracy, kappa * accuracy),
    (BATCHED_PL, kappa * accuracy),
    (BATCHED_PL, kappa * accuracy),
    (kappa / epsilon, kappa * accuracy),
    (kappa * accuracy / epsilon, kappa * accuracy),
]


@pytest.mark.parametrize(("row", "expected"), list(zip(ROWS, ORDERS, strict=True)))
def test_the_orders_that_sympy_derives(row, expected):
    assert [order(cost).expand() for cost in calls(row)] == [each.expand() for each in expected]


@pytest.mark.parametrize("row", [row for row in ROWS if row.method in ("svrg", "saga")])
@pytest.mark.parametrize("size", [8, 1000, 10**12])
def test_each_recipe_meets_the_papers_condition_and_the_sharp_one(row, size):
    values = {n: size, m: Fraction(4), m1: 1, with_replacement: 1, two_sets: 1}
    for claim in (CATALOGUE[row.claim], CATALOGUE[f"{row.method}-rate"]):
        recipe = {symbol: formula * Rational(1) for symbol, formula in row.recipe.items()}
        (condition,) = (each for each in claim.given if each.has(rho**2))
        assert Exactly(values, {**claim.where, **recipe})(condition)


def test_counted_calls_stay_within_a_constant_of_the_order():
    for row, derived in zip(cost_table()["rows"], ROWS, strict=True):
        ratios = [run["gradient_calls"] / run["order"] for run in row["counted"]]
        orders = [run["order"] for run in row["counted"]]
        assert max(orders) > 10 * min(orders), derived
        assert max(ratios) < 6 * min(ratios), derived
