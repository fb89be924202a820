"""What a covered choice buys: the conclusion of a claim, solved for the number of steps."""

import math
from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import sympy

from ..claims import descent, slides
from ..claims.calls import GRADIENT_CALLS
from ..evaluate import Exactly
from ..exact import Exact, Undecided
from ..symbols import Delta, Expr, L, S, T, eta, stage_gap
from .choice import Choice, tolerance
from .decimals import DIGITS_SAVED, up
from .theorems import FIXED_RHO, Theorem

HALF = Fraction(1, 2)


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
    first: Expr = None
    factor: Expr = None


@cache
def form_of(theorem: Theorem) -> Form:
    claim = theorem.claim
    bound = claim.then.rhs
    if claim.then.lhs in (S, stage_gap):
        bound = claim.expanded(bound)
        over_t, floor = bound.coeff(T, -1), bound.coeff(T, 0)
        target = tolerance if claim.then.lhs == S else Delta * HALF
        return Form(over_t, floor, steps=over_t / (target - floor))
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
    kind = theorem.claim.then.lhs
    return (_sublinear if kind == S else _restarted if kind == stage_gap else _linear)(
        theorem, choice, Known(choice.values())
    )


class Known:
    """Gives a formula's exact value, or None if a setting in it is missing."""

    def __init__(self, values: Mapping[Expr, Any]) -> None:
        self.values, self._exactly = values, Exactly(values)

    def __call__(self, expr: Expr) -> Any:
        try:
            return self._exactly(expr)
        except KeyError:
            return None


@cache
def _per_unit(expr: Expr, *units: Expr) -> Expr:
    return expr / sympy.Mul(*units)


def _sublinear(theorem: Theorem, choice: Choice, known: Known) -> Guarantee:
    form = form_of(theorem)
    over_t, floor = known(form.over_t), known(form.floor)
    found = Guarantee(
        constant=_above(known(_per_unit(form.over_t, L, Delta))),
        noise_floor=_above(floor) if form.floor != 0 else None,
    )
    if over_t is None or floor is None:
        return found
    if choice.n_steps:
        found = found._replace(bound=_above(over_t / choice.n_steps + floor))
    # With μ, the tolerance is on the gap, of which this bound says nothing.
    if choice.tol is None or choice.mu or choice.tol <= floor:
        return found
    steps = _ceiling(known(form.steps))
    for whole_epochs in theorem.on_length:
        steps += -steps % known.values[whole_epochs.lhs.args[1]]
    return found._replace(n_steps=steps, gradient_calls=gradient_calls(choice, steps))


def _restarted(theorem: Theorem, choice: Choice, known: Known) -> Guarantee:
    if (steps := known(form_of(theorem).steps)) is None:
        return Guarantee()
    return _in_stages(choice, known(Delta), Exact(HALF), _ceiling(steps))


def _linear(theorem: Theorem, choice: Choice, known: Known) -> Guarantee:
    form = form_of(theorem)
    if (factor := known(form.factor)) is None:
        return Guarantee()
    return _in_stages(choice, known(form.first), factor, 1)


def _in_stages(choice: Choice, first: Exact | None, factor: Exact, length: int) -> Guarantee:
    found = Guarantee(factor=_above(factor), stage_steps=length)
    if first is not None and choice.n_steps:
        last = (first * factor ** (choice.n_steps // length)).approximately()
        found = found._replace(bound=up(max(last, 1e-300), DIGITS_SAVED))
    if first is None or choice.tol is None:
        return found
    stages = stages_to_reach(choice.tol / first, factor)
    if choice.method == "dynamic":
        calls = _growing_batches(choice, stages)
    else:
        calls = (each := gradient_calls(choice, length)) and each * stages
    return found._replace(n_stages=stages, n_steps=stages * length, gradient_calls=calls)


def stages_to_reach(share: Exact, factor: Exact) -> int:
    """The least k with factor^k ≤ share."""
    if share >= 1 or factor == 0:
        return int(share < 1)
    k = _ceiling(np.log(share) / np.log(factor))  # type: ignore[call-overload]
    try:
        return k - 1 if factor ** (k - 1) <= share else k
    except Undecided:
        return k


def gradient_calls(choice: Choice, n_steps: int) -> int | None:
    calls = Known(choice._replace(n_steps=n_steps).values())(GRADIENT_CALLS[choice.method])
    return None if calls is None else _ceiling(calls)


def _growing_batches(choice: Choice, n_steps: int) -> int | None:
    """At least the sum of ⌈batch_size·growth^t⌉, each capped at n. The norm test has no bound."""
    if choice.growth is None:
        return None
    growth, first, n = Exact(choice.growth), choice.batch_size or 1, choice.n_samples
    growing = min(n_steps, stages_to_reach(Exact(first) / n, 1 / growth)) if n else n_steps
    if growing * math.log1p(choice.growth - 1) > math.log(1e300):
        return None
    rounding = 0 if choice.growth.denominator == 1 else growing
    calls = first * (growth**growing - 1) / (growth - 1) + rounding + (n or 0) * (n_steps - growing)
    return math.floor(calls.bounds()[1])  # type: ignore[no-any-return]


def balanced_growth(theorem: Theorem, choice: Choice) -> Fraction | None:
    """The least growth, rounded up, that gives the best rate: faster growth only costs more."""
    (other,) = (each for each in form_of(theorem).factor.args if not each.has(slides.a))
    best = Known(choice.values())(other)
    if best is None or best <= 0:
        return None
    return 1 + Fraction(repr(up((1 / best - 1).bounds()[1])))


def _ceiling(value: Exact) -> int:
    return math.ceil(value.bounds()[1])


def _above(value: Exact | None) -> float | None:
    return None if value is None else up(value.bounds()[1], DIGITS_SAVED)
