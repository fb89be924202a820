"""PEPit's worst case over all functions must lie between our best instance and our bound.

The SDP ranges over every L-smooth f_j and convex g in any dimension, and shares no code with us.
"""

import itertools
from dataclasses import replace
from fractions import Fraction

import pytest

from proxlemma.verify import CATALOGUE, check_claim
from proxlemma.verify.claims.runs import shapes, trees
from proxlemma.verify.evaluate import Floats
from proxlemma.verify.symbols import Delta, L, T, rho

PEPit = pytest.importorskip("PEPit", reason="PEPit is a development dependency")
SOLVER_ACCURACY = 1e-4


def worst_case(method, step, n_steps):
    """The largest E‖G‖² with n = 2, batches of 1, one epoch, and L = Δ = 1."""
    from PEPit.functions import ConvexFunction, SmoothFunction
    from PEPit.primitive_steps import proximal_step

    pep = PEPit.PEP()
    parts = [pep.declare_function(SmoothFunction, L=1) for _ in range(2)]
    g = pep.declare_function(ConvexFunction)
    y0 = pep.set_initial_point()

    def mean_gradient(points):
        return (parts[0].gradient(points[0]) + parts[1].gradient(points[1])) / 2

    total, points, nodes = 0, [y0], [(y0, (y0, y0), 1.0)]
    for t in range(n_steps):
        following = []
        for y, anchors, chance in nodes:
            exact, _, _ = proximal_step(y - step * mean_gradient((y, y)), g, step)
            total += chance * ((y - exact) / step) ** 2 / n_steps
            points.append(exact)
            if t == 0:  # either draw gives the exact step, and leaves the anchors at y0
                following.append((exact, anchors, chance))
            for i in range(2) if t else ():
                v = parts[i].gradient(y) - parts[i].gradient(anchors[i]) + mean_gradient(anchors)
                y_next, _, _ = proximal_step(y - step * v, g, step)
                moved = tuple(y if j == i and method == "saga" else anchors[j] for j in range(2))
                points.append(y_next)
                following.append((y_next, moved, chance / 2))
        nodes = following

    def value(y):
        return (parts[0](y) + parts[1](y)) / 2 + g(y)

    for y in itertools.islice(points, 1, None):
        pep.add_constraint(value(y0) - value(y) <= 1)  # no point lies below F*
    pep.set_performance_metric(total)
    return pep.solve(verbose=0, solver="CLARABEL")


@pytest.mark.filterwarnings("ignore:Solution may be inaccurate")
@pytest.mark.parametrize(
    ("method", "step", "n_steps"), [("svrg", "0.618", 2), ("svrg", "0.4558", 3), ("saga", "0.3", 3)]
)
def test_the_true_worst_case_lies_between(method, step, n_steps, seed):
    sizes = shapes("n batch_size epoch_length n_steps", (2, 1, n_steps, n_steps))
    runs = trees(method, sizes, family=("boxed", "planted"), rho=Fraction(step), dim=(1, 2))
    claim = replace(CATALOGUE[f"{method}-rate-sharp"], cases=runs)
    bound = Floats({L: 1, Delta: 1, T: n_steps, rho: float(step)})(claim.then.rhs)
    ours, worst = (
        check_claim(claim, seed=seed).tightness * bound,
        worst_case(method, float(step), n_steps),
    )
    assert ours <= worst * (1 + SOLVER_ACCURACY)
    assert worst <= bound
    assert ours >= 0.7 * worst, "the search should come near the worst case"
