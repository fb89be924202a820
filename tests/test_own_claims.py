"""Users' claims and estimators go through the same search as ours."""

import json
import math
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import pytest
from hypothesis import strategies as st
from sympy import Symbol, symbols

from proxlemma.solvers import SAGA, SGD, SVRG, BadInput, Estimator, Quadratic
from proxlemma.verify import (
    Claim,
    assert_claim,
    assert_estimator,
    check_claim,
    check_estimator,
    replay_witnesses,
    verify_claims,
)
from proxlemma.verify.effort import Effort
from proxlemma.verify.strategies import POINT, Range, cases, finite_sums, penalties

a, b = symbols("a b")
SCALAR = cases(family=None, penalty=None, n=None, dim=None, x=Range(-2, 2, scalable=True))
BRIEF = Effort(layouts=6, examples=150, climbs=1, patience=0.5)


def claim(measure, then=a <= b, cases=SCALAR, **more):
    return Claim("mine", then=then, cases=cases, measure=measure, **more)


def finding(*args, **more):
    return check_claim(claim(*args, **more), effort=BRIEF)


def test_a_false_lemma_gets_a_small_exact_witness():
    found = finding(
        lambda c: {a: np.linalg.norm(c.x, 1), b: np.linalg.norm(c.x)}, cases=cases(x=POINT)
    )
    assert (found.verdict, found.witness.exact) == ("refuted", True)
    assert found.witness.numbers["x"] == ["1", "1"]
    assert found.witness.confirmation == "interval arithmetic"


def test_a_true_lemma_with_float_constants_holds_and_is_tight():
    found = finding(lambda c: {a: 0.1 * c.x * 3, b: 0.3 * abs(c.x)})
    assert (found.verdict, found.tightness) == ("held", pytest.approx(1))


@pytest.mark.parametrize(
    "measure",
    [
        lambda c: {a: math.sqrt(c.x * c.x + 1) ** 2, b: c.x * c.x + 1},
        lambda c: {a: abs(math.sin(c.x) ** 2 + math.cos(c.x) ** 2 - 1), b: 0},
        lambda c: {a: (float(c.x) + 1e9) - 1e9, b: c.x},
    ],
)
def test_rounding_never_refutes_a_measure_that_needs_floats(measure):
    assert finding(measure).verdict != "refuted"


@pytest.mark.parametrize("scale", [lambda c: 1, lambda c: c["x"]])
def test_nor_does_rounding_of_whole_numbers(scale):
    def measure(case):
        return {a: (1 + 1 / case["k"]) ** case["k"] * scale(case), b: 3 * scale(case)}

    huge = st.fixed_dictionaries({"k": st.integers(6 * 10**15, 9 * 10**15), "x": st.floats(1, 2)})
    assert finding(measure, cases=huge).verdict == "inconclusive"


def test_a_clear_violation_in_floats_says_how_it_was_confirmed():
    found = finding(lambda c: {a: math.exp(c.x), b: 1 + c.x})
    assert (found.verdict, found.witness.exact) == ("refuted", False)
    assert "floats only" in found.witness.confirmation


def test_a_narrow_violation_is_found_by_the_optimiser():
    found = finding(lambda c: {a: 1 + Fraction(1, 10**6), b: 1 + (c.x - Fraction(7, 10)) ** 2})
    assert found.verdict == "refuted"
    assert abs(Fraction(found.witness.numbers["x"]) - Fraction(7, 10)) < Fraction(1, 1000)


def test_rounding_does_not_raise_the_reported_tightness():
    found = finding(lambda c: {a: 1 + abs(c.x / 3 + 10**8 - 10**8 - c.x / 3) * 10**8, b: 4})
    assert (found.verdict, found.tightness) == ("held", pytest.approx(1 / 4))


def test_each_setting_gets_its_turn():
    seen = set()

    def measure(case):
        seen.add(case.k)
        return {a: 0, b: 1}

    check_claim(claim(measure, cases=cases(k=tuple(range(18)), x=POINT)))
    assert seen == set(range(18))


def test_a_strict_inequality_is_refuted_by_equality():
    assert finding(lambda c: {a: 0, b: c.x * c.x}, then=a < b).verdict == "refuted"


@pytest.mark.parametrize(
    "strategy",
    [
        st.fixed_dictionaries({"x": st.floats(0, 1)}),
        SCALAR.filter(lambda c: 0 <= c.x <= 1),
    ],
)
def test_the_search_stays_inside_any_other_strategy(strategy):
    assert finding(lambda c: {a: c["x"] ** 2, b: c["x"]}, cases=strategy).verdict == "held"
    assert finding(lambda c: {a: c["x"], b: c["x"] ** 2}, cases=strategy).witness.exact


class Named(NamedTuple):
    x: float
    k: int


@dataclass
class Fields:
    x: float


UNIT = st.floats(0, 1)


@pytest.mark.parametrize(
    ("strategy", "x_of"),
    [
        (UNIT, lambda x: x),
        (st.fractions(0, 1), lambda x: x),
        (st.lists(UNIT, min_size=1, max_size=3), lambda xs: xs[-1]),
        (st.tuples(st.integers(1, 3), st.none(), st.lists(UNIT, min_size=1)), lambda c: c[2][0]),
        (st.builds(Named, UNIT, st.integers(1, 3)), lambda c: c.x if c[1] == c.k else None),
        (st.builds(Fields, UNIT), lambda c: c.x),
        (st.fixed_dictionaries({"g": UNIT, "penalty": st.just("mine")}), lambda c: c.g),
        (st.tuples(st.just([[1], [1, 2]]), UNIT), lambda c: c[1] * c[0][1][0]),
    ],
)
def test_the_measure_gets_whatever_the_strategy_draws(strategy, x_of):
    assert finding(lambda c: {a: x_of(c) ** 2, b: x_of(c)}, cases=strategy).verdict == "held"
    false = claim(lambda c: {a: x_of(c), b: x_of(c) ** 2}, cases=strategy)
    saved = json.loads(json.dumps(verify_claims(false).to_dict()))
    assert saved["findings"][0]["witness"]["exact"]
    assert replay_witnesses(saved, false).reproduced


