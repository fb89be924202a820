"""How near a claim comes to failing on a case, in floats.

Tightness is P/N, where P adds up the terms that push towards a violation and N those that push
against it. That is lhs/rhs when both sides are positive; it is 1 at equality and above 1 at a
violation, whatever the signs.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from typing import Any

import numpy as np
import sympy

from ..solvers.arrays import Array
from ..solvers.errors import BadInput
from .betting import Samples
from .case import Case, Layout
from .claim import Claim
from .evaluate import Floats
from .packing import unpacked
from .symbols import Expr
from .user_code import describe_error

NOISE = 1e-10  # terms this much smaller than is typical may be mere rounding
SUSPICIOUS = 1 + 1e-9


def sides(relation: Expr) -> tuple[Expr, Expr]:
    """The smaller side, then the larger."""
    return (relation.lhs, relation.rhs) if relation.is_Equality else (relation.lts, relation.gts)


@cache
def pushes(relation: Expr) -> tuple[Expr, ...]:
    """Terms whose sum is at most zero if the relation holds."""
    small, large = sides(relation)
    return (*sympy.Add.make_args(small), *(-term for term in sympy.Add.make_args(large)))


@dataclass(frozen=True)
class Gauge:
    """Arrays with a row per conclusion and entry, and a column per instance."""

    towards: Array
    against: Array
    met: Array
    infinite: bool  # some entry that met the hypotheses was infinite

    @property
    def counted(self) -> Array:
        return np.asarray(self.met.any(axis=0))

    def noise(self) -> float:
        sizes = (self.towards + self.against)[self.met]
        return NOISE * float(np.median(sizes[sizes > 0])) if sizes.any() else 0.0

    def tightness(self, noise: float = 0) -> Array:
        """Per instance, or −1 where the hypotheses fail. `noise` is added to N."""
        with np.errstate(all="ignore"):
            ratios = np.where(self.towards > 0, self.towards / (self.against + noise), 0)
        highest: Array = np.where(self.met, np.minimum(ratios, 1e300), -1).max(axis=0)
        return highest

    def excess(self) -> Array:
        excess: Array = np.where(self.met, self.towards - self.against, -np.inf).max(axis=0)
        return excess


def measure(claim: Claim, case: Case) -> dict[Any, Any]:
    """The measure's values. Text keys are details to show in a witness."""
    values = claim.measure(unpacked(case))
    if not isinstance(values, Mapping):
        raise BadInput(f"the measure must return {{symbol: value}}, not {type(values).__name__}")
    for symbol in claim.inputs:
        if symbol not in values:
            twin = any(str(key) == symbol.name for key in values)
            hint = ": use the statement's own symbol as the key" if twin else ""
            raise BadInput(f"the measure gives no value for the symbol {symbol}{hint}")
    return dict(values)


def gauge_at(claim: Claim, layout: Layout, positions: Array) -> Gauge:
    if claim.vectorized and layout.settings.get("engine") != "sampled":
        return _gauge(claim, _floats(claim, layout.at(positions)), len(positions))
    return gauge_of(claim, [layout.at(position) for position in positions])


def gauge_of(claim: Claim, cases: Sequence[Case]) -> Gauge:
    each = [_floats(claim, case.in_floats()) for case in cases]
    try:
        values = {
            s: np.stack(np.broadcast_arrays(*(one[s] for one in each)), axis=-1)
            for s in claim.inputs
        }
    except ValueError as error:
        raise BadInput(f"{claim.name}: a value's shape must depend on settings only") from error
    return _gauge(claim, values, len(cases))


def _floats(claim: Claim, case: Case) -> dict[Expr, Array]:
    try:
        with np.errstate(all="ignore"):
            values = measure(claim, case)
    except (ZeroDivisionError, OverflowError):
        return dict.fromkeys(claim.inputs, np.array(np.nan))
    except (Exception, SystemExit) as error:
        raise BadInput(f"{claim.name}: {describe_error(error)}") from error
    return {symbol: _as_floats(claim, symbol, values[symbol]) for symbol in claim.inputs}


def _as_floats(claim: Claim, symbol: Expr, value: Any) -> Array:
    try:
        if value is None or isinstance(value, str) or np.iscomplexobj(value):
            raise TypeError
        return np.asarray(value.values.mean() if isinstance(value, Samples) else value, dtype=float)
    except (TypeError, ValueError) as error:
        raise BadInput(f"{claim.name}: {symbol} must be a real number, not {value!r}") from error


def _gauge(claim: Claim, values: Mapping[Expr, Array], count: int) -> Gauge:
    try:
        shape = np.broadcast_shapes((count,), *(value.shape for value in values.values()))
    except ValueError as error:
        raise BadInput(f"{claim.name}: the measure's arrays do not have matching shapes") from error
    evaluate, rows = Floats(values, claim.where), []
    with np.errstate(all="ignore"):
        holds = reduce(np.logical_and, map(evaluate, claim.hypotheses), np.ones(shape, dtype=bool))
        for relation in claim.conclusions:
            terms = [evaluate(term) for term in pushes(relation)]
            towards = sum((np.maximum(term, 0) for term in terms), np.zeros(shape))
            against = sum((np.maximum(-term, 0) for term in terms), np.zeros(shape))
            if relation.rel_op in ("<", ">"):  # equality already violates these
                towards = towards * SUSPICIOUS**2 + np.where(against == 0, 1e-300, 0)
            rows.append((towards, against))
            if relation.rel_op == "==":
                rows.append((against, towards))
        towards, against = (np.stack(side).reshape(-1, count) for side in zip(*rows, strict=True))
        met, size = np.tile(holds.reshape(-1, count), (len(rows), 1)), towards + against
    finite = np.isfinite(size)
    infinite = bool(np.any(met & np.isinf(towards)))
    return Gauge(np.where(finite, towards, 0), np.where(finite, against, 0), met & finite, infinite)
