"""What a covered choice buys: the conclusion of a claim, solved for the number of steps."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

from ..claims import descent, slides
from ..claims.calls import GRADIENT_CALLS
from ..exact import Exact, Undecided
from ..symbols import Delta, Expr, L, S, T, eta, stage_gap
from .choice import Choice, tolerance
from .decimals import DIGITS_SAVED, up
from .formulas import interval, rational
from .theorems import FIXED_RHO, Theorem

HALF = Fraction(1, 2)
SLOWEST_RATE, SMALLEST = Fraction(1, 10**50), Fraction(1, 10**300)


class Guarantee(NamedTuple):
    """Each is None unless the settings determine it. Bounds are rounded up."""

    constant: float | None = None  # c in E‖G‖² ≤ cLΔ/T + noise floor
    noise_floor: float | None = None
    factor: float | None = None  # a linear rate: the gap's bound shrinks by this in each stage
    stage_steps: int | None = None
    n_stages: int | None = None  # these three reach the tolerance
    n_steps: int | None = None
    gradient_calls: int | None = None
    bound: float | None = None  # after the number of steps that was given


class Form(NamedTuple):
    """A bound over_t/T + floor, or first·factor^T."""

    over_t: Expr = None
    floor: Expr = None
    steps: Expr = None  # the real T at which it is the tolerance or, under PL, half the gap
    constant: Expr = None
    first: Expr = None
    factor: Expr = None


@cache
def form_of(theorem: Theorem) -> Form:
    claim = theorem.claim
    bound = claim.then.rhs
    if claim.then.lhs in (S, stage_gap):
        bound = claim.expanded(bound)
        over_t, floor = bound.coeff(T, -1), bound.coeff(T, 0)
        if claim.then.lhs == S:
            return Form(over_t, floor, over_t / (tolerance - floor), over_t / (L * Delta))
        return Form(over_t, floor, over_t / (Delta * HALF - floor))
    bound = bound.xreplace({descent.gap: Delta, slides.gap: Delta})
    if bound.has(T):
        first, power = bound.as_independent(T)
        factor = claim.expanded(power.base)
    else:
        first, factor = Delta, claim.expanded(bound / Delta)
    if theorem.name in FIXED_RHO:
        factor = factor.xreplace({L: FIXED_RHO[theorem.name] / eta})
    return Form(first=claim.expanded(first), factor=factor)


def guarantee(theorem: Theorem, choice: Choice) -> Guarantee:
    """For a choice that the theorem covers."""
    form, values = form_of(theorem), choice.values()
    if form.factor is not None:
        return _in_stages(choice, rational(form.first, values), rational(form.factor, values), 1)
    if form.constant is not None:
        return _sublinear(theorem, choice, values)
    if (steps := rational(form.steps, values)) is None:
        return Guarantee()
    return _in_stages(choice, choice.gap, HALF, math.ceil(steps))


def _sublinear(theorem: Theorem, choice: Choice, values: Mapping[Expr, Any]) -> Guarantee:
    form = form_of(theorem)
    floor = rational(form.floor, values)
    bound = rational(theorem.claim.then.rhs, values) if choice.n_steps else None
    steps = calls = None
    # With μ, the tolerance is on the gap, of which this bound says nothing.
    reachable = choice.tol and not choice.mu and floor is not None and floor < choice.tol
    if reachable and (real_steps := rational(form.steps, values)) is not None:
        steps = math.ceil(real_steps)
        for whole_epochs in theorem.on_length:
            steps += -steps % values[whole_epochs.lhs.args[1]]
        calls = gradient_calls(choice.method, values, steps)
    return Guarantee(
        constant=_above(rational(form.constant, values)),
        noise_floor=_above(floor) if form.floor.free_symbols else None,
        n_steps=steps,
        gradient_calls=calls,
        bound=_above(bound),
    )


def _in_stages(
    choice: Choice, first: Fraction | None, factor: Fraction | None, length: int
) -> Guarantee:
    if factor is None:
        return Guarantee()
    found = Guarantee(factor=_above(factor), stage_steps=length)
    if first is not None and choice.n_steps:
        last = first * Exact(factor) ** (choice.n_steps // length)
        found = found._replace(bound=_above(_upper(last)))
    if first is None or choice.tol is None or 1 - factor < SLOWEST_RATE:
        return found
    stages = stages_to_reach(choice.tol / first, factor)
    if choice.method == "dynamic":
        calls = _growing_batches(choice, stages)
    else:
        calls = (each := gradient_calls(choice.method, choice.values(), length)) and each * stages
    return found._replace(n_stages=stages, n_steps=stages * length, gradient_calls=calls)


def stages_to_reach(share: Fraction, factor: Fraction) -> int:
    """The least k with factor^k ≤ share."""
    if share >= 1 or factor == 0:
        return int(share < 1)
    ratio = interval(share).log() / interval(factor).log()
    k = int(ratio.upper().ceil().fmpz())
    if ratio > k - 1:
        return k
    try:
        return k - 1 if Exact(factor) ** (k - 1) <= share else k
    except Undecided:
        return k


def gradient_calls(method: str, values: Mapping[Expr, Any], n_steps: int) -> int | None:
    calls = rational(GRADIENT_CALLS[method], {**values, T: n_steps})
    return None if calls is None else int(calls)


def _growing_batches(choice: Choice, n_steps: int) -> int | None:
    """At least the sum of ⌈batch_size·growth^t⌉, each capped at n. The norm test has no bound."""
    if choice.growth is None:
        return None
    growth, first, n = choice.growth, choice.batch_size or 1, choice.n_samples
    growing = min(n_steps, stages_to_reach(Fraction(first, n), 1 / growth)) if n else n_steps
    if growing * math.log1p(growth - 1) > math.log(1e100):
        return None
    geometric = _upper(first * (Exact(growth) ** growing - 1) / (growth - 1))
    rounding = 0 if growth.denominator == 1 else max(growing - 1, 0)
    return math.floor(geometric) + rounding + (n or 0) * (n_steps - growing)


def balanced_growth(theorem: Theorem, choice: Choice) -> Fraction | None:
    """The least growth, rounded up, that gives the best rate: faster growth only costs more."""
    (other,) = (each for each in form_of(theorem).factor.args if not each.has(slides.a))
    best = rational(other, choice.values())
    if best is None or best <= 0:
        return None
    return Fraction(repr(up(1 + Fraction(repr(up(1 / best - 1))), 15)))


def _upper(value: Exact) -> Fraction:
    return SMALLEST if value.approximately() < SMALLEST else value.bounds()[1]


def _above(value: Fraction | None) -> float | None:
    return None if value is None else up(value, DIGITS_SAVED)
