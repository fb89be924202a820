"""A case is plain data, settings and numbers; a space is all the cases that a strategy can give."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..solvers.arrays import Array
from ..solvers.errors import BadInput, one_of
from ..solvers.penalties import Penalty
from ..solvers.problem import Problem
from .exact import exactly
from .families import FAMILIES, PENALTIES, SMOOTH, fitted, penalty_of, problem_of, problem_ranges
from .ranges import Range, Style


@dataclass(frozen=True, eq=False)
class Case(Mapping[str, Any]):
    """Read a setting or a number as `case.x` or `case["x"]`."""

    settings: Mapping[str, Any] = field(default_factory=dict)  # ints and words
    numbers: Mapping[str, Any] = field(default_factory=dict)
    layout: "Layout | None" = field(default=None, repr=False)  # if the numbers may be moved

    def __getitem__(self, name: str) -> Any:
        if name in self.numbers:
            return self.numbers[name]
        setting = self.settings[name]
        return np.array(setting) if isinstance(setting, list) else setting

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name in ("settings", "numbers"):
            raise AttributeError(name)
        if name not in self:
            raise AttributeError(f"the case has no {name!r}; it has {', '.join(self)}")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter({**self.settings, **self.numbers})

    def __len__(self) -> int:
        return len(self.settings) + len(self.numbers)

    @cached_property
    def problem(self) -> Problem:
        return problem_of(self)

    @cached_property
    def g(self) -> Penalty:
        return self.problem.penalty if "family" in self.settings else penalty_of(self)

    @property
    def engine(self) -> str:
        return str(self.settings.get("engine", "direct"))

    def feasible(self, x: Array) -> Array:
        """The nearest point to x at which g is finite."""
        return self.g.prox(x, 0)

    def with_numbers(self, numbers: Mapping[str, Any]) -> "Case":
        return replace(self, numbers={**self.numbers, **numbers})

    def in_floats(self) -> "Case":
        return self.with_numbers({k: np.array(v, dtype=float)[()] for k, v in self.numbers.items()})

    def in_exact_numbers(self) -> "Case":
        return self.with_numbers({k: exactly(v) for k, v in self.numbers.items()})


@dataclass(frozen=True)
class Space:
    """Each axis offers some settings, simplest first. A Fraction among them is a fixed number."""

    axes: Sequence[Sequence[Mapping[str, Any]]]
    ranges: Mapping[str, Range]

    def layout(self, picks: Sequence[int]) -> "Layout":
        chosen = {
            k: v for axis, i in zip(self.axes, picks, strict=True) for k, v in axis[i].items()
        }
        fixed = {k: v for k, v in chosen.items() if isinstance(v, Fraction | float)}
        settings = fitted({k: v for k, v in chosen.items() if k not in fixed})
        ranges = {
            name: replace(span, shape=tuple(settings.get(str(size), size) for size in span.shape))
            for name, span in {**problem_ranges(settings), **self.ranges}.items()
        }
        return Layout(self, tuple(picks), settings, fixed, ranges)


@dataclass(frozen=True)
class Layout:
    """One choice of settings. Its cases are the points of a unit cube."""

    space: Space
    picks: tuple[int, ...]
    settings: Mapping[str, Any]
    fixed: Mapping[str, Any]
    ranges: Mapping[str, Range]

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(map(int, self.ranges[name].shape))

    def positions(self, style: Style, rng: np.random.Generator, count: int) -> Array:
        blocks = [
            span.positions(style, rng, (count, math.prod(self.shape(name))))
            for name, span in self.ranges.items()
        ]
        return np.hstack([np.empty((count, 0)), *blocks])

    def at(self, positions: Array) -> Case:
        """The case at one position, or many instances at once for the rows of a matrix."""
        leading, used = positions.shape[:-1], 0
        numbers = {k: np.full(leading, float(v)) if leading else v for k, v in self.fixed.items()}
        for name, span in self.ranges.items():
            size = math.prod(self.shape(name))
            values = span.at(positions[..., used : used + size])
            numbers[name] = values.reshape((*leading, *self.shape(name)))[()]
            used += size
        return Case(self.settings, numbers, self)

    def rescaled(self, rng: np.random.Generator, decades: float = 8) -> "Layout":
        """With each scalable number moved to a scale of its own, from 1e-8 to 1e8."""
        ranges = {
            name: span.scaled(10 ** rng.uniform(-decades, decades)) if span.scalable else span
            for name, span in self.ranges.items()
        }
        return replace(self, ranges=ranges)


def space(*shapes: Sequence[Mapping[str, Any]], **parts: Any) -> Space:
    """What `strategies.cases` draws from. It costs no import of Hypothesis to describe."""
    joint = {name for axis in shapes for fragment in axis for name in fragment}
    defaults = {"dim": (1, 2, 3), "n": (1, 2, 3), "family": SMOOTH, "penalty": tuple(PENALTIES)}
    parts = {name: value for name, value in defaults.items() if name not in joint} | parts
    ranges = {name: part for name, part in parts.items() if isinstance(part, Range)}
    axes = [_axis(k, part) for k, part in parts.items() if part is not None and k not in ranges]
    return Space([*shapes, *axes], ranges)


def _axis(name: str, part: Any) -> list[dict[str, Any]]:
    options = list(part) if isinstance(part, list | tuple | range) else [part]
    for option in options or [part]:
        if not isinstance(option, int | str | float | Fraction):
            raise BadInput(f"cases: {name} takes a Range, or numbers or words; not {option!r}")
        if known := {"family": FAMILIES, "penalty": PENALTIES}.get(name):
            one_of(name, option, known)
    return [{name: option} for option in options]
