"""Two lemmas of your own, one of them false. Run `proxlemma verify examples/own_lemma.py`."""

from dataclasses import replace

from sympy import symbols

from proxlemma.verify import Claim
from proxlemma.verify.strategies import POINT, cases

L, change, agreement, distance = symbols("L change agreement distance")


def measure(case):
    step = case.x - case.y
    difference = case.problem.grad(case.x) - case.problem.grad(case.y)
    return {
        L: case.problem.lipschitz,
        change: difference @ difference,
        agreement: difference @ step,
        distance: step @ step,
    }


# True for convex f only, and the cases are not all convex.
cocoercive = Claim(
    "cocoercive",
    then=change <= L * agreement,
    cases=cases(x=POINT, y=POINT, penalty="none"),
    measure=measure,
)
lipschitz = replace(cocoercive, name="lipschitz", then=change <= L**2 * distance)
