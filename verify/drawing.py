"""Seeded draws from a Hypothesis strategy, outside any test."""

import warnings
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import hypothesis
from hypothesis import HealthCheck, Phase
from hypothesis.errors import HypothesisException, Unsatisfiable
from hypothesis.strategies import SearchStrategy

from ..solvers.errors import BadInput
from .case import Case
from .packing import packed
from .strategies import WHOLE_SPACES
from .user_code import describe_error


class _Found(Exception):
    pass


def draw(strategy: SearchStrategy[Any], count: int, seed: int) -> list[Case]:
    drawn: list[Case] = []
    _explore(strategy, count, seed, drawn.append, [Phase.generate])
    return drawn


def simplest(
    strategy: SearchStrategy[Any], count: int, seed: int, wanted: Callable[[Case], bool]
) -> Case | None:
    """The first wanted case among the same draws, as Hypothesis shrinks it."""
    found: list[Case] = []

    def visit(case: Case) -> None:
        if wanted(case):
            found.append(case)
            raise _Found

    with suppress(_Found):
        _explore(strategy, count, seed, visit, [Phase.generate, Phase.shrink])
    return found[-1] if found else None


def _explore(
    strategy: SearchStrategy[Any],
    count: int,
    seed: int,
    visit: Callable[[Case], None],
    phases: list[Phase],
) -> None:
    if not isinstance(strategy, SearchStrategy):
        raise BadInput(f"cases must be a Hypothesis strategy such as cases(...), not {strategy!r}")

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=count,
        phases=phases,
        database=None,
        deadline=None,
        derandomize=False,
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(strategy)
    def each(example: Any) -> None:
        visit(example if strategy in WHOLE_SPACES else packed(example))

    try:
        with warnings.catch_warnings():
            # Another thread, such as a Dask worker's own, may use `random` while we draw.
            warnings.filterwarnings("ignore", "Do not use the `random` module")
            each()
    except Unsatisfiable:
        return
    except (HypothesisException, ValueError, TypeError) as error:
        raise BadInput(f"the strategy in cases failed: {describe_error(error)}") from error
