"""A claim says something in sympy; its measure gives the symbols their values on a case."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Any

import sympy

from ..solvers.errors import BadInput
from .symbols import NOTATION, Expr
from .typeset import definition, typeset


@dataclass(frozen=True, eq=False)
class Claim:
    """If the conditions in `given` hold, so does `then`, on every case.

    `then` is a relation, or several. `where` defines symbols by formulas, and `measure(case)`
    returns {symbol: value} for the rest. A value may be an array: `then` must hold at each entry.
    `cases` is a Hypothesis strategy or a Space, or several that share the search equally.
    """

    name: str
    _: KW_ONLY
    then: Expr
    cases: Any
    measure: Callable[[Any], Mapping[Any, Any]]
    given: Sequence[Expr] = ()
    where: Mapping[Expr, Expr] = field(default_factory=dict)
    source: str = ""
    title: str = ""
    assumes: Sequence[str] = ()  # in words: what every case satisfies by construction
    notes: Sequence[str] = ()
    hard_cases: Sequence[Any] = ()  # known instances, evaluated afresh beside the drawn ones
    corrected_by: str | None = None  # makes this an erratum, which is expected to be refuted
    vectorized: bool = False  # the measure takes many instances at once, along a leading axis
    file: str | None = None  # set when it is loaded from a user's file

    def __post_init__(self) -> None:
        if not isinstance(self.name, str) or not self.name.strip():
            raise BadInput(f"a claim's name must be some text, not {self.name!r}")
        if not callable(self.measure):
            raise BadInput(f"{self.name}: measure must be a function of a case")
        given = tuple(self._checked("condition", *each) for each in enumerate(several(self.given)))
        then = tuple(self._checked("conclusion", *each) for each in enumerate(several(self.then)))
        if not then or not all(r.is_Relational and r.rel_op != "!=" for r in then):
            raise BadInput(
                f"{self.name}: `then` takes one or more relations with <=, >=, <, > or Eq"
            )
        where = {symbol: _rational(expr) for symbol, expr in self.where.items()}
        try:
            uses = {symbol: expr.free_symbols for symbol, expr in where.items()}
            TopologicalSorter(uses).prepare()
        except CycleError as error:
            symbol = error.args[1][0]
            raise BadInput(f"{self.name}: {symbol} is defined in terms of itself") from error
        words = {"assumes": several(self.assumes), "notes": several(self.notes)}
        then = then[0] if len(then) == 1 else then
        for name, value in {"given": given, "then": then, "where": where, **words}.items():
            object.__setattr__(self, name, value)

    def _checked(self, role: str, position: int, relation: Expr) -> Expr:
        which = f"{self.name}: {role} {position + 1}"
        if isinstance(relation, bool | sympy.logic.boolalg.BooleanAtom):
            raise BadInput(
                f"{which} collapsed to {relation} before any case was seen. Write Eq(a, b) for "
                "a == b, Eq(Mod(T, k), 0) for T % k == 0, and use symbols without assumptions"
            )
        if not isinstance(relation, sympy.logic.boolalg.Boolean):
            raise BadInput(f"{which} must be a sympy relation such as a <= b, not {relation!r}")
        return _rational(relation)

    @property
    def conclusions(self) -> tuple[Expr, ...]:
        return several(self.then)

    @cached_property
    def symbols(self) -> tuple[Expr, ...]:
        """Every symbol of the statement, in reading order."""
        formulas = (*self.given, *self.conclusions, *self.where.values())
        found = set().union(*(formula.free_symbols for formula in formulas))
        return tuple(
            sorted(found, key=lambda s: (NOTATION[s].rank if s in NOTATION else -1, s.name))
        )

    @cached_property
    def inputs(self) -> tuple[Expr, ...]:
        """The symbols that the measure must give."""
        return tuple(symbol for symbol in self.symbols if symbol not in self.where)

    @cached_property
    def hypotheses(self) -> tuple[Expr, ...]:
        """The conditions, after those that the symbols imply, such as L > 0."""
        domains = {s: NOTATION[s].domain for s in self.inputs if s in NOTATION}
        implied = (s > 0 if d == "positive" else s >= 1 for s, d in domains.items() if d != "real")
        return (*implied, *self.given)

    def expanded(self, expr: Expr) -> Expr:
        """`expr` with the definitions in `where` written out."""
        while expr.free_symbols & self.where.keys():
            expr = expr.xreplace(self.where)
        return expr

    def statement(self) -> dict[str, Any]:
        """All that a reader needs, as plain data."""
        explained = (s for s in self.symbols if s in NOTATION and NOTATION[s].meaning)
        return {
            "title": self.title,
            "assumes": list(self.assumes),
            "given": [typeset(relation)._asdict() for relation in self.given],
            "then": [typeset(relation)._asdict() for relation in self.conclusions],
            "where": [definition(*pair)._asdict() for pair in self.where.items()],
            "symbols": [
                {**typeset(s)._asdict(), "meaning": NOTATION[s].meaning} for s in explained
            ],
            "notes": list(self.notes),
            "corrected_by": self.corrected_by,
        }


def several(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, tuple | list) else (value,)


def _rational(expr: Expr) -> Expr:
    """With each decimal meaning what was typed: 0.1 is 1/10, and 1/3 is a third."""
    expr = sympy.sympify(expr, strict=True)
    decimals = expr.atoms(sympy.Float)
    return expr.xreplace({x: sympy.nsimplify(x, rational=True) for x in decimals})
