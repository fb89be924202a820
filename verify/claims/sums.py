"""Facts about sums of vectors: Lemmas 6 and 7, and the two uses of Young's inequality."""

import itertools
from dataclasses import replace
from typing import Any

import numpy as np
from sympy import Eq

from ...solvers.arrays import Array, column, inner, mean_row, squared_norm
from ..case import Case, space
from ..claim import Claim
from ..ranges import POINT, STEP, Range
from ..symbols import eta, parameter, quantity

r = parameter("r", "r", "r", "the number of terms", "count")
split = parameter("split", "λ", r"\lambda", "any positive number", "positive")
square_of_sum = quantity(
    "square_of_sum", "E‖z₁ + … + z_r‖²", r"\mathbb{E}\left\|z_1 + \dots + z_r\right\|^2"
)
sum_of_squares = quantity("sum_of_squares", "Σ E‖z_i‖²", r"\sum_i \mathbb{E}\left\|z_i\right\|^2")
ab = quantity("ab", "⟨a, b⟩", r"\left\langle a, b\right\rangle")
both = quantity("both", "‖a + b‖²", r"\left\|a + b\right\|^2")
aa = quantity("aa", "‖a‖²", r"\left\|a\right\|^2")
bb = quantity("bb", "‖b‖²", r"\left\|b\right\|^2")

NO_PROBLEM: dict[str, Any] = {"family": None, "penalty": None, "n": None}
VARIABLES = space(
    terms=(2, 1, 3, 4),
    outcomes=(1, 2, 3),
    z=Range(-2, 2, ("terms", "outcomes", "dim"), scalable=True),
    **NO_PROBLEM,
)
PAIRS = {"a": POINT, "b": POINT, **NO_PROBLEM}


def second_moments(z: Array) -> dict[Any, Any]:
    """z[..., i, k] is the value of z_i in the k-th of some equally likely outcomes."""
    terms, outcomes = z.shape[-3:-1]
    return {
        square_of_sum: np.sum(squared_norm(np.sum(z, axis=-3)), axis=-1) / outcomes,
        sum_of_squares: np.sum(squared_norm(z), axis=(-1, -2)) / outcomes,
        r: terms,
    }


def independent_and_centred(case: Case) -> dict[Any, Any]:
    terms, outcomes = case.z.shape[-3:-1]
    centred = case.z - mean_row(case.z)[..., None, :]
    every_combination = np.array(list(itertools.product(range(outcomes), repeat=terms))).T
    return second_moments(centred[..., column(np.arange(terms)), every_combination, :])


def products(case: Case) -> dict[Any, Any]:
    a, b = case.a, case.b
    squares = {aa: squared_norm(a), bb: squared_norm(b), both: squared_norm(a + b)}
    return {ab: inner(a, b), eta: case.get("eta"), split: case.get("split"), **squares}


independent_sum = Claim(
    "independent-sum",
    source="Lemma 6",
    title="Variances of independent terms add up",
    assumes="z₁ … z_r are independent, with mean zero",
    then=Eq(square_of_sum, sum_of_squares),
    cases=VARIABLES,
    measure=independent_and_centred,
    vectorized=True,
)
sum_of_squares_bound = Claim(
    "sum-of-squares",
    source="Lemma 7",
    title="The square of a sum of r terms",
    assumes="z₁ … z_r are any random vectors",
    then=square_of_sum <= r * sum_of_squares,
    cases=VARIABLES,
    measure=lambda case: second_moments(case.z),
    vectorized=True,
)

young_step = Claim(
    "young-step",
    source="after (12)",
    title="Young's inequality on the cross term of Theorem 1's proof",
    assumes="a = y⁺ − ȳ and b = ∇f(y) − v are any vectors",
    then=ab <= aa / (2 * eta) + eta * bb / 2,
    cases=space(eta=STEP, **PAIRS),
    measure=products,
    vectorized=True,
)
young_step_printed = replace(
    young_step,
    name="young-step-printed",
    title="With 1/4η and η/4, Young's inequality fails",
    then=ab <= aa / (4 * eta) + eta * bb / 4,
    corrected_by="young-step",
)

lyapunov_split = Claim(
    "lyapunov-split",
    source="before (14)",
    title="Splitting the distance to the snapshot in Theorem 1's proof",
    assumes="a = y⁺ − y and b = y − s are any vectors",
    then=both <= (1 + 1 / split) * aa + (1 + split) * bb,
    cases=space(split=STEP, **PAIRS),
    measure=products,
    vectorized=True,
)
lyapunov_split_printed = replace(
    lyapunov_split,
    name="lyapunov-split-printed",
    title="With 1 + λ on both squares, the split fails when λ < 1",
    then=both <= (1 + split) * aa + (1 + split) * bb,
    corrected_by="lyapunov-split",
)
