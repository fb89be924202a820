"""Reference solvers, with their problems and penalties."""

from .errors import BadInput, BlowUp
from .estimator import Draw, Estimator
from .linear import LinearProblem
from .methods.dynamic import GeometricBatches, NormTest
from .methods.plain import GD, SGD
from .methods.saga import SAGA
from .methods.svrg import SVRG
from .minimize import Result, minimize
from .penalties import (
    L1,
    Ball,
    Box,
    ElasticNet,
    GroupL2,
    L1Box,
    NonNegative,
    NonNegativeBall,
    NoPenalty,
    Penalty,
    Simplex,
)
from .problem import FiniteSum, Problem
from .quadratics import Quadratic

__all__ = [
    "GD",
    "L1",
    "SAGA",
    "SGD",
    "SVRG",
    "BadInput",
    "Ball",
    "BlowUp",
    "Box",
    "Draw",
    "ElasticNet",
    "Estimator",
    "FiniteSum",
    "GeometricBatches",
    "GroupL2",
    "L1Box",
    "LinearProblem",
    "NoPenalty",
    "NonNegative",
    "NonNegativeBall",
    "NormTest",
    "Penalty",
    "Problem",
    "Quadratic",
    "Result",
    "Simplex",
    "minimize",
]
