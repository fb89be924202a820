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

    The first four are all numbers, or all arrays with one number per coordinate.
    """

    l1: Scalar = 0.0
    l2: Scalar = 0.0
    lower: Scalar = -math.inf
    upper: Scalar = math.inf
    radius: float = math.inf


def terms_of(penalty: Penalty, dim: int) -> Terms | None:
    # Types are matched exactly, here and below, because a subclass may change any formula.
    if type(penalty) not in (
        *(NoPenalty, L1, ElasticNet, Box, L1Box, NonNegative),
        *(Ball, NonNegativeBall),
    ):
        return None
    given = {"l1" if name == "weight" else name: value for name, value in vars(penalty).items()}
    if isinstance(penalty, NonNegative | NonNegativeBall):
        given["lower"] = 0
    *separable, radius = (np.asarray(value, dtype=float) for value in Terms(**given))
    if radius.size > 1:
        return None
    if any(value.size > 1 for value in separable):
        return Terms._make([*(np.full(dim, value) for value in separable), radius.item()])
    return Terms._make(value.item() for value in (*separable, radius))


def has_kernel(problem: Problem, estimator: Estimator, x: Array) -> bool:
    return (
        type(problem) is LinearProblem
        and type(estimator) in (SGD, SVRG, SAGA)
        and x.ndim == 1
        and x.dtype == float
        and terms_of(problem.penalty, problem.dim) is not None
    )
