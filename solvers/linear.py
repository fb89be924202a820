"""Linear models."""

from .problem import Problem


class LinearProblem(Problem):
    pass
