"""A case as text: in full for a results file, and in words for a reader with a pencil."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..solvers.penalties import NoPenalty, Penalty
from ..solvers.problem import Problem
from ..solvers.quadratics import Bent, Kinked, Quadratic
from .case import Case
from .exact import exactly
from .families import problem_ranges
from .packing import FORM, part_of
from .phrases import short

SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
LETTERS = {"eta": "η", "rho": "ρ", "theta": "θ", "split": "λ", "y0": "y₀", "y1": "y₁"}
MOST_COMPONENTS_SHOWN = 6
SHOWN_ELSEWHERE = ("family", "penalty", "n", "dim", "hessians", "engine", "copies", "lipschitz")


def stored_numbers(case: Case) -> dict[str, Any]:
    def as_text(values: Any) -> Any:
        return np.array(np.frompyfunc(repr, 1, 1)(exactly(values)), dtype=object).tolist()

    return {name: as_text(values) for name, values in case.numbers.items()}


def readable(value: Any) -> str:
    """A number or an array."""
    if not np.ndim(value):
        return short(str(value))
    entries = list(map(readable, value))
    return entries[0] if len(entries) == 1 else f"({', '.join(entries)})"


def instance_in_words(case: Case, details: Mapping[str, Any]) -> list[str]:
    lines, hidden = [], {FORM}
    if FORM in case.settings:
        for name in (key.removesuffix(".family") for key in case if key.endswith(".family")):
            inner = part_of(case, name)
            lines += [f"{name}: {line}" for line in instance_in_words(inner, {})]
            hidden |= {f"{name}.{key}" for key in inner}
    elif "family" in case.settings or "penalty" in case.settings:
        if "family" in case.settings:
            lines += _components(case.problem, case.settings.get("copies", 1))
        hidden = {*SHOWN_ELSEWHERE, *problem_ranges(case.settings)}
        lines.append(f"g = {_penalty(case.g)}")
    settings = [f"{k} = {v}" for k, v in case.settings.items() if k not in hidden]
    numbers = {**{k: v for k, v in case.numbers.items() if k not in hidden}, **details}
    shown = [f"{LETTERS.get(name, name)} = {_detail(value)}" for name, value in numbers.items()]
    return [*lines, *(", ".join(part) for part in (settings, shown) if part)]


def _detail(value: Any) -> str:
    try:
        return readable(value)
    except ValueError:
        return str(value)


def _components(problem: Problem, copies: int) -> list[str]:
    base = problem.base if isinstance(problem, Bent) else problem
    if problem.n > MOST_COMPONENTS_SHOWN or not isinstance(base, Quadratic):
        return [f"{problem.n} components in {problem.dim} dimensions, listed in the results file"]
    names = ["y"] if problem.dim == 1 else [f"y[{i + 1}]" for i in range(problem.dim)]
    lines = []
    for j in range(problem.n):
        terms = []
        for i, y in enumerate(names):
            terms.append((base.hessians[j, i, i] / 2, f"{y}²"))
            terms += [(base.hessians[j, i, k], y + names[k]) for k in range(i + 1, problem.dim)]
            if isinstance(problem, Kinked):
                terms.append((problem.heights[j, i] / 2, f"{y}|{y}|"))
            elif isinstance(problem, Bent):
                terms.append((problem.heights[j, i], f"sin²{y}"))
        terms += zip(base.slopes[j], names, strict=True)
        name = "f" if problem.n == 1 else f"f{j + 1}".translate(SUBSCRIPTS)
        lines.append(f"{name}(y) = {_sum(terms)}")
    repeated = [f"n = {problem.n * copies}: {copies} copies of each"] if copies > 1 else []
    return lines + repeated


def _sum(terms: list[tuple[Any, str]]) -> str:
    shown = [f"{readable(c)}·{name}" for c, name in terms if readable(c) != "0"]
    spaced = f" {' + '.join(shown) or 0}".replace("+ −", "− ")
    return spaced.replace(" 1·", " ").replace("−1·", "−").strip()


def _penalty(penalty: Penalty) -> str:
    if isinstance(penalty, NoPenalty) or not dataclasses.is_dataclass(penalty):
        return "0"
    parts = (f"{k}={v if k == 'groups' else readable(v)}" for k, v in vars(penalty).items())
    return f"{type(penalty).__name__}({', '.join(parts)})"
