"""The batch size and epoch length with the fewest gradient calls, by branch and bound.

Within a box of both, no choice needs fewer steps than the largest batch with the shortest epoch,
and none takes them at less cost than the smallest batch with the longest epoch.
"""

from functools import reduce
from typing import Any

import numpy as np

from ...solvers.arrays import Array, Scalar
from ..claims.calls import GRADIENT_CALLS
from ..evaluate import ROUNDING, Floats
from ..symbols import Expr, T, m, m1, rho
from .choice import LARGEST_COUNT, SETTINGS, Choice
from .guarantees import form_of
from .theorems import Theorem

MOST_BOXES = 4000  # up to here the search is exhaustive
NEAR_ENOUGH = 0.005  # beyond, a box is dropped unless it could save this share


class Accurately(Floats):
    """Keeps the digits of (1 − 1/n)^m, which floats lose in 1 − 1/n."""

    def _compute(self, expr: Expr) -> Scalar:
        if expr.is_Pow and expr.base.is_Add and not expr.exp.is_number:
            return np.exp(self(expr.exp) * np.log1p(self(expr.base - 1)))
        return super()._compute(expr)


def cheapest(theorem: Theorem, choice: Choice, shortfall: float = 0) -> Choice | None:
    """`choice` with its open batch and epoch filled in, or None if none can reach the tolerance.

    This works in floats, at steps `shortfall` below the largest: check the answer exactly.
    """
    ranges = {"batch_size": choice.largest_batch, "epoch_length": LARGEST_COUNT}
    free = [k for k in ranges if k in SETTINGS[choice.method] and getattr(choice, k) is None]
    low = np.array([[getattr(choice, name) or 1] for name in ranges], dtype=float)
    high = np.where([[name in free] for name in ranges], [[end] for end in ranges.values()], low)
    best, fewest = low[:, 0], np.inf
    while low.size:
        middle = np.clip(np.floor(np.sqrt(low * high)), low, np.maximum(high - 1, low))
        costs = _calls(theorem, choice, middle, middle, shortfall)
        if costs.min() < fewest:
            best, fewest = middle[:, costs.argmin()], costs.min()
        fastest, leanest = np.array([high[0], low[1]]), np.array([low[0], high[1]])
        enough = NEAR_ENOUGH if low.shape[1] > MOST_BOXES else 0
        promising = _calls(theorem, choice, fastest, leanest, shortfall) < fewest * (1 - enough)
        keep = promising & np.any(low < high, axis=0)
        low, high = _halves(low[:, keep], middle[:, keep], high[:, keep])
    found: dict[str, Any] = dict(zip(ranges, map(int, best), strict=True))
    return choice._replace(**{name: found[name] for name in free}) if fewest < np.inf else None


def _halves(low: Array, middle: Array, high: Array) -> tuple[Array, Array]:
    cut = np.arange(2)[:, None] == np.argmax(high / low, axis=0)
    lows, highs = (low, np.where(cut, middle + 1, low)), (np.where(cut, middle, high), high)
    return np.hstack(lows), np.hstack(highs)


def _calls(theorem: Theorem, choice: Choice, pace: Array, price: Array, shortfall: float) -> Array:
    """The steps that `pace` needs, at the cost of `price`; each is rows of batches and epochs."""
    values = choice.values() | {m: pace[0], m1: pace[1]}
    with np.errstate(all="ignore"):
        roots = map(Accurately(values, theorem.claim.where), theorem.roots)
        largest = reduce(np.minimum, roots) * (1 - shortfall)
        step = float(choice.rho) if choice.rho else largest
        steps = Floats(values | {rho: step})(form_of(theorem).steps)
        possible = (step <= largest * (1 + ROUNDING)) & (steps > 0) & np.isfinite(steps)
        values |= {m: price[0], m1: price[1], T: np.ceil(steps * (1 - ROUNDING))}
        calls = Floats(values)(GRADIENT_CALLS[choice.method])
    return np.broadcast_to(np.where(possible, calls, np.inf), pace[0].shape)
