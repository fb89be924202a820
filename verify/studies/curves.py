"""What the studies share: curves as plain data, and bounds taken from the claims."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from ...solvers.arrays import Array
from ..case import Case
from ..claim import Claim
from ..evaluate import Floats
from ..symbols import Expr, T

Study = dict[str, Any]
SQUARED_MAPPING, STEPS = "E‖G‖²", "steps T"


def curve(label: str, x: Any, y: Any) -> dict[str, Any]:
    return {"label": label, "x": np.array(x, float).tolist(), "y": np.array(y, float).tolist()}


def right_side(claim: Claim, values: Mapping[Any, Any]) -> Any:
    value = Floats(values, claim.where)
    if not all(np.all(value(condition)) for condition in claim.hypotheses):
        raise ValueError(f"this run is outside the conditions of {claim.name}")
    return value(claim.then.rhs)


def bound(label: str, claim: Claim, values: Mapping[Any, Any], x: Expr = T) -> dict[str, Any]:
    return curve(label, values[x], right_side(claim, values)) | {"claim": claim.name}


def axes(x: str, y: str, log_x: bool = True) -> Study:
    return {"x": {"label": x, "log": log_x}, "y": {"label": y, "log": True}}


def changed(case: Case, **settings: Any) -> Case:
    return replace(case, settings={**case.settings, **settings})


def multiples(of: int, up_to: int) -> Array:
    counts: Array = np.unique(np.geomspace(1, up_to // of, 24).round().astype(int))
    return of * counts


def rho_of(case: Case) -> Fraction:
    return Fraction(case.rho).limit_denominator(100)
