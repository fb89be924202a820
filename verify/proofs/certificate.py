"""What a certificate is made of. It is plain data: the checker decides whether it proves anything.

Each fact is a relation, read as slack ≥ 0, > 0 or = 0. `needs` lists the facts that it leans on
other than through its terms: side conditions, and what makes a multiplier's sign evident.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field

import sympy

from ..claim import Claim
from ..symbols import Expr
from .algebra import square


@dataclass(frozen=True, eq=False)
class Fact:
    name: str
    relation: Expr
    _: KW_ONLY
    needs: Sequence["Fact"] = ()


@dataclass(frozen=True, eq=False)
class Given(Fact):
    """Taken as given, and listed under `name` in the finding."""


@dataclass(frozen=True, eq=False)
class Assumed(Fact):
    """One of the claim's conditions, or that of the branch in hand."""


@dataclass(frozen=True, eq=False)
class Defined(Fact):
    """Eq(symbol, formula), for a symbol that is defined in no other way."""


@dataclass(frozen=True, eq=False)
class Derived(Fact):
    """Its slack is identically Σ multiplier × slack, each multiplier being evidently ≥ 0."""

    terms: Sequence[tuple[Expr, Fact]] = ()


@dataclass(frozen=True, eq=False)
class Cited(Fact):
    """A conclusion of another claim, with `instance` put in for its symbols."""

    claim: Claim
    instance: Mapping[Expr, Expr]


@dataclass(frozen=True, eq=False)
class Summed(Fact):
    """A fact that is linear in the keys of `totals`, summed over steps or averaged."""

    each: Fact
    totals: Mapping[Expr, Expr]


@dataclass(frozen=True, eq=False)
class ByCases(Fact):
    """Shown for each branch of a symbol's piecewise definition."""

    definition: Defined
    branches: Sequence[Fact]


@dataclass(frozen=True, eq=False)
class Certificate:
    conclusions: Sequence[Fact]
    meanings: Mapping[Expr, Expr] = field(default_factory=dict)  # of the claim's quantities
    corollaries: Sequence[Fact] = ()


ONE = Derived("1 > 0", sympy.Gt(1, 0, evaluate=False))


def a_square(u: Expr) -> Fact:
    return Derived("a square", square(u) >= 0)


def assumed(condition: Expr) -> Fact:
    return Assumed("a condition", condition)


def defined(symbol: Expr, formula: Expr) -> Defined:
    return Defined("a definition", sympy.Eq(symbol, formula, evaluate=False))


def cited(
    claim: Claim, instance: Mapping[Expr, Expr], *, which: int = 0, needs: Sequence[Fact] = ()
) -> Fact:
    instance = {symbol: sympy.sympify(value) for symbol, value in instance.items()}
    relation = claim.conclusions[which].xreplace(instance)
    return Cited(claim.name, relation, claim, instance, needs=needs)


def summed(name: str, each: Fact, totals: Mapping[Expr, Expr]) -> Fact:
    totals = {key: sympy.sympify(total) for key, total in totals.items()}
    return Summed(name, each.relation.xreplace(totals), each, totals)
