"""ProxSAGA: Algorithm 2 of Singha and Zubair, due to Reddi, Sra, Póczos and Smola.

The paper refreshes the table at a second index set J (`index_sets=2`); most code uses J = I.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Array, mean_row, rows
from ..estimator import Draw, Estimator
from ..problem import Problem
from ..table import Table


class Gradients(NamedTuple):
    table: Table
    mean: Array


@dataclass(frozen=True, kw_only=True)
class SAGA(Estimator):
    def start(self, problem: Problem, x: Array) -> Gradients:
        gradients = tabled(problem, x, np.arange(problem.n))
        return Gradients(Table(gradients), mean_row(gradients))

    def estimate(self, problem: Problem, memory: Gradients, x: Array, draw: Draw) -> Array:
        change = tabled(problem, x, draw.batch) - memory.table.rows(draw.batch)
        v: Array = mean_row(change) + memory.mean
        return v + problem.ridge * x if problem.ridge else v

    def update(
        self, problem: Problem, memory: Gradients, x: Array, x_next: Array, draw: Draw
    ) -> Gradients:
        fresh = tabled(problem, x, draw.second)
        change = once_each(fresh - memory.table.rows(draw.second), draw.second)
        mean = memory.mean + np.sum(change, axis=-2) / problem.n
        return Gradients(memory.table.replaced(draw.second, fresh), mean)


def tabled(problem: Problem, x: Array, idx: Array) -> Array:
    """The gradients less the ridge's, which is known exactly and so needs no table.

    That only lowers the variance bound of Lemma 3, and lets a linear model keep one number a row.
    """
    gradients = problem.grads(x, idx)
    return gradients - problem.ridge * x[..., None, :] if problem.ridge else gradients


def once_each(values: Array, idx: Array) -> Array:
    """The rows in order of index, with zero for each repeat of an index."""
    if idx.shape[-1] == 1:
        return values
    first = np.diff(np.sort(idx), prepend=-1) != 0
    kept: Array = rows(values, np.argsort(idx)) * first[..., None].astype(int)
    return kept
