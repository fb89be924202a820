"""The admissible region: as a formula, and as the curves that a report draws."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from ...solvers.errors import one_of
from ..symbols import Expr, L, eta, rho, two_sets, with_replacement
from .choice import DEFAULTS, SETTINGS, Choice, choose, read_settings
from .theorems import theorems_for

GRID_POINTS = 48
LOOSE: dict[str, Any] = dict.fromkeys(
    ("batch_size", "step_size", "rho", "gap", "tol", "variance", "growth")
)


def admissible_region(method: str, claim: str | None = None, **settings: Any) -> Expr:
    """Where `claim`, or else the method's sharpest one, applies, as a sympy condition.

    Settings that are left out stay as the symbols n, m, m1, eta, L, T, a and theta of
    `proxlemma.verify.symbols`. Sampling and index_sets have their usual defaults.
    """
    given = read_settings(one_of("method", method, SETTINGS), settings)
    given = {k: v for k, v in DEFAULTS.items() if k in SETTINGS[method] - {"batch_size"}} | given
    # A setting that stays a symbol is not missing, so the checks get a harmless value for it.
    choose(method, {"n_samples": given.get("batch_size", 1)} | given, left_open=("epoch_length",))
    choice = Choice(method, **given)
    theorems = {each.name: each for each in theorems_for(choice)}
    chosen = theorems[one_of("claim", claim or list(theorems)[-1], theorems)]
    if choice.sampling == "reshuffle":
        return sympy.false
    known = {symbol: sympy.Rational(value) for symbol, value in choice.values().items()}
    known |= {flag: sympy.sympify(bool(known[flag])) for flag in (with_replacement, two_sets)}
    known.setdefault(rho, (eta * L).xreplace(known))
    return sympy.And(*(chosen.claim.expanded(each).xreplace(known) for each in chosen.conditions))


def region_curves(choices: Sequence[Choice]) -> dict[str, Any] | None:
    """Each theorem's largest step by batch size, if the choices differ in nothing else it needs.

    `quantity` is "step_size", or "rho" if L is not known. None stands where no step is covered.
    """
    first = choices[0]._replace(**LOOSE)
    if any(each._replace(**LOOSE) != first for each in choices):
        return None
    sizes = _batch_sizes(first, {each.batch_size or 1 for each in choices})
    points = [first._replace(batch_size=size) for size in sizes]
    times = first.lipschitz or Fraction(1)
    quantity = "step_size" if first.lipschitz else "rho"
    curves = [
        {
            "claim": by.name,
            "source": by.claim.source,
            "largest": [by.largest(at, times) if by.applies(at) else None for at in points],
        }
        for by in theorems_for(first)
    ]
    marked = getattr(choices[0], quantity) if len(choices) == 1 else None
    point = {"batch_size": choices[0].batch_size or 1, "value": float(marked)} if marked else None
    return {"quantity": quantity, "batch_sizes": sizes, "curves": curves, "point": point}


def _batch_sizes(choice: Choice, used: set[int]) -> list[int]:
    top = max(choice.n_samples or min(100 * max(used), choice.largest_batch), *used)
    grid = {min(round(size), top) for size in np.geomspace(1, top, GRID_POINTS).tolist()}
    return sorted(grid | {min(used), max(used)})
