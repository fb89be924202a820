"""The estimate at every node of a sample tree, against anchors that are worked out here.

The anchors come from the iterates and the draws alone, never from the solver's memory: a solver
that keeps the wrong snapshot or table cannot vouch for itself.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sympy import Eq

from ...solvers.arrays import Array, mean_row, squared_norm
from ..case import Case
from ..symbols import m, phi, quantity, variance
from ..tree import Level, at_every_node, sample_tree
from .common import estimator_of, parameters, start_of, step_of
from .prox import gradient

mean_estimate = quantity(
    "mean_estimate", "E[v]", r"\mathbb{E}[v]", "the mean over one step's draws, given the past"
)
mean_square = quantity(
    "mean_square",
    "mean‖δ_j‖²",
    r"\operatorname{mean}\left\|\delta_j\right\|^2",
    "δ_j = ∇f_j(y) − ∇f_j(the anchor of j)",
)
square_mean = quantity(
    "square_mean", "‖mean δ_j‖²", r"\left\|\operatorname{mean} \delta_j\right\|^2"
)
drift = quantity("drift", "‖y − s‖²", r"\left\|y - s\right\|^2", "s is the snapshot")
table_drift = quantity(
    "table_drift",
    "Σ‖y − α_j‖²",
    r"\sum_j \left\|y - \alpha_j\right\|^2",
    "α_j is the iterate at which j last entered the table",
)

UNBIASED = Eq(mean_estimate, gradient)
VARIANCE_IDENTITY = Eq(variance, phi / m * mean_square - phi / m * square_mean)


def levels_of(case: Case) -> Iterator[Level]:
    return sample_tree(
        case.problem, estimator_of(case), start_of(case), step_of(case), case.n_steps
    )


def anchored(case: Case) -> Iterator[tuple[Level, Array]]:
    """Each level with its n anchors, as rows."""
    everyone = np.arange(case.problem.n)
    anchors = start_of(case)[..., None, :] + 0 * everyone[:, None]
    for level in levels_of(case):
        yield level, anchors
        draw, x, _, x_next = level.step
        if case.method == "saga":
            drawn = draw.second if case.index_sets == 2 else draw.batch
            refreshed = np.any(drawn[..., None] == everyone, axis=-2)
            anchors = np.where(refreshed[..., None], x[..., None, :], anchors)
        elif (draw.t + 1) % case.epoch_length == 0:
            anchors = x_next[..., None, :] + 0 * anchors


def over_nodes(at_level: Callable[[Case, Level, Array], Any]) -> Callable[[Case], dict[Any, Any]]:
    """A measure, from a function that yields the values at one level."""

    def measure(case: Case) -> dict[Any, Any]:
        levels = (values for each in anchored(case) for values in at_level(case, *each))
        return {**parameters(case), **at_every_node(levels, case.y0), "y0": start_of(case)}

    return measure


@over_nodes
def estimator_mean(case: Case, level: Level, anchors: Array) -> Iterator[dict[Any, Any]]:
    mean, full = level.vector_given_past(level.step.v), case.problem.grad(level.step.x)
    for i in range(case.problem.dim):
        yield {mean_estimate: mean[..., i], gradient: full[..., i]}


@over_nodes
def estimator_error(case: Case, level: Level, anchors: Array) -> Iterator[dict[Any, Any]]:
    x, count = level.step.x, case.problem.n
    distances = np.sum(squared_norm(x[..., None, :] - anchors), axis=-1)
    error = level.given_past(squared_norm(case.problem.grad(x) - level.step.v))
    yield {variance: error, drift: distances / count, table_drift: distances}


@over_nodes
def gradient_changes(case: Case, level: Level, anchors: Array) -> Iterator[dict[Any, Any]]:
    problem, x = case.problem, level.step.x
    each = [problem.grad(x, j) - problem.grad(anchors[..., j, :], j) for j in range(problem.n)]
    changes = np.stack(each, axis=-2)
    yield {
        variance: level.given_past(squared_norm(problem.grad(x) - level.step.v)),
        mean_square: np.sum(squared_norm(changes), axis=-1) / problem.n,
        square_mean: squared_norm(mean_row(changes)),
    }
