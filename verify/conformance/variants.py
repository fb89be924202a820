"""The correct forms of each method, as reference estimators."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ...solvers import GD, SAGA, SGD, SVRG, Draw, Estimator, Problem
from ...solvers.arrays import Array
from ...solvers.loop import iterate
from ...solvers.methods.saga import Gradients
from ...solvers.methods.svrg import Snapshot
from ...solvers.table import Table
from .trials import Config, Trial


@dataclass(frozen=True, kw_only=True)
class ZeroTableSAGA(SAGA):
    def start(self, problem: Problem, x: Array) -> Gradients:
        return Gradients(Table(np.zeros((problem.n, problem.dim))), np.zeros(problem.dim))


@dataclass(frozen=True, kw_only=True)
class OriginTableSAGA(SAGA):
    def start(self, problem: Problem, x: Array) -> Gradients:
        return super().start(problem, np.zeros(problem.dim))


@dataclass(frozen=True)
class Epoch(Snapshot):
    iterates: tuple[Array, ...]


@dataclass(frozen=True, kw_only=True)
class AveragedSVRG(SVRG):
    """The snapshot is the mean of the epoch's iterates [first:last]; `restarts` goes on from it."""

    first: int
    last: int | None
    restarts: bool

    def start(self, problem: Problem, x: Array) -> Epoch:
        return Epoch(problem, x, (x,))

    def update(self, problem: Problem, memory: Any, x: Array, x_next: Array, draw: Draw) -> Epoch:
        iterates = (*memory.iterates, x_next)
        if len(iterates) <= self.epoch_length:
            return Epoch(problem, memory.point, iterates)
        mean = self.average(iterates)
        return Epoch(problem, mean, (mean if self.restarts else x_next,))

    def average(self, iterates: Sequence[Array]) -> Array:
        mean: Array = np.mean(np.broadcast_arrays(*iterates)[self.first : self.last], axis=0)
        return mean


class Variant(NamedTuple):
    name: str
    kind: Callable[..., Estimator]
    theorems: tuple[str, ...] = ()

    def estimator(self, config: Config) -> Estimator:
        estimator = self.kind()
        if isinstance(estimator, SVRG):
            estimator = replace(estimator, epoch_length=config.epoch_length)
        return replace(estimator, batch_size=config.batch_size)


def _averaged(first: int, last: int | None, restarts: bool) -> Variant:
    name = "ProxSVRG with an averaged snapshot" + ", from which each epoch starts" * restarts
    kind = partial(AveragedSVRG, epoch_length=1, first=first, last=last, restarts=restarts)
    return Variant(name, kind)


def _saga(index_sets: int, kind: type[SAGA], table: str, *theorems: str) -> Variant:
    sets = "one index set" if index_sets == 1 else "two index sets"
    name = f"ProxSAGA with {sets} and {table}"
    return Variant(name, partial(kind, index_sets=index_sets), theorems)


VARIANTS = {
    "gd": [Variant("ProxGD", GD, ("gd-rate",))],
    "sgd": [Variant("ProxSGD with a constant step", SGD, ("sgd-rate",))],
    "svrg": [
        Variant(
            "ProxSVRG with the last iterate as snapshot",
            partial(SVRG, epoch_length=1),
            ("svrg-rate", "svrg-rate-sharp"),
        ),
        *(
            _averaged(first, last, restarts)
            for restarts in (False, True)
            for first, last in ((1, None), (0, -1), (0, None))
        ),
    ],
    "saga": [
        _saga(1, SAGA, "a filled first table", "saga-rate-sharp"),
        _saga(1, ZeroTableSAGA, "a zero first table"),
        _saga(2, SAGA, "a filled first table", "saga-rate", "saga-rate-sharp"),
        _saga(2, ZeroTableSAGA, "a zero first table"),
        _saga(1, OriginTableSAGA, "a first table filled at x = 0"),
        _saga(2, OriginTableSAGA, "a first table filled at x = 0"),
    ],
}


def replay(trial: Trial, estimator: Estimator, x: Array, draws: Sequence[Draw]) -> list[Array]:
    """Where the reference ends with these draws: the last iterate, then any averaged snapshot."""
    problem, _, config = trial
    length = config.epoch_length if getattr(estimator, "restarts", False) else len(draws)
    for first in range(0, len(draws), length):
        steps = iterate(problem, estimator, x, config.step_size, draws[first : first + length])
        path = [x, *(step.x_next for step in steps)]
        if isinstance(estimator, AveragedSVRG):
            x = estimator.average(path[-config.epoch_length - 1 :])
    return [path[-1], x] if isinstance(estimator, AveragedSVRG) else [path[-1]]
