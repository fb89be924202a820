"""Formulas as Unicode text and as LaTeX, in the order in which a paper would write them."""

import re
from typing import NamedTuple

import sympy

from .symbols import NOTATION, OPPOSITES, Expr, Inner

SIGNS = {
    "<=": ("≤", r"\le"),
    ">=": ("≥", r"\ge"),
    "<": ("<", "<"),
    ">": (">", ">"),
    "==": ("=", "="),
    "!=": ("≠", r"\ne"),
}
ENCLOSURES = {
    sympy.Abs: ("|{}|", r"\left|{}\right|"),
    sympy.floor: ("⌊{}⌋", r"\left\lfloor {}\right\rfloor"),
    sympy.ceiling: ("⌈{}⌉", r"\left\lceil {}\right\rceil"),
}
SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class Formula(NamedTuple):
    text: str
    latex: str

    def within(self, text: str, latex: str) -> "Formula":
        return Formula(text.replace("{}", self.text), latex.replace("{}", self.latex))


def typeset(expr: Expr) -> Formula:
    expr = sympy.sympify(expr, strict=True)
    if expr in NOTATION:
        return Formula(NOTATION[expr].text, NOTATION[expr].latex)
    if expr.is_Relational:
        return _relation(expr)
    if expr.is_Add:
        return _sum(expr)
    if expr.is_Mul or (expr.is_Rational and not expr.is_Integer) or _is_reciprocal(expr):
        return _product(expr)
    if expr.is_Pow:
        return _power(*expr.args)
    if expr.func in ENCLOSURES:
        return typeset(expr.args[0]).within(*ENCLOSURES[expr.func])
    if expr.func == Inner:
        return _inner_product(*map(typeset, expr.args))
    if isinstance(expr, sympy.Piecewise):
        return _branches(expr)
    if isinstance(expr, sympy.And | sympy.Or):
        word = expr.func.__name__.lower()
        return _joined(f" {word} ", rf"\text{{ {word} }}", *map(typeset, _in_order(expr.args)))
    if isinstance(expr, sympy.Not):
        if (words := OPPOSITES.get(expr.args[0])) is not None:
            return Formula(words, rf"\text{{{words}}}")
        return typeset(expr.args[0]).within("not {}", r"\text{not }{}")
    if expr.args:
        name = expr.func.__name__.lower()
        arguments = _bracketed(_joined(", ", ", ", *map(typeset, expr.args)))
        return arguments.within(name + "{}", rf"\operatorname{{{name}}}" + "{}")
    if expr.is_Symbol and re.fullmatch("[A-Za-z]{2,}", latex := sympy.latex(expr)):
        return Formula(expr.name, rf"\mathit{{{latex}}}")
    return Formula("π" if expr is sympy.pi else str(expr).replace("-", "−"), sympy.latex(expr))


def definition(symbol: Expr, expr: Expr) -> Formula:
    return _joined(" = ", " = ", typeset(symbol), typeset(expr))


def _joined(text: str, latex: str, *parts: Formula) -> Formula:
    return Formula(text.join(part.text for part in parts), latex.join(part.latex for part in parts))


def _bracketed(formula: Formula) -> Formula:
    return formula.within("({})", r"\left({}\right)")


def _relation(relation: Expr) -> Formula:
    if isinstance(relation.lhs, sympy.Mod) and relation.rel_op == "==" and relation.rhs == 0:
        return _joined(" divides ", r"\text{ divides }", *map(typeset, relation.lhs.args[::-1]))
    text, latex = SIGNS[relation.rel_op]
    return _joined(f" {text} ", f" {latex} ", typeset(relation.lhs), typeset(relation.rhs))


def _inner_product(u: Formula, v: Formula) -> Formula:
    if u == v:
        return u.within("‖{}‖²", r"\left\|{}\right\|^2")
    return _joined(", ", ", ", u, v).within("⟨{}⟩", r"\left\langle {}\right\rangle")


def _branches(piecewise: Expr) -> Formula:
    texts, rows = [], []
    for value, condition in piecewise.args:
        when = Formula("otherwise", r"\text{otherwise}")
        if condition != sympy.true:
            when = typeset(condition).within("if {}", r"\text{if }{}")
        texts.append(f"{typeset(value).text} {when.text}")
        rows.append(f"{typeset(value).latex} & {when.latex}")
    return Formula("; ".join(texts), r"\begin{cases}" + r" \\ ".join(rows) + r"\end{cases}")


