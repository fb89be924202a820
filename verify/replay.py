"""Recomputing stored witnesses. Nothing is taken on trust from the file but the instance."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ..solvers.errors import BadInput
from .case import Case
from .claim import Claim
from .claims import CATALOGUE
from .finding import Witness
from .judge import judge
from .results import Results, envelope, load
from .run import Selection, select
from .user_code import describe_error

NUMBER = re.compile(r"[-+]?\d{1,2000}(/\d{1,2000}|(\.\d{0,2000})?([eE][-+]?\d{1,3})?)")
FLOAT_AGREEMENT, INTERVAL_AGREEMENT = Fraction(1, 10**9), Fraction(1, 10**20)


@dataclass(frozen=True)
class Replayed:
    claim: str
    reproduced: bool
    reason: str


@dataclass(frozen=True)
class Replay:
    witnesses: list[Replayed]

    @property
    def reproduced(self) -> bool:
        return all(each.reproduced for each in self.witnesses)

    def to_dict(self) -> Results:
        witnesses = [vars(each) for each in self.witnesses]
        return envelope("replay", None, {"reproduced": self.reproduced, "witnesses": witnesses})


def replay_witnesses(results: str | Path | Results, *claims: Selection) -> Replay:
    """Recompute each witness. Name the file of any claim of your own: results never load code."""
    saved = results if isinstance(results, dict) else load(results)
    known, replayed = {**CATALOGUE, **select(claims)}, []
    for finding in _findings(saved):
        name = finding["claim"]
        if finding.get("witness") is None and finding.get("verdict") != "refuted":
            continue
        if name not in known:
            raise BadInput(f"{name!r} is not in the catalogue: add the FILE.py that defines it")
        replayed.append(Replayed(name, *_reproduces(known[name], finding.get("witness"))))
    return Replay(replayed)


def _findings(saved: Results) -> list[Mapping[str, Any]]:
    parts = saved.get("results") if saved.get("kind") == "report" else [saved]
    if not isinstance(parts, list):
        raise BadInput("the results are damaged: the report has no list of results")
    verified = [part for part in parts if isinstance(part, dict) and part.get("kind") == "verify"]
    if not verified:
        raise BadInput(f"replay reads the results of verify, and these are of {saved.get('kind')}")
    lists = [part.get("findings") for part in verified]
    findings: list[Any] = [
        x for each in lists for x in (each if isinstance(each, list) else [None])
    ]
    if not all(isinstance(each, dict) and isinstance(each.get("claim"), str) for each in findings):
        raise BadInput("the results are damaged: findings must be a list, each with its claim")
    return findings


def _reproduces(claim: Claim, stored: Any) -> tuple[bool, str]:
    try:
        numbers = {name: _numbers(text) for name, text in stored["numbers"].items()}
        sides = _number(stored["lhs"]), _number(stored["rhs"])
        values = [_number(each["value"]) for each in stored["values"]]
        fresh: Witness | None = judge(claim, Case(dict(stored["settings"]), numbers)).witness
    except Exception as error:
        return False, f"the witness cannot be evaluated: {describe_error(error)}"
    if fresh is None:
        return False, "the stored instance does not violate the claim under its hypotheses"
    recomputed = [fresh.lhs, fresh.rhs, *(each["value"] for each in fresh.values)]
    agree = len(values) == len(fresh.values) and all(
        _agree(old, new, fresh.exact)
        for old, new in zip([*sides, *values], recomputed, strict=True)
    )
    if not agree or stored.get("exact") != fresh.exact:
        return False, f"the stored values differ from the recomputed {fresh.lhs} > {fresh.rhs}"
    return True, f"confirmed again by {fresh.confirmation}"


def _agree(stored: Fraction, fresh: str, exact: bool) -> bool:
    is_decimal = "." in fresh or "e" in fresh
    allowed = FLOAT_AGREEMENT if not exact else INTERVAL_AGREEMENT if is_decimal else 0
    return abs(stored - Fraction(fresh)) <= allowed * abs(stored)


def _numbers(text: Any) -> Any:
    if isinstance(text, list):
        return np.array([_numbers(each) for each in text], dtype=object)
    return _number(text)


def _number(text: Any) -> Fraction:
    if not isinstance(text, str) or not NUMBER.fullmatch(text):
        raise ValueError(f"{str(text)[:40]!r} is not a number")
    return Fraction(text)
