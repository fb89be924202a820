"""The paper's experiment, non-negative PCA, and what the theorems say about its steps."""

import os
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any, cast

import numpy as np

from ..solvers.arrays import Array
from ..solvers.data import Dataset, load_data, normalized
from ..solvers.errors import BadInput, whole
from ..solvers.linear import LinearProblem
from ..solvers.losses import LOSSES
from ..solvers.matrices import compacted
from ..solvers.methods.plain import SGD
from ..solvers.penalties import NonNegativeBall
from .experiment_runs import (
    LONGEST_STEP,
    METHODS,
    RESOLUTION,
    WARM_START,
    Measured,
    Runs,
    Trial,
    generator,
    measure,
    tune,
)
from .experiment_setup import Optimum, Step, optimum_of, random_start, walk
from .parallel import spread
from .parameters.check import Check, check_parameters
from .results import Results, envelope

LIPSCHITZ = LOSSES["nnpca"].curvature  # as every row has length 1
FEWEST_PASSES, MOST_PASSES, MOST_SEEDS = 3, 10_000, 1000
NOTES = (
    "f is the mean of −(y·z)² over the rows z, scaled to length 1, on y ≥ 0 and ‖y‖ ≤ 1; L = 2.",
    "Every method starts after n steps of ProxSGD, which are not counted. The batch size is 1, "
    "ProxSVRG's epoch is n steps, and ProxSAGA has one index set. Passes are gradient calls over "
    "n, full gradients included.",
    "Steps are tuned for the best last objective, on a seed of their own. Curves are medians over "
    f"the other seeds, and are cut off at {RESOLUTION:g}.",
    "Not covered means that no theorem here applies, not that the step diverges. E‖G‖² is "
    "estimated from sampled iterates of the runs at the largest covered step.",
)


@dataclass(frozen=True)
class Curve:
    """F − F* against passes: the median over the seeds, and their range."""

    step_size: float
    decay: float
    passes: list[float]
    suboptimality: list[float]
    lowest: list[float]
    highest: list[float]


@dataclass(frozen=True)
class CoveredCurve(Curve):
    """The runs at the largest covered step, with the measured E‖G‖² and the claim's bound on it."""

    claim: str
    n_steps: int
    measured: float
    bound: float


@dataclass(frozen=True)
class TunedCurve(Curve):
    title: str
    covered: bool
    certificates: list[dict[str, Any]]
    longest_tried: bool  # the tuning might have gone further
    largest_covered: CoveredCurve | None  # None for a decaying step, which no theorem covers


@dataclass(frozen=True)
class Comparison:
    name: str
    n_samples: int
    n_features: int
    dropped_rows: int
    optimum: float
    optimum_kind: str  # "eigenvalue" or "best found"
    warm_start_step_size: float
    curves: dict[str, TunedCurve]
    notes: list[str]


@dataclass(frozen=True)
class Experiment:
    datasets: tuple[Comparison, ...]
    passes: int
    seeds: int
    seed: int

    def to_dict(self) -> Results:
        body = {"passes": self.passes, "seeds": self.seeds, "resolution": RESOLUTION}
        datasets = [asdict(each) for each in self.datasets]
        return envelope(
            "experiment", self.seed, body | {"datasets": datasets, "notes": list(NOTES)}
        )


def run_experiment(
    *data: str | os.PathLike[str] | Dataset,
    passes: int = 30,
    seeds: int = 5,
    seed: int = 0,
    label_column: str | int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    on_done: Callable[[str], None] = lambda label: None,
) -> Experiment:
    """Compare the methods on each file or Dataset; with none, on scikit-learn's digits.

    `on_done` is called once a data set is prepared, and then once for each method on it.
    """
    passes, seeds = whole("passes", passes, FEWEST_PASSES), whole("seeds", seeds)
    seed = whole("seed", seed, least=0)
    if passes > MOST_PASSES or seeds > MOST_SEEDS:
        raise BadInput(f"the limits are {MOST_PASSES:,} passes and {MOST_SEEDS:,} seeds")
    # Every file is read first, so that a bad one is named before any time is spent.
    datasets = [normalized(_read(each, label_column)) for each in data or (_digits(),)]
    comparisons = []
    for each in datasets:
        trials, warm_step = _prepare(each, passes, seeds, seed)
        on_done(f"{each.name}: optimum and warm start")
        tasks = [(trial, _largest_covered(trial)) for trial in trials.values()]
        found = {}
        for position, value, error in spread(measure, tasks, jobs, scheduler):
            name = list(trials)[position]
            if error:
                raise BadInput(f"{each.name}: {name} could not be run: {error}") from error
            found[name] = value
            on_done(f"{each.name}: {name}")
        comparisons.append(_compare(each, trials, found, warm_step))
    return Experiment(tuple(comparisons), passes, seeds, seed)


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    return Dataset("digits", load_digits().data)


