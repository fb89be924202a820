"""The last word on one case: exact if the measure allows it, and never swayed by rounding."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..solvers.arrays import Array
from .betting import RUN_ERROR_RATE, Samples, mean_exceeds
from .case import Case
from .claim import Claim
from .describe import instance_in_words, stored_numbers
from .evaluate import Exactly, Floats
from .exact import Exact, Undecided
from .finding import Witness
from .gauge import gauge_of, measure, pushes, sides
from .packing import FORM
from .symbols import OPPOSITES, Expr
from .typeset import typeset
from .user_code import describe_error

# What a measure that only works in floats must show before it refutes anything.
MODERATE, CLEAR_RATIO, CLEAR_EXCESS = 2.0**10, 1.001, 1e-6
NUDGE, FINE_NUDGE, NUDGES, STEADY_WITHIN = 1e-9, 1e-12, 16, 0.01


@dataclass(frozen=True)
class Judgement:
    tightness: float | None = None  # None if the hypotheses fail, or nothing could be settled
    witness: Witness | None = None
    doubt: str = ""  # why a violation could be neither confirmed nor ruled out


def judge(claim: Claim, case: Case) -> Judgement:
    if case.engine == "sampled":
        return _statistically(claim, case.in_floats())
    try:
        with np.errstate(all="ignore"):
            return _exactly(claim, case)
    except ZeroDivisionError:
        return Judgement()
    except Undecided as error:
        return Judgement(doubt=f"interval arithmetic could not settle it: {error}")
    except Exception as error:
        return _in_floats(claim, case.in_floats(), describe_error(error))


def _entries(claim: Claim, values: Mapping[Any, Any], kind: type) -> list[dict[Expr, Any]]:
    arrays = np.broadcast_arrays(*(np.array(values[s], dtype=kind) for s in claim.inputs))
    entries = zip(*(array.ravel() for array in arrays), strict=True)
    # As in the search, an infinite value is no number to put in a witness.
    finite = (e for e in entries if all(np.isfinite(x) for x in e if isinstance(x, float)))
    return [dict(zip(claim.inputs, entry, strict=True)) for entry in finite]


def _exactly(claim: Claim, case: Case) -> Judgement:
    exact_case = case.in_exact_numbers()
    values = measure(claim, exact_case)
    worst: tuple[bool, float, Expr, Exactly] | None = None
    for entry in _entries(claim, values, object):
        evaluate = Exactly(entry, claim.where)
        if all(map(evaluate, claim.hypotheses)):
            for relation in claim.conclusions:
                found = _violated(relation, evaluate), _tightness(relation, evaluate)
                worst = (*found, relation, evaluate) if not worst or found > worst[:2] else worst
    if worst is None:
        return Judgement()
    violated, tightness, relation, evaluate = worst
    if not violated:
        return Judgement(min(tightness, 1.0))
    rational = all(evaluate(side).is_rational for side in relation.args)
    if not rational and np.any(_whole_numbers(case) > MODERATE**2):
        # Whole numbers stay Python ints, so the measure may have made a float such as 1 + 1/k.
        raise Undecided("a whole number is large enough to have been rounded")
    drawn_floats = FORM in case.settings and any(map(_has_floats, case.numbers.values()))
    if drawn_floats and not _is_steady(claim, case.in_floats(), FINE_NUDGE):
        # The strategy may have computed some of them, as in x/‖x‖, and rounded them.
        return Judgement(doubt="it may come from the rounding of the numbers that were drawn")
    how = "exact rational arithmetic" if rational else "interval arithmetic"
    return Judgement(tightness, _witness(claim, exact_case, values, relation, evaluate, how))


def _has_floats(values: Any) -> bool:
    return any(isinstance(x, float) for x in np.ravel(values))


def _whole_numbers(case: Case) -> Array:
    settings = (np.ravel(value) for name, value in case.settings.items() if name != FORM)
    sizes = [abs(float(k)) for each in settings if each.dtype.kind != "U" for k in each]
    return np.array(sizes)


def _violated(relation: Expr, evaluate: Exactly) -> bool:
    try:
        return not evaluate(relation)
    except Undecided:
        return False  # the two sides agree as far as the intervals reach


def _tightness(relation: Expr, evaluate: Exactly) -> float:
    terms = [evaluate(term) for term in pushes(relation)]
    size, total = sum(map(abs, terms), Exact(0)), sum(terms, Exact(0))
    if size.bounds()[0] <= 0:
        return 0.0
    lean = (total / size).approximately()
    lean = abs(lean) if relation.is_Equality else lean
    return float((1 + lean) / (1 - lean)) if lean < 1 else np.inf


def _in_floats(claim: Claim, case: Case, obstacle: str) -> Judgement:
    gauge = gauge_of(claim, [case])
    tightness, excess = float(gauge.tightness()[0]), float(gauge.excess()[0])
    if tightness <= 1:
        return Judgement(tightness if tightness >= 0 else None)
    sizes = np.abs(np.concatenate([_whole_numbers(case), *map(np.ravel, case.numbers.values())]))
    moderate = np.all((sizes == 0) | ((sizes >= 1 / MODERATE) & (sizes <= MODERATE)))
    clear = moderate and tightness >= CLEAR_RATIO and excess >= CLEAR_EXCESS
    if not (clear and _is_steady(claim, case, NUDGE)):
        return Judgement(doubt=f"it may be rounding, and the measure needs floats: {obstacle}")
    values = measure(claim, case)
    evaluators = (Floats(entry, claim.where) for entry in _entries(claim, values, float))
    met = (each for each in evaluators if all(map(each, claim.hypotheses)))
    relation, evaluate = max(
        ((relation, each) for each in met for relation in claim.conclusions),
        key=lambda pair: np.nan_to_num(np.subtract(*_sides(*pair)), nan=-np.inf),
    )
    how = (
        "floats only, by a margin far above rounding that held when the inputs were nudged; "
        f"exact numbers failed with {obstacle}"
    )
    return Judgement(tightness, _witness(claim, case, values, relation, evaluate, how))


def _is_steady(claim: Claim, case: Case, nudge: float) -> bool:
    """Rounding errors jump about when the inputs move slightly; a real violation does not."""
    rng, excess = np.random.default_rng(0), gauge_of(claim, [case]).excess()[0]

    def nudged(x: Any) -> Any:
        return x * (1 + nudge * rng.standard_normal(np.shape(x)))

    nearby = [{name: nudged(x) for name, x in case.numbers.items()} for _ in range(NUDGES)]
    gauge = gauge_of(claim, [case.with_numbers(numbers) for numbers in nearby])
    others = gauge.excess()[gauge.counted]
    return len(others) > 2 and bool(np.all(abs(others - excess) <= STEADY_WITHIN * excess))


def _statistically(claim: Claim, case: Case) -> Judgement:
    values, (relation,) = measure(claim, case), claim.conclusions
    sampled, bound = sides(relation)
    if not isinstance(samples := values.get(sampled), Samples):
        return Judgement(doubt="only the whole left side of a claim can be sampled")
    evaluate = Floats({**values, sampled: samples.values.mean()}, claim.where)
    if not all(map(evaluate, claim.hypotheses)):
        return Judgement()
    tightness = float(evaluate(sampled) / evaluate(bound))
    if mean_exceeds(samples.values, evaluate(bound)):
        how = f"a betting test on {len(samples.values)} fresh paths, error rate {RUN_ERROR_RATE:g}"
        return Judgement(tightness, _witness(claim, case, values, relation, evaluate, how))
    doubt = "the sample mean is above the bound, but not significantly" if tightness > 1 else ""
    return Judgement(doubt=doubt)


def _sides(relation: Expr, evaluate: Floats) -> tuple[Any, Any]:
    """The two sides of a violated lhs ≤ rhs."""
    lhs, rhs = map(evaluate, sides(relation))
    return (rhs, lhs) if relation.is_Equality and lhs < rhs else (lhs, rhs)


def _witness(
    claim: Claim, case: Case, values: Mapping[Any, Any], relation: Expr, evaluate: Floats, how: str
) -> Witness:
    def text(number: Any) -> str:
        return repr(number if isinstance(number, Exact) else float(number))

    lhs, rhs = map(text, _sides(relation, evaluate))
    used = set().union(*(formula.free_symbols for formula in (relation, *claim.given)))
    used -= OPPOSITES.keys()  # the settings say these in words
    details = {name: value for name, value in values.items() if isinstance(name, str)}
    return Witness(
        lhs=lhs,
        rhs=rhs,
        exact=isinstance(evaluate, Exactly),
        confirmation=how,
        violates=typeset(relation)._asdict(),
        settings=dict(case.settings),
        numbers=stored_numbers(case),
        instance=instance_in_words(case, details),
        values=[
            {**typeset(s)._asdict(), "value": text(evaluate(s))} for s in claim.symbols if s in used
        ],
    )
