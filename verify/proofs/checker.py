"""Checks a certificate against a claim, for all values of the parameters."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy

from ..claim import Claim
from ..gauge import sides
from ..symbols import NOTATION, Expr
from ..typeset import typeset
from .algebra import is_defined, is_evident, is_zero
from .certificate import (
    Assumed,
    ByCases,
    Certificate,
    Cited,
    Defined,
    Derived,
    Fact,
    Given,
    Summed,
)

SUMMING = "linearity of expectation, and sums that telescope"


class Rejected(Exception):
    pass


@dataclass
class Proof:
    steps: dict[Expr, str] = field(default_factory=dict)  # relation: name, in order of checking
    givens: dict[str, None] = field(default_factory=dict)
    rejection: str = ""

    def to_dict(self) -> dict[str, Any]:
        steps = [{"name": name, **typeset(r)._asdict()} for r, name in self.steps.items()]
        return {"steps": steps, "givens": list(self.givens)}


def check(
    certificate: Certificate, claim: Claim, proof_of: Callable[[Claim], Proof | None]
) -> Proof:
    """`proof_of` checks the claims that are cited."""
    checker = _Checker(claim, proof_of)
    conditions = frozenset(each.xreplace(certificate.meanings) for each in claim.hypotheses)
    try:
        for fact in (*certificate.conclusions, *certificate.corollaries):
            checker.check(fact, conditions)
        for goal in claim.conclusions:
            forms = [form.xreplace(certificate.meanings) for form in (goal, claim.expanded(goal))]
            shown = any(_same(f, fact.relation) for f in forms for fact in certificate.conclusions)
            _require(shown, f"it does not end in {typeset(goal).text}")
    except Rejected as rejection:
        return Proof(rejection=str(rejection))
    return checker.proof


def slack(relation: Expr) -> Expr:
    small, large = sides(relation)
    return large - small


def _kind(relation: Expr) -> str:
    return str(relation.rel_op.replace("<", ">"))


def _same(a: Expr, b: Expr) -> bool:
    if not (a.is_Relational and b.is_Relational and _kind(a) == _kind(b) != "!="):
        return bool(a == b)
    return is_zero(slack(a) - slack(b))


def _signs(relations: Iterable[Expr]) -> list[tuple[Expr, bool]]:
    ordered = sorted((r for r in relations if r.is_Relational), key=sympy.default_sort_key)
    return [(slack(r), _kind(r) == ">") for r in ordered if _kind(r) in (">", ">=")]


def _require(condition: Any, problem: str) -> None:
    if not condition:
        raise Rejected(problem)


class _Checker:
    def __init__(self, claim: Claim, proof_of: Callable[[Claim], Proof | None]) -> None:
        self.claim, self.proof_of, self.proof = claim, proof_of, Proof()
        self.definitions = dict(claim.where)
        self.checked: set[tuple[Fact, frozenset[Expr]]] = set()

    def check(self, fact: Fact, conditions: frozenset[Expr]) -> None:
        if (fact, conditions) in self.checked:
            return
        for need in fact.needs:
            self.check(need, conditions)
        if isinstance(fact, Given):
            self.proof.givens[fact.name] = None
        elif isinstance(fact, Assumed):
            _require(fact.relation in conditions, f"the claim does not assume {fact.relation}")
        elif isinstance(fact, Defined):
            self._define(*fact.relation.args)
        elif isinstance(fact, Derived):
            self._derived(fact, conditions)
        elif isinstance(fact, Cited):
            self._cited(fact, conditions)
        elif isinstance(fact, Summed):
            self._summed(fact, conditions)
        else:
            _require(isinstance(fact, ByCases), f"{fact.name}: no rule justifies it")
            assert isinstance(fact, ByCases)
            self._by_cases(fact, conditions)
        self.checked.add((fact, conditions))

    def _define(self, symbol: Expr, formula: Expr) -> None:
        fresh = symbol.is_Symbol and symbol not in self.claim.inputs and not formula.has(symbol)
        consistent = self.definitions.setdefault(symbol, formula) == formula
        _require(fresh and consistent, f"{symbol} already means something else")

    def _derived(self, fact: Derived, conditions: frozenset[Expr]) -> None:
        known = _signs([*conditions, *(need.relation for need in fact.needs)])
        kind, goal = _kind(fact.relation), slack(fact.relation)
        if not fact.terms and kind != "==":
            evident = is_evident(goal, known, kind == ">")
            _require(evident, f"{fact.name}: the sign of {goal} is not evident")
            return
        for multiplier, used in fact.terms:
            self.check(used, conditions)
            signed = kind != "==" and is_evident(multiplier, known)
            free = _kind(used.relation) == "=="
            _require(free or signed, f"{fact.name}: the multiplier {multiplier} may be negative")
        parts = [goal, *(-weight * slack(used.relation) for weight, used in fact.terms)]
        pieces = [goal, *(x for w, used in fact.terms for x in (w, slack(used.relation)))]
        _require(all(is_defined(x, known) for x in pieces), f"{fact.name}: a divisor may vanish")
        _require(is_zero(sympy.Add(*parts)), f"{fact.name}: the identity does not hold")
        strict = (_kind(f.relation) == ">" and is_evident(w, known, True) for w, f in fact.terms)
        _require(kind != ">" or any(strict), f"{fact.name}: no term is strictly positive")
        self.proof.steps[fact.relation] = fact.name

    def _cited(self, fact: Cited, conditions: frozenset[Expr]) -> None:
        conclusions = [each.xreplace(fact.instance) for each in fact.claim.conclusions]
        _require(fact.relation in conclusions, f"{fact.name} does not say that")
        at_hand = [*conditions, *(need.relation for need in fact.needs)]
        for hypothesis in (each.xreplace(fact.instance) for each in fact.claim.hypotheses):
            met = hypothesis == sympy.true or any(_same(hypothesis, each) for each in at_hand)
            evident = (is_evident(s, _signs(at_hand), strict) for s, strict in _signs([hypothesis]))
            _require(met or any(evident), f"{fact.name} needs {hypothesis}")
        for symbol, formula in fact.claim.where.items():
            self._define(symbol, formula)
        proof = self.proof_of(fact.claim)
        if proof is None:
            self.proof.givens[f"{fact.name}, which is tested but not certified"] = None
            return
        _require(not proof.rejection, f"{fact.name}: {proof.rejection}")
        self.proof.givens |= proof.givens
        self.proof.steps[fact.relation] = f"{fact.name}, certified in its own right"

    def _summed(self, fact: Summed, conditions: frozenset[Expr]) -> None:
        self.check(fact.each, conditions)
        stand_ins = {key: sympy.Dummy() for key in fact.totals}
        each = slack(fact.each.relation).xreplace(stand_ins)
        slopes = {key: each.diff(dummy) for key, dummy in stand_ins.items()}
        symbols = set().union(*(slope.free_symbols for slope in slopes.values()))
        constant = all(s in NOTATION and not NOTATION[s].measured for s in symbols)
        linear = is_zero(each - sum(slopes[key] * stand_ins[key] for key in slopes))
        _require(constant and linear, f"{fact.name}: the coefficients are not constant")
        total = sum(slopes[key] * fact.totals[key] for key in slopes)
        same_kind = _kind(fact.relation) == _kind(fact.each.relation)
        _require(same_kind and is_zero(total - slack(fact.relation)), f"{fact.name}: wrong total")
        self.proof.givens[SUMMING] = None
        self.proof.steps[fact.relation] = fact.name

    def _by_cases(self, fact: ByCases, conditions: frozenset[Expr]) -> None:
        self.check(fact.definition, conditions)
        symbol, piecewise = fact.definition.relation.args
        complete = (
            len(piecewise.args) == len(fact.branches) and piecewise.args[-1].cond == sympy.true
        )
        _require(complete, f"{fact.name}: a case is missing")
        for (formula, condition), branch in zip(piecewise.args, fact.branches, strict=True):
            own = condition.args if isinstance(condition, sympy.And) else (condition,)
            self.check(branch, conditions.union(own))
            wanted = slack(fact.relation).xreplace({symbol: formula})
            same = _kind(branch.relation) == _kind(fact.relation)
            _require(same and is_zero(wanted - slack(branch.relation)), f"{fact.name}: wrong case")
            conditions |= {sympy.Not(condition)}
