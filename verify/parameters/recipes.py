"""What a plan is compared with: the paper's own settings, and ProxGD."""

from fractions import Fraction
from typing import NamedTuple

from ..evaluate import Exactly
from ..symbols import Expr, m, m1, n, rho
from .choice import Choice
from .guarantees import Guarantee, form_of, guarantee
from .theorems import Theorem, coefficients, theorem, theorems_for

RECIPE = "svrg-minibatch-rate"


class Option(NamedTuple):
    name: str
    by: Theorem
    choice: Choice
    guarantee: Guarantee


def paper_recipe(choice: Choice) -> Option | None:
    """For the same problem and tolerance, whatever step, batch or epoch `choice` holds."""
    if choice.method not in ("svrg", "saga") or choice.sampling == "reshuffle":
        return None
    exactly = Exactly({n: choice.n_samples})
    fixed = {
        each.lhs: exactly(each.rhs).bounds()[0]
        for each in theorem(RECIPE).conditions
        if each.lhs.is_Symbol
    }
    choice = choice._replace(batch_size=int(fixed[m]))
    if choice.method == "svrg":
        name, by, best = "Theorem 2's recipe", theorem(RECIPE), fixed[rho]
        choice = choice._replace(epoch_length=int(fixed[m1]))
    else:
        name, by = "the paper's recipe (two sets)", theorem("saga-rate")
        choice = choice._replace(index_sets=2)
        best = min(_best_rho(form_of(by).over_t), Fraction(repr(by.largest(choice, Fraction(1)))))
    choice = choice.at_step(best / (choice.lipschitz or 1))
    # The paper prints no PL rate, so under PL its settings are priced by ours.
    by = theorems_for(choice)[-1] if choice.mu else by
    return Option(name, by, choice, guarantee(by, choice))


def _best_rho(bound: Expr) -> Fraction:
    """Where a bound that is one over a quadratic in ρ is least."""
    _, b, a = coefficients((1 / bound.as_independent(rho)[1]).expand())
    vertex = -b / (2 * a)
    return Fraction(vertex.p, vertex.q)


def as_gradient_descent(choice: Choice) -> Choice:
    kept = ("n_samples", "lipschitz", "gap", "tol", "mu")
    return Choice("gd", **{name: getattr(choice, name) for name in kept})
