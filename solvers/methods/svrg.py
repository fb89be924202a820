"""ProxSVRG: Algorithm 1 of Singha and Zubair, due to Reddi, Sra, Póczos and Smola."""

from dataclasses import dataclass
from functools import cached_property

from ..arrays import Array
from ..errors import whole
from ..estimator import Draw, Estimator
from ..problem import Problem


@dataclass(frozen=True)
class Snapshot:
    problem: Problem
    point: Array

    @cached_property
    def gradient(self) -> Array:
        # On first use, so that a run does not pay for the snapshot after its last epoch.
        return self.problem.grad(self.point)


@dataclass(frozen=True, kw_only=True)
class SVRG(Estimator):
    epoch_length: int

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "epoch_length", whole("epoch_length", self.epoch_length))

    def start(self, problem: Problem, x: Array) -> Snapshot:
        return Snapshot(problem, x)

    def estimate(self, problem: Problem, memory: Snapshot, x: Array, draw: Draw) -> Array:
        change = problem.grad(x, draw.batch) - problem.grad(memory.point, draw.batch)
        v: Array = change + memory.gradient
        return v

    def update(
        self, problem: Problem, memory: Snapshot, x: Array, x_next: Array, draw: Draw
    ) -> Snapshot:
        epoch_ends = (draw.t + 1) % self.epoch_length == 0
        return self.start(problem, x_next) if epoch_ends else memory