def _measured_rank(expr: Expr) -> int:
    known = (NOTATION[symbol] for symbol in expr.free_symbols if symbol in NOTATION)
    rank = max((notation.rank for notation in known if notation.measured), default=-1)
    return rank + len(NOTATION) if expr.has(Inner) else rank


def _in_order(factors: Expr) -> list[Expr]:
    def key(factor: Expr) -> tuple[int, int, bool, str]:
        ranks = (NOTATION[s].rank if s in NOTATION else len(NOTATION) for s in factor.free_symbols)
        return _measured_rank(factor), min(ranks, default=-1), factor.is_Add, str(factor)

    return sorted(factors, key=key)


def _is_negative(term: Expr) -> bool:
    return bool(term.as_coeff_Mul()[0] < 0)


def _sum(expr: Expr) -> Formula:
    rising = expr.as_coeff_Add()[0] > 0  # as in 1 − p + p²

    def key(term: Expr) -> tuple[int, int, int, int, str]:
        symbols, denominator = len(term.free_symbols), len(sympy.denom(term).free_symbols)
        size = sympy.count_ops(term.as_coeff_Mul()[1]) + symbols
        first, second = (size, 0) if rising else (_is_negative(term), -symbols)
        return _measured_rank(term), first, second, denominator, str(term)

    terms = sorted(expr.args, key=key)
    if len(terms) == 2 and _is_negative(terms[0]):
        terms.reverse()
    total = typeset(terms[0])
    for term in terms[1:]:
        if _is_negative(term):
            total = _joined(" − ", " - ", total, _factor(-term))
        else:
            total = _joined(" + ", " + ", total, typeset(term))
    return total


def _factor(expr: Expr) -> Formula:
    """In brackets if it is a sum, which a symbol such as F(y) − F* is too."""
    formula = typeset(expr)
    outside = formula.text
    while (fewer := re.sub(r"[(\[⟨⌊⌈][^(\[⟨⌊⌈]*?[)\]⟩⌋⌉]|‖.*?‖|\|.*?\|", "", outside)) != outside:
        outside = fewer
    return _bracketed(formula) if re.search(" [+−] ", outside) else formula


def _is_reciprocal(expr: Expr) -> bool:
    return bool(expr.is_Pow and expr.exp.is_Number and expr.exp < 0)


def _side_by_side(factors: list[Expr]) -> Formula:
    parts = list(map(_factor, _in_order(factors))) or [Formula("1", "1")]
    words = any(re.match("[A-Za-z_]{2}", part.text) for part in parts)
    return _joined("·" if words else "", r" \, " if words else " ", *parts)


def _product(expr: Expr) -> Formula:
    number, factors = expr.as_coeff_mul()
    if number < 0:
        return _factor(-expr).within("−{}", "-{}")
    above, below = ([sympy.Integer(k)] if k != 1 else [] for k in (number.p, number.q))
    after: list[Expr] = []
    for factor in factors:
        if _is_reciprocal(factor):
            below.append(1 / factor)
        else:
            (after if _measured_rank(factor) >= 0 else above).append(factor)
    if after and not above:
        above, after = after, []
    coefficient = top = _side_by_side(above)
    if below:
        bottom = _side_by_side(below)
        text = f"{top.text}/" + (bottom.text if len(below) == 1 else f"({bottom.text})")
        top, bottom = (typeset(s[0]) if len(s) == 1 else _side_by_side(s) for s in (above, below))
        fraction = rf"\frac{{{top.latex}}}{{{bottom.latex}}}"
        coefficient = Formula(f"({text})" if after else text, fraction)
    return _joined("·", r" \, ", coefficient, _side_by_side(after)) if after else coefficient


def _power(base: Expr, exponent: Expr) -> Formula:
    inner, raised = typeset(base), typeset(exponent).text
    if exponent == sympy.S.Half:
        return Formula(
            f"√({inner.text})",
            rf"\sqrt{{{inner.latex}}}",
        )
    if isinstance(base, sympy.sin | sympy.cos) and exponent == 2:
        name = base.func.__name__
        return _bracketed(typeset(base.args[0])).within(name + "²{}", rf"\{name}^2" + "{}")
    if not (base.is_Atom or base.is_Function) or inner.text.endswith("²") or _factor(base) != inner:
        inner = _bracketed(inner)
    latex = f"{inner.latex}^{{{raised if exponent.is_Rational else typeset(exponent).latex}}}"
    if exponent.is_Integer:
        return Formula(inner.text + raised.translate(SUPERSCRIPTS), latex)
    return Formula(f"{inner.text}^{raised if len(raised) == 1 else f'({raised})'}", latex)
