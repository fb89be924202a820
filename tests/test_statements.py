"""A claim that was weakened by mistake would still hold, and a garbled erratum would still fail.

So the wording is pinned in statements.txt, and the measures on examples worked out by hand.
"""

from fractions import Fraction
from pathlib import Path

import pytest

from proxlemma.verify import CATALOGUE, Case
from proxlemma.verify.judge import judge
from proxlemma.verify.symbols import S

HALF = Fraction(1, 2)


def wording():
    for name, claim in CATALOGUE.items():
        yield name
        statement = claim.statement()
        for part in ("given", "then", "where"):
            yield from (f"  {part} {formula['text']}" for formula in statement[part])


def test_the_wording_of_every_statement():
    pinned = Path(__file__).with_name("statements.txt").read_text(encoding="utf-8")
    assert list(wording()) == pinned.splitlines()


def parabolas(*curvatures, target=0, **parts):
    """f_j = a_j·y²/2 in one dimension; the mean is least at `target` if there is no penalty."""
    mean, n = Fraction(sum(curvatures)) / len(curvatures), len(curvatures)
    numbers = {"spectrum": [mean], "spread": [[[a - mean]] for a in curvatures], "noise": [[0]] * n}
    numbers |= {"mirror": [0], "target": [target]}
    numbers |= {k: v for k, v in parts.items() if isinstance(v, list | Fraction)}
    settings = {k: v for k, v in parts.items() if k not in numbers}
    return Case({"family": "planted", "n": n, "dim": 1, **settings}, numbers)


ONE = Fraction(1)
SVRG = {"method": "svrg", "engine": "tree", "y0": [1]}
NO_PROBLEM = {
    "young-step-printed": ({"a": [1], "b": [1], "eta": 1}, 1, HALF),
    "lyapunov-split-printed": ({"a": [1], "b": [1], "split": HALF}, 4, 3),
    "prox-three-point-printed": ({"c": 1, "eta": 1, "y": [0], "z": [1]}, HALF / 2, 0),
}
WITNESSES = {
    **{name: (Case({}, numbers), *sides) for name, (numbers, *sides) in NO_PROBLEM.items()},
    "stationarity-printed": (parabolas(1, target=2, penalty="l1", weights=[1], eta=HALF), 1, 0),
    "prox-step-printed": (parabolas(HALF, y=[0], z=[0], d=[-1], eta=ONE), HALF**2, HALF**3),
    "svrg-variance-printed": (
        parabolas(3, -1, epoch_length=2, n_steps=2, rho=3 * ONE, **SVRG),
        4,
        1,
    ),
    "smoothness-bounds-printed": (parabolas(1, y1=[1], y=[2]), 5 * HALF, HALF),
    "gradient-gap-bounds-printed": (parabolas(1, w=[1]), 2, HALF),
    "norm-test-bounds-printed": (
        parabolas(1, w=[HALF**3], error=[0], theta=HALF),
        HALF**4,
        HALF**5,
    ),
    "svrg-minibatch-rate-printed-bracket": (
        parabolas(1, target=1, **SVRG | {"y0": [2]}, epoch_length=1, n_steps=1, rho=ONE / 3),
        1,
        HALF,
    ),
}


@pytest.mark.parametrize("name", WITNESSES)
def test_an_erratum_by_hand(name):
    case, lhs, rhs = WITNESSES[name]
    witness = judge(CATALOGUE[name], case).witness
    assert (Fraction(witness.lhs), Fraction(witness.rhs)) == (lhs, rhs)


def test_the_printed_saga_stalls_and_fails_from_step_601():
    claim = CATALOGUE["saga-rate-printed"]

    def run(n_steps):
        settings = {"method": "saga", "engine": "moments", "index_sets": 2, "batch_size": 1}
        return parabolas(
            1, 0, y0=[1], rho=ONE / 10, sampling="with-replacement", n_steps=n_steps, **settings
        )

    assert judge(claim, run(600)).witness is None
    assert judge(claim, run(601)).witness.exact
    assert claim.measure(run(10**6).in_floats())[S] == pytest.approx(1 / 152, rel=1e-3)


@pytest.mark.parametrize(
    ("name", "case", "tightness"),
    [
        # The first step lands on the wall at 1 − ρ: (1 − 2ρ)/(2 − ρ) of Theorem 1's bound.
        (
            "svrg-rate",
            parabolas(
                1,
                penalty="box",
                lower=[ONE * 9 / 10],
                width=[1],
                rho=ONE / 10,
                epoch_length=1,
                n_steps=3,
                **SVRG,
            ),
            8 / 19,
        ),
        # With f = y²/2 and a step of 1/2, the iterates are 1, 1/2, …
        ("gd-rate", parabolas(1, **SVRG | {"method": "gd"}, rho=HALF, n_steps=2), 5 / 8),
        ("gd-pl", parabolas(1, **SVRG | {"method": "gd"}, rho=HALF, n_steps=1), 1 / 2),
        ("svrg-pl", parabolas(1, **SVRG, epoch_length=1, rho=HALF, n_steps=2), 5 / 8),
        ("pl-families", parabolas(HALF, y=[1]), 1),
        # g = 3/2 passes the test; the step (1 − θ)g/L leaves y = 1/4, against a factor of 3/4.
        ("norm-test-rate", parabolas(1, w=[1], error=[HALF], theta=HALF), 1 / 12),
    ],
)
def test_a_true_claim_by_hand(name, case, tightness):
    assert judge(CATALOGUE[name], case).tightness == pytest.approx(tightness)


@pytest.mark.parametrize(
    ("name", "parts", "tightness"),
    [
        # f_j = y²/2 ± y: a step of 1 lands at ∓1, so E‖G‖² = 1 and the gap is 1/2 from then on.
        ("sgd-rate", {"method": "sgd", "n_steps": 2}, 1 / (1 / 2 + 1)),
        ("dynamic-sample-step", {"method": "sgd", "n_steps": 1, "batch_size": 1}, 2 / 3),
        ("dynamic-sample-rate", {"method": "dynamic", "n_steps": 1, "growth_percent": 200}, 1 / 3),
    ],
)
def test_a_noisy_claim_by_hand(name, parts, tightness):
    case = parabolas(1, 1, noise=[[1], [-1]], rho=ONE, **SVRG | parts)
    equal = Case(case.settings, {k: v for k, v in case.numbers.items() if k != "spread"})
    assert judge(CATALOGUE[name], equal).tightness == pytest.approx(tightness)
