"""Checks of a user's own solver and prox operator."""

from .prox import ProxResult, assert_prox, check_prox
from .solver import SolverResult, assert_solver, check_solver

__all__ = [
    "ProxResult",
    "SolverResult",
    "assert_prox",
    "assert_solver",
    "check_prox",
    "check_solver",
]
