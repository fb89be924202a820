"""The two things that sympy is asked: is this expression zero, and is its sign evident?"""

from collections.abc import Sequence

import sympy

from ..symbols import NOTATION, Expr, Inner, quantity

VECTORS: list[Expr] = []
Known = Sequence[tuple[Expr, bool]]  # expressions that are ≥ 0, and whether strictly


def vector(name: str, text: str, latex: str) -> Expr:
    VECTORS.append(symbol := quantity(f"vector_{name}", text, latex))
    return symbol


def square(u: Expr) -> Expr:
    return Inner(u, u) if u != 0 else sympy.S.Zero


def is_zero(expr: Expr) -> bool:
    """For all values of the symbols, and vectors of any dimension."""
    expr = expr.replace(Inner, _bilinear)
    if expr.free_symbols & set(VECTORS):
        return False
    numerator = sympy.numer(sympy.together(expr))
    if numerator.has(sympy.sin):
        numerator = numerator.rewrite(sympy.sin, sympy.exp)
    return bool(sympy.expand(numerator) == 0)


def _bilinear(u: Expr, v: Expr) -> Expr:
    """⟨u, v⟩ with a free symbol for each inner product of two named vectors."""
    return sympy.Add(
        *(
            a * b * sympy.Symbol(f"<{min(i, j)},{max(i, j)}>", real=True)
            for i, a in _coordinates(u)
            for j, b in _coordinates(v)
        )
    )


def _coordinates(u: Expr) -> list[tuple[int, Expr]]:
    found = [(i, u.diff(each)) for i, each in enumerate(VECTORS) if u.has(each)]
    rest = sympy.expand(u - sum(c * VECTORS[i] for i, c in found))
    if rest != 0 or any(c.has(*VECTORS) for _, c in found):
        raise ValueError(f"{u} is not a linear combination of vectors")
    return found


def is_evident(expr: Expr, known: Known, strict: bool = False) -> bool:
    """Whether expr ≥ 0, or > 0, can be read off: it is built by + and × from what is known."""
    expr = sympy.sympify(expr)
    if expr.is_number:
        return bool(expr > 0 if strict else expr >= 0)
    if any(expr == slack and (strictly or not strict) for slack, strictly in known):
        return True
    if expr.is_Symbol:
        return expr in NOTATION and NOTATION[expr].domain != "real"
    if expr.func == Inner:
        return not strict and expr.args[0] == expr.args[1]
    if expr.is_Mul:
        return all(is_evident(factor, known, strict) for factor in expr.args)
    if expr.is_Pow:
        base, exponent = expr.args
        must_not_vanish = strict or not (exponent.is_number and exponent > 0)
        return bool(exponent.is_even and not must_not_vanish) or is_evident(
            base, known, must_not_vanish
        )
    return bool(expr.is_Add) and _is_evident_sum(expr, known, strict)


def _is_evident_sum(expr: Expr, known: Known, strict: bool) -> bool:
    if all(is_evident(term, known) for term in expr.args):
        return not strict or any(is_evident(term, known, True) for term in expr.args)
    counts = set(filter(_is_count, expr.free_symbols))
    if counts:
        # A count is 1 + something non-negative.
        shifts = {s: 1 + sympy.Dummy(real=True) for s in counts}
        excesses = [(shift - 1, False) for shift in shifts.values()]
        if is_evident(sympy.expand(expr.xreplace(shifts)), [*known, *excesses], strict):
            return True
    return any(
        is_evident(expr - slack, known, strict and not strictly)
        for slack, strictly in known
        if slack.is_Add and len(sympy.Add.make_args(expr - slack)) < len(expr.args)
    )


def _is_count(expr: Expr) -> bool:
    return expr in NOTATION and NOTATION[expr].domain == "count"


def is_defined(expr: Expr, known: Known) -> bool:
    """Whether every divisor is evidently positive, and every radicand non-negative."""
    return all(
        is_evident(power.base, known, strict=not (power.exp.is_number and power.exp > 0))
        for power in sympy.sympify(expr).atoms(sympy.Pow)
        if not ((power.exp.is_Integer and power.exp > 0) or _is_count(power.exp))
    )
