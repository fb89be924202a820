"""Which runs have a kernel, and their penalties in the one form that the kernels take."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Array, Scalar
from ..estimator import Estimator
from ..linear import LinearProblem
from ..methods.plain import SGD
from ..methods.saga import SAGA
from ..methods.svrg import SVRG
from ..penalties import (
    L1,
    Ball,
    Box,
    ElasticNet,
    L1Box,
    NonNegative,
    NonNegativeBall,
    NoPenalty,
    Penalty,
)
from ..problem import Problem


class Terms(NamedTuple):
    """g = l1·‖x‖₁ + l2·‖x‖²/2 on lower ≤ x ≤ upper, ‖x‖ ≤ radius.

    A term is a number, an array over the coordinates, or None, which compiles to no work at all.
    Each pattern of these is a kernel to compile, so `terms_of` gives only four.
    """

    l1: Scalar = None
    l2: Scalar = None
    lower: Scalar = None
    upper: Scalar = None
    radius: Scalar = None


def terms_of(penalty: Penalty, dim: int) -> Terms | None:
    # Types are matched exactly, here and below, because a subclass may change any formula.
    kind = type(penalty)
    if kind not in (NoPenalty, L1, ElasticNet, Box, L1Box, NonNegative, Ball, NonNegativeBall):
        return None
    given = {name: np.asarray(value, dtype=float) for name, value in vars(penalty).items()}
    l1 = given.get("weight", given.get("l1", 0))
    lower = given.get("lower", 0 if kind in (NonNegative, NonNegativeBall) else -math.inf)
    if (radius := given.get("radius")) is not None:
        return Terms(lower=float(lower), radius=radius.item()) if radius.size == 1 else None
    terms = [
        np.asarray(t, float) for t in (l1, given.get("l2", 0), lower, given.get("upper", math.inf))
    ]
    if any(term.size > 1 for term in terms):
        return Terms(*(np.full(dim, term) for term in terms))
    return Terms(*(term.item() for term in terms[: 1 if kind in (NoPenalty, L1) else None]))


def has_kernel(problem: Problem, estimator: Estimator, x: Array) -> bool:
    return (
        type(problem) is LinearProblem
        and type(estimator) in (SGD, SVRG, SAGA)
        and x.ndim == 1
        and x.dtype == float
        and terms_of(problem.penalty, problem.dim) is not None
    )
