"""The value of a sympy formula: on float arrays for the search, or on Exact numbers to decide."""

import math
import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import Any

import numpy as np
import sympy

from ..solvers.arrays import Scalar, maximum, minimum
from ..solvers.errors import BadInput
from .exact import Exact, measured, pi, sin_pi
from .symbols import Expr

# In floats a case on the boundary of a condition is let in; the exact evaluation has the last word.
ROUNDING = 1e-12
COMPARISONS = {
    "<=": operator.le,
    "<": operator.lt,
    ">=": operator.ge,
    ">": operator.gt,
    "==": operator.eq,
    "!=": operator.ne,
}
FOLDS: dict[Any, Callable[[Any, Any], Any]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: operator.pow,
    sympy.Max: maximum,
    sympy.Min: minimum,
    sympy.And: np.logical_and,
    sympy.Or: np.logical_or,
}
FUNCTIONS: dict[Any, Callable[[Any], Any]] = {
    sympy.Abs: abs,
    sympy.Not: np.logical_not,
    sympy.sin: np.sin,
    sympy.cos: np.cos,
    sympy.tanh: np.tanh,
    sympy.exp: np.exp,
    sympy.log: np.log,
}


class Floats:
    """Call it on a formula. `values` gives symbols their numbers; `where` defines the others."""

    def __init__(self, values: Mapping[Expr, Any], where: Mapping[Expr, Expr] | None = None):
        self.values, self.where = values, where or {}
        self._known: dict[Expr, Scalar] = {}

    def __call__(self, expr: Expr) -> Scalar:
        if expr not in self._known:
            self._known[expr] = self._compute(expr)
        return self._known[expr]

    def _compute(self, expr: Expr) -> Scalar:
        kind = type(expr)
        if kind in FOLDS:
            return reduce(FOLDS[kind], map(self, expr.args))
        if expr.is_Symbol:
            return self(self.where[expr]) if expr in self.where else self.number(self.values[expr])
        if expr.is_Rational:
            return self.number(Fraction(expr.p, expr.q))
        if expr.is_Relational:
            return self.compare(expr.rel_op, self(expr.lhs), self(expr.rhs))
        if kind in FUNCTIONS:
            return FUNCTIONS[kind](self(expr.args[0]))
        if kind is sympy.Piecewise:
            return self._branch(expr.args)
        if kind is sympy.floor:
            return self.floor(self(expr.args[0]))
        if kind is sympy.ceiling:
            return -self.floor(-self(expr.args[0]))
        if kind is sympy.Mod:
            a, b = map(self, expr.args)
            return a - b * self.floor(a / b)
        if expr in (sympy.true, sympy.false):
            return bool(expr)
        if expr is sympy.pi:
            return self.pi()
        if expr is sympy.E:
            return np.exp(self.number(1))
        raise BadInput(f"cannot evaluate {expr}: compute it in the measure, as a symbol of its own")

    def _branch(self, branches: Expr) -> Scalar:
        (value, condition), rest = branches[0], branches[1:]
        holds = np.asarray(self(condition), dtype=bool)
        if holds.all():
            return self(value)
        otherwise = self._branch(rest) if rest else self.number(math.nan)
        return np.where(holds, self(value), otherwise) if holds.any() else otherwise

    def number(self, value: Any) -> Scalar:
        return np.asarray(value, dtype=float)[()]

    def pi(self) -> Scalar:
        return math.pi

    def floor(self, value: Scalar) -> Scalar:
        return np.floor(value + ROUNDING * abs(value))

    def compare(self, sign: str, a: Scalar, b: Scalar) -> Scalar:
        close = abs(a - b) <= ROUNDING * np.minimum(abs(a), abs(b))
        plain = COMPARISONS[sign](a, b)
        return plain | close if sign in ("<=", ">=", "==") else plain & ~close


class Exactly(Floats):
    """Values are ints, Fractions or Exact. Raises Undecided if intervals leave a relation open."""

    def _compute(self, expr: Expr) -> Scalar:
        if type(expr) is sympy.sin and expr.has(sympy.pi):
            return sin_pi(self(expr.args[0] / sympy.pi))
        return super()._compute(expr)

    def number(self, value: Any) -> Exact:
        return measured(value)

    def pi(self) -> Exact:
        return pi()

    def floor(self, value: Exact) -> Exact:
        return Exact(math.floor(value))

    def compare(self, sign: str, a: Exact, b: Exact) -> bool:
        return bool(COMPARISONS[sign](a, b))
