"""Hypothesis strategies for finite sums, penalties and whole cases.

Generic numbers are Gaussian-like, and catch faults in solvers. Extremal ones are zeros, ends and
halves, which land on kinks and reach equality.
"""

from collections.abc import Mapping, Sequence
from typing import Any, TypeVar
from weakref import WeakSet

import numpy as np
from hypothesis import strategies as st

from ..solvers.errors import one_of
from ..solvers.penalties import Penalty
from ..solvers.problem import Problem
from .case import Case, Space, space
from .families import SMOOTH
from .packing import ORIGINS
from .ranges import POINT, POINTS, STEP, Range, Style

__all__ = ["POINT", "POINTS", "SMOOTH", "STEP", "Range", "cases", "finite_sums", "penalties"]

Option = TypeVar("Option")
STYLES: tuple[Style, ...] = ("extremal", "generic")
FLIP = st.booleans()
# Only these promise that every point of their space is a case; a filter or a map breaks that.
WHOLE_SPACES: WeakSet[st.SearchStrategy[Case]] = WeakSet()


def cases(
    *shapes: Sequence[Mapping[str, Any]], style: Style | None = None, **parts: Any
) -> st.SearchStrategy[Case]:
    """Cases with a problem, `case.problem`, and whatever else you name.

    A Range gives numbers, which the search will move and shrink. A list gives a choice of
    settings, simplest first, and anything else is fixed. Each of `shapes` is a list of dicts, for
    settings that only go together. These have defaults: family (None for no problem), penalty, n
    and dim.
    """
    return strategy_of(space(*shapes, **parts), style)


def strategy_of(whole: Space, style: Style | None = None) -> st.SearchStrategy[Case]:
    styles = [s for s in STYLES if style is None or s == one_of("style", style, STYLES)]

    @st.composite
    def strategy(draw: st.DrawFn) -> Case:
        layout = whole.layout([_pick(draw, range(len(axis))) for axis in whole.axes])
        rng = np.random.default_rng(_pick(draw, range(2**12)))
        return layout.at(layout.positions(_pick(draw, styles), rng, 1)[0])

    WHOLE_SPACES.add(made := strategy())
    return made


def finite_sums(**parts: Any) -> st.SearchStrategy[Problem]:
    """Smooth nonconvex sums with a certified `lipschitz`. Takes the keywords of `cases`."""

    def problem(case: Case) -> Problem:
        ORIGINS[case.problem] = Case(case.settings, case.numbers)
        return case.problem

    return cases(**parts).map(problem)


def penalties(dim: int, **parts: Any) -> st.SearchStrategy[Penalty]:
    """Penalties on points of this dimension."""
    return cases(dim=dim, family=None, **parts).map(lambda case: case.g)


def _pick(draw: st.DrawFn, options: Sequence[Option]) -> Option:
    # From booleans: Hypothesis seasons its integers with constants from whichever modules are
    # loaded, so the same seed would give other cases in another process.
    count, index = len(options), 0
    for _ in range((count - 1).bit_length() + (2 if count & (count - 1) else 0)):
        index = 2 * index + draw(FLIP)
    return options[index % count]
