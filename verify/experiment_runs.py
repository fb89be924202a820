"""One method on one data set: tune its step, then run it and the largest covered step."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..solvers.arrays import Array, squared_norm
from ..solvers.estimator import Estimator
from ..solvers.linear import LinearProblem
from ..solvers.minimize import estimator_for
from .experiment_setup import Optimum, Step, walk

DECAYS = (0.3, 3, 30)
LONGEST_STEP = 1000.0
RESOLUTION = 1e-15  # differences of the objective below this are rounding
TIED_BELOW = 1e-13
STRETCHES = 30
WARM_START, RUN, SAMPLING = range(3)


class Method(NamedTuple):
    title: str
    solver: str
    decays: Sequence[float] = (0,)
    setup_passes: int = 0
    passes_per_epoch: int = 1


METHODS = {
    "gd": Method("ProxGD", "gd"),
    "sgd": Method("ProxSGD", "sgd"),
    "sgd-decay": Method("ProxSGD, decaying step", "sgd", DECAYS),
    "svrg": Method("ProxSVRG", "svrg", passes_per_epoch=3),
    "saga": Method("ProxSAGA", "saga", setup_passes=1),
}


def generator(seed: int, repeat: int, purpose: int) -> np.random.Generator:
    return np.random.default_rng([repeat, purpose, seed])


@dataclass(frozen=True, eq=False)
class Trial:
    """Repeat 0 is for tuning, and is not among those reported."""

    problem: LinearProblem
    optimum: Optimum
    starts: Array  # one row for each repeat
    method: Method
    passes: int
    seed: int

    @property
    def estimator(self) -> Estimator:
        return estimator_for(self.method.solver, self.problem.n)

    @property
    def stops(self) -> range:
        """The start and the end of each epoch, in steps."""
        epochs = (self.passes - self.method.setup_passes) // self.method.passes_per_epoch
        length = 1 if self.method.solver == "gd" else self.problem.n
        return range(0, epochs * length + 1, length)

    @property
    def reported(self) -> range:
        return range(1, len(self.starts))

    def walk(self, step: Step, repeat: int, stops: Sequence[int]) -> Iterable[tuple[Array, int]]:
        rng = generator(self.seed, repeat, RUN)
        return walk(self.problem, self.estimator, self.starts[repeat], step, stops, rng)

    def trace(self, step: Step, repeat: int) -> Array:
        """Passes and objective values, as two rows."""
        points = self.walk(step, repeat, self.stops)
        return np.array([(calls / self.problem.n, self.problem.value(x)) for x, calls in points]).T


class Runs(NamedTuple):
    step: Step
    passes: Array
    values: Array  # one row for each seed


class Measured(NamedTuple):
    tuned: Runs
    covered: Runs | None
    stationarity: float | None  # E‖G‖² at the covered step


def measure(task: tuple[Trial, float | None]) -> Measured:
    from threadpoolctl import threadpool_limits

    trial, covered_step = task
    with threadpool_limits(1):  # threads would make the rounding depend on the number of jobs
        step = tune(
            lambda step: trial.trace(step, 0)[1],
            trial.problem.n,
            trial.method.decays,
            trial.optimum,
        )
        if covered_step is None:
            return Measured(_runs(trial, step), None, None)
        covered = Step(covered_step)
        return Measured(_runs(trial, step), _runs(trial, covered), _stationarity(trial, covered))


def tune(
    values: Callable[[Step], Array], n: int, decays: Sequence[float], optimum: Optimum
) -> Step:
    """The step with the best last objective; among those that converge, the one that is soonest.

    Powers of ten from below 0.01/n are tried, and then 2 and 5 times those beside the best.
    """
    powers = range(math.floor(math.log10(0.01 / n)), round(math.log10(LONGEST_STEP)) + 1)
    grid = (Step(float(f"1e{k}"), decay) for k in powers for decay in decays)
    tried = {step: values(step) for step in grid}

    def score(step: Step) -> tuple[float, float]:
        lowest = min(optimum.value, *(each.min() for each in tried.values()))
        gaps = np.maximum(tried[step] - lowest, TIED_BELOW)
        return gaps[-1], float(np.mean(np.log(gaps)))

    best = min(tried, key=score)
    nearby = (best._replace(size=float(f"{best.size * k:.1g}")) for k in (0.2, 0.5, 2, 5))
    tried |= {step: values(step) for step in nearby if step.size < LONGEST_STEP}
    return min(tried, key=score)


def _runs(trial: Trial, step: Step) -> Runs:
    traces = np.array([trial.trace(step, repeat) for repeat in trial.reported])
    return Runs(step, traces[0, 0], traces[:, 1])


def _stationarity(trial: Trial, step: Step) -> float:
    """An unbiased estimate of E‖G‖², from one random iterate in each stretch of each run."""
    total, epoch = trial.stops[-1], trial.stops.step
    # A long run has most of its ‖G‖² near the start, so the stretches are shorter there.
    early = epoch * 2.0 ** np.arange(-2, math.log2(total / epoch))
    edges = np.unique(np.append(np.linspace(0, total, STRETCHES + 1), early).astype(int))
    means = []
    for repeat in trial.reported:
        stops = generator(trial.seed, repeat, SAMPLING).integers(edges[:-1], edges[1:]).tolist()
        mappings = (
            trial.problem.gradient_mapping(x, step.size) for x, _ in trial.walk(step, repeat, stops)
        )
        means.append(np.average([squared_norm(each) for each in mappings], weights=np.diff(edges)))
    return float(np.mean(means))