def test_our_problems_and_penalties_may_be_drawn_beside_other_things():
    def measure(case):
        problem, g, x = case
        y = g.prox(x, 1)
        return {a: abs(problem.grad(y) - problem.grad(0 * y))[0], b: problem.lipschitz * abs(y[0])}

    drawn = st.tuples(finite_sums(dim=1), penalties(1), st.lists(UNIT, min_size=1, max_size=1))
    assert finding(measure, cases=drawn).verdict == "held"
    false = claim(measure, then=2 * a <= b, cases=drawn)
    saved = json.loads(json.dumps(verify_claims(false).to_dict()))
    assert saved["findings"][0]["witness"]["instance"][0].startswith("case[0]: f")
    assert replay_witnesses(saved, false).reproduced


@pytest.mark.parametrize(
    "measure", [lambda u: {a: u @ u, b: 1}, lambda u: {a: abs(u @ u - 1), b: 0}]
)
def test_rounding_inside_a_strategy_refutes_nothing(measure):
    vectors = st.lists(st.floats(1, 2), min_size=2, max_size=3)
    units = vectors.map(lambda x: np.array(x) / np.linalg.norm(x))
    assert finding(measure, cases=units).verdict != "refuted"


def test_too_few_cases_that_meet_the_hypotheses_is_inconclusive():
    found = finding(lambda c: {a: c.x, b: 0}, given=a > 10**12)
    assert (found.verdict, found.expected, found.tightness) == ("inconclusive", False, None)
    assert "only 0 of" in found.reason


def divides_by_a_list(case):
    return {a: case.x / [], b: {}[0]}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"measure": lambda c: {a: 1}}, "no value for the symbol b"),
        ({"measure": lambda c: {"a": 1, "b": 2}}, "own symbol as the key"),
        ({"measure": lambda c: (1, 2)}, "must return"),
        ({"measure": lambda c: {a: "1", b: 2}}, "a must be a real number"),
        ({"measure": lambda c: {a: c.y, b: 2}}, "the case has no 'y'"),
        ({"measure": divides_by_a_list}, r"test_own_claims.py, line \d+: return"),
        ({"given": Symbol("rho", positive=True) > 0}, "condition 1 collapsed to True"),
        ({"given": (a > 0, a % 2 == 0)}, "condition 2 collapsed to False"),
        ({"then": a == b}, "conclusion 1 collapsed"),
        ({"then": a - b}, "must be a sympy relation"),
        ({"then": "a <= b"}, "must be a sympy relation"),
        ({"where": {a: b + 1, b: a}}, "defined in terms of itself"),
        ({"cases": [1, 2]}, "Hypothesis strategy"),
        ({"cases": st.just({"f": len})}, "f is of type builtin_function"),
        ({"cases": st.just(Quadratic([[[1]]], [[0]]))}, "build it in the measure"),
    ],
)
def test_a_mistake_in_a_claim_is_named(mistake, message):
    with pytest.raises(BadInput, match=message):
        check_claim(replace(claim(lambda c: {a: 0, b: 1}), **mistake), effort=BRIEF)


def test_a_failed_assertion_shows_the_witness_and_how_to_replay_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(AssertionError) as failure:
        assert_claim(claim(lambda c: {a: c.x, b: c.x * c.x}))
    assert "found:   1/2 > 1/4" in str(failure.value)
    assert "proxlemma replay out/witness-mine.json FILE.py" in str(failure.value)
    assert (tmp_path / "out" / "witness-mine.json").exists()


def to_snapshot(memory, x):
    return np.sum((x - memory.point) ** 2)


def test_the_constant_of_lemma_2_is_found_and_a_smaller_one_refuted():
    result = check_estimator(SVRG(epoch_length=3), distance=to_snapshot, constant=0.99)
    assert (result.unbiased.verdict, result.bias) == ("held", 0)
    assert result.constant == pytest.approx(1, abs=1e-3)
    assert result.claimed.verdict == "refuted"
    assert result.to_dict()["kind"] == "check-estimator"


def test_no_constant_bounds_the_error_of_sgd_by_its_steps():
    with pytest.raises(AssertionError, match="no constant c works"):
        assert_estimator(SGD(batch_size=2))


@dataclass(frozen=True, kw_only=True)
class SAG(Estimator):
    """Written as people write it: one path, with a table that changes in place."""

    def start(self, problem, x):
        return problem.grads(x, np.arange(problem.n))

    def estimate(self, problem, table, x, draw):
        table[draw.batch[0]] = problem.grad(x, draw.batch[0])
        return table.mean(axis=0)


def test_a_biased_estimator_gets_its_exact_bias():
    result = check_estimator(SAG())
    assert result.unbiased.witness.exact
    assert result.bias**2 == pytest.approx(float(Fraction(result.unbiased.witness.lhs)))
    assert result.bias > 0


def test_an_estimator_too_wide_to_enumerate_is_refused():
    with pytest.raises(BadInput, match="batch_size of 1 or 2"):
        check_estimator(SAGA(batch_size=64))