def _read(data: Any, label_column: str | int | None) -> Dataset:
    if isinstance(data, Dataset):
        return data
    if not isinstance(data, str | os.PathLike):
        raise BadInput(f"data must be a path or Dataset(name, X), not {type(data).__name__}")
    return load_data(os.fspath(data), labels=False, label_column=label_column)


def _prepare(data: Dataset, passes: int, seeds: int, seed: int) -> tuple[dict[str, Trial], Step]:
    from threadpoolctl import threadpool_limits

    problem = LinearProblem(compacted(data.X), loss="nnpca", penalty=NonNegativeBall())

    def warm_start(step: Step, repeat: int) -> Array:
        rng = generator(seed, repeat, WARM_START)
        return next(walk(problem, SGD(), random_start(problem, rng), step, [problem.n], rng))[0]

    with threadpool_limits(1):
        optimum = optimum_of(problem, np.random.default_rng(seed))
        step = tune(lambda step: problem.value(warm_start(step, 0))[None], problem.n, [0], optimum)
        starts = np.array([warm_start(step, repeat) for repeat in range(1 + seeds)])
    shared = (problem, optimum, starts)
    return {name: Trial(*shared, each, passes, seed) for name, each in METHODS.items()}, step


def _check(trial: Trial, **settings: Any) -> Check:
    solver, n, top = trial.method.solver, trial.problem.n, trial.optimum.eigenvalue
    if solver == "svrg":
        settings["epoch_length"] = n
    if solver == "sgd":
        # With C = mean z·zᵀ the variance is 4·yᵀ(C − C²)y, and the eigenvalues of C sum to 1.
        settings["variance"] = max(4 * top * (1 - top), RESOLUTION)
    return check_parameters(solver, n_samples=n, lipschitz=LIPSCHITZ, **settings)


def _largest_covered(trial: Trial) -> float | None:
    return None if any(trial.method.decays) else _check(trial, step_size=1).max_step_size


def _compare(
    data: Dataset, trials: dict[str, Trial], found: dict[str, Measured], warm_step: Step
) -> Comparison:
    optimum: Optimum = trials["gd"].optimum
    runs = [each for both in found.values() for each in (both.tuned, both.covered) if each]
    best = optimum.value if optimum.exact else min(optimum.value, *(r.values.min() for r in runs))
    return Comparison(
        data.name,
        n_samples=int(data.X.shape[0]),
        n_features=int(data.X.shape[1]),
        dropped_rows=data.dropped_rows,
        optimum=float(best),
        optimum_kind="eigenvalue" if optimum.exact else "best found",
        warm_start_step_size=warm_step.size,
        curves={name: _tuned(trial, found[name], best) for name, trial in trials.items()},
        notes=list(data.notes),
    )


def _curve(runs: Runs, best: float) -> dict[str, Any]:
    gaps = np.maximum(runs.values - best, RESOLUTION)
    lines = (runs.passes, np.median(gaps, axis=0), gaps.min(axis=0), gaps.max(axis=0))
    return vars(Curve(runs.step.size, runs.step.decay, *(line.tolist() for line in lines)))


def _tuned(trial: Trial, found: Measured, best: float) -> TunedCurve:
    step = found.tuned.step
    certificates = () if step.decay else _check(trial, step_size=step.size).certificates
    return TunedCurve(
        **_curve(found.tuned, best),
        title=trial.method.title,
        covered=any(each.covered for each in certificates),
        certificates=[each.brief() for each in certificates],
        longest_tried=step.size >= LONGEST_STEP,
        largest_covered=_covered(trial, found, best),
    )


def _covered(trial: Trial, found: Measured, best: float) -> CoveredCurve | None:
    if found.covered is None:
        return None
    # The bound needs a gap that is not too small, so it takes the eigenvalue on any data.
    gap = float(np.mean(found.covered.values[:, 0])) + trial.optimum.eigenvalue
    settings = {"step_size": found.covered.step.size, "n_steps": trial.stops[-1]}
    check = _check(trial, gap=max(gap, 0) + RESOLUTION, **settings)
    return CoveredCurve(
        **_curve(found.covered, best),
        claim=check.best.claim,
        n_steps=trial.stops[-1],
        measured=cast(float, found.stationarity),
        bound=cast(float, check.guarantee.bound),
    )
