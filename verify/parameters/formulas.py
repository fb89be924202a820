"""Formulas of the claims as Python functions: as rigorous as `Exactly`, and much faster."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cache
from typing import Any

import sympy
from flint import arb, fmpq
from sympy.printing.pycode import PythonCodePrinter

from ..symbols import Expr

INTERVALS = {
    "number": arb,
    "pi": arb.pi,
    "sin": arb.sin,
    "sqrt": lambda x: arb(x).nonnegative_part().sqrt(),
}
RATIONALS = {"number": Fraction, "ceil": lambda x: -(-x // 1)}


class _WithoutFloats(PythonCodePrinter):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__({"fully_qualified_modules": False})

    def _print_Rational(self, number: Expr) -> str:
        return f"(number({number.p})/{number.q})"

    _print_Half = _print_Rational

    def _print_Pi(self, _: Expr) -> str:
        return "pi()"


def compiled(
    symbols: Sequence[Expr], formula: Expr, where: Mapping[Expr, Expr], numbers: Mapping[str, Any]
) -> Any:
    """A function of `symbols`, which works out each definition in `where` once."""

    def definitions(expr: Expr) -> dict[Expr, Expr]:
        found: dict[Expr, Expr] = {}
        for symbol in expr.free_symbols & where.keys():
            found |= definitions(where[symbol]) | {symbol: where[symbol]}
        return found

    def with_definitions(expr: Expr) -> tuple[list[tuple[Expr, Expr]], Expr]:
        return list(definitions(expr).items()), expr

    options = {"cse": with_definitions, "docstring_limit": 0}
    return sympy.lambdify(symbols, formula, [numbers], _WithoutFloats, **options)


def interval(value: Any) -> Any:
    if type(value) is int:
        return arb(value)
    return arb(fmpq(*value.as_integer_ratio())) if type(value) is Fraction else value


@cache
def _rational_function(formula: Expr) -> tuple[list[Expr], Callable[..., Any]]:
    symbols = sorted(formula.free_symbols, key=str)
    return symbols, compiled(symbols, formula, {}, RATIONALS)


def rational(formula: Expr, values: Mapping[Expr, Any]) -> Any:
    """The value of a formula with no root or sine in it, or None if a symbol has no value."""
    symbols, function = _rational_function(formula)
    try:
        arguments = [values[symbol] for symbol in symbols]
    except KeyError:
        return None
    return function(*(each if type(each) is Fraction else Fraction(each) for each in arguments))
