"""The losses of linear models, as functions of the margin t = z·x and the label y.

The slopes ∂/∂t act on arrays here and on single numbers in the compiled kernels.
"""

from collections.abc import Callable
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from .arrays import Scalar, minimum

LARGEST_EXPONENT = 700  # e^710 overflows


def falling(u: Scalar) -> Scalar:
    """1/(1 + e^u)."""
    return 1 / (1 + np.exp(minimum(u, LARGEST_EXPONENT)))


def squared_slope(t: Scalar, y: Scalar) -> Scalar:
    return t - y


def logistic_slope(t: Scalar, y: Scalar) -> Scalar:
    return -y * falling(y * t)


def sigmoid_slope(t: Scalar, y: Scalar) -> Scalar:
    tail = falling(abs(t))  # the slope is even in t, and on this side 1 − tail does not cancel
    return -y * tail * (1 - tail)


def nnpca_slope(t: Scalar, y: Scalar) -> Scalar:
    return -2 * t


class Loss(NamedTuple):
    value: Callable[[Scalar, Scalar], Scalar]
    slope: Callable[[Scalar, Scalar], Scalar]
    curvature: Fraction  # an upper bound on |∂²/∂t²|
    labels: Literal["real", "signs", "none"]


ABOVE_1_OVER_6_ROOT_3 = Fraction("0.09622504486493763")
LOSSES = {
    "squared": Loss(lambda t, y: (t - y) ** 2 / 2, squared_slope, Fraction(1), "real"),
    "logistic": Loss(lambda t, y: np.logaddexp(0, -y * t), logistic_slope, Fraction(1, 4), "signs"),
    "sigmoid": Loss(lambda t, y: falling(y * t), sigmoid_slope, ABOVE_1_OVER_6_ROOT_3, "signs"),
    "nnpca": Loss(lambda t, y: -t * t, nnpca_slope, Fraction(2), "none"),
}
