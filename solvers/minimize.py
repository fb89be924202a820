"""The front door: run a method on a problem."""

from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple, cast

import numpy as np

from .arrays import Array, Scalar, column, real_array
from .compiled.support import has_kernel
from .counting import Counted
from .errors import BadInput, BlowUp, one_of, positive, whole
from .estimator import Estimator, random_draws
from .linear import LinearProblem
from .loop import iterate
from .methods.dynamic import GeometricBatches, NormTest
from .methods.plain import GD, SGD
from .methods.saga import SAGA
from .methods.svrg import SVRG
from .problem import Problem
from .sampling import Sampling

OPTIONS = {
    "gd": (),
    "sgd": ("batch_size", "sampling"),
    "svrg": ("batch_size", "sampling", "epoch_length"),
    "saga": ("batch_size", "sampling", "index_sets"),
    "dynamic": ("batch_size", "sampling", "growth", "theta"),
}
BLOWN_UP_ITERATE = 1e100
BLOWN_UP_RISE = 1e6
MOST_DRAWN = 10**9  # indices in one step, over all paths


@dataclass(frozen=True)
class Result:
    x: Array
    value: Scalar  # F(x), or None for a problem without a value function
    gradient_calls: int
    prox_calls: int


class _Plan(NamedTuple):
    estimator: Estimator
    step_size: Scalar
    decay: Scalar
    n_steps: int


def estimator_for(method: str, n: int, **options: Any) -> Estimator:
    """The estimator of a named method. An option that is None takes its default."""
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - set(OPTIONS[one_of("method", method, OPTIONS)]):
        raise BadInput(f"{method} has no use for {name}")
    if method == "svrg":
        one_pass = max(1, n // whole("batch_size", given.get("batch_size", 1)))
        return SVRG(**{"epoch_length": one_pass, **given})
    if method == "dynamic":
        if ("growth" in given) == ("theta" in given):
            raise BadInput("dynamic needs either growth (geometric batches) or theta (norm test)")
        return GeometricBatches(**given) if "growth" in given else NormTest(**given)
    kind: type[Estimator] = {"gd": GD, "sgd": SGD, "saga": SAGA}[method]
    return kind(**given)


def minimize(
    problem: Problem,
    method: str | Estimator,
    *,
    step_size: Scalar,
    n_steps: int,
    x0: Any = None,
    batch_size: int | None = None,
    epoch_length: int | None = None,
    sampling: Sampling | None = None,
    index_sets: int | None = None,
    growth: float | None = None,
    theta: float | None = None,
    decay: Scalar = 0,
    stages: int = 1,
    output: Literal["last", "uniform"] | None = None,
    paths: int | None = None,
    seed: int = 0,
    compiled: bool = True,
) -> Result:
    """Take `n_steps` steps of gd, sgd, svrg, saga, dynamic or your own `Estimator`.

    The step is step_size/(1 + decay·⌊t/n⌋), and x0 defaults to prox(0); for the nnpca loss,
    whose maximum is at 0, to the prox of a unit vector of equal entries. `output` is the last
    iterate, or one drawn uniformly as in the theorems. With `stages` the run restarts from its
    output with fresh memory, and the output is uniform unless you say otherwise. With `paths`
    that many independent runs go at once, along the first axis of the result.

    On a LinearProblem, sgd, svrg and saga run compiled wherever there is a kernel for the
    penalty; `compiled=False` asks for the general loop, which takes the same draws.

    Raises BlowUp if the iterates diverge.
    """
    if not isinstance(problem, Problem):
        raise BadInput(f"problem must be a Problem such as FiniteSum, not {type(problem).__name__}")
    options = {
        "batch_size": batch_size,
        "epoch_length": epoch_length,
        "sampling": sampling,
        "index_sets": index_sets,
        "growth": growth,
        "theta": theta,
    }
    if not isinstance(method, Estimator):
        method = estimator_for(method, problem.n, **options)
    elif unused := [name for name, value in options.items() if value is not None]:
        raise BadInput(f"{unused[0]} belongs to the Estimator: set it there")
    positive("step_size", step_size)
    positive("decay", decay, or_zero=True)
    n_steps, stages = whole("n_steps", n_steps), whole("stages", stages)
    default_output = "last" if stages == 1 else "uniform"
    uniform = one_of("output", output or default_output, ("last", "uniform")) == "uniform"
    shape = () if paths is None else (whole("paths", paths),)
    if (paths or 1) * method.batch_size > MOST_DRAWN:
        raise BadInput(f"batch_size times paths may be at most {MOST_DRAWN:,}")

    x = start = _starting_point(problem, x0, step_size)
    if x.dtype != object:
        step_size, decay = float(step_size), float(decay)
    x, counted = np.broadcast_to(x, (*shape, problem.dim)), Counted(problem)
    stage = _compiled_stage if compiled and has_kernel(problem, method, x) else _stage
    with np.errstate(over="ignore", invalid="ignore"):
        for rng in np.random.default_rng(whole("seed", seed, least=0)).spawn(stages):
            draws, choice = rng.spawn(2)
            keep = choice.integers(n_steps, size=shape) if uniform else None
            x = stage(counted, _Plan(method, step_size, decay, n_steps), x, keep, draws)
        value = _final_value(problem, start, x, step_size)
    return Result(np.array(x), value, counted.gradient_calls, counted.prox_calls)


def _starting_point(problem: Problem, x0: Any, step_size: Scalar) -> Array:
    if x0 is None:
        pca = isinstance(problem, LinearProblem) and problem.loss == "nnpca"
        return problem.prox(np.full(problem.dim, pca * problem.dim**-0.5), float(step_size))
    x = np.array(real_array("x0", x0), ndmin=1)
    x = x if x.dtype == object else x.astype(float)
    if x.shape != (problem.dim,) or not (x.dtype == object or _is_sane(x)):
        raise BadInput(f"x0 must be {problem.dim} finite numbers")
    return x


def _stage(
    problem: Counted, plan: _Plan, x: Array, keep: Array | None, rng: np.random.Generator
) -> Array:
    """The iterate number `keep` of each path, or the last one."""
    estimator, step_size, decay, n_steps = plan
    draws = islice(random_draws(estimator, problem.n, rng, x.shape[:-1]), n_steps)
    kept = x
    for step in iterate(problem, estimator, x, step_size, draws, decay):
        if keep is not None:
            kept = np.where(column(keep == step.draw.t), step.x, kept)
        x = step.x_next
        if step.draw.t % 64 == 0 or step.draw.t == n_steps - 1:
            _check_overflow(problem, x, step_size)
    return x if keep is None else kept


def _compiled_stage(
    counted: Counted, plan: _Plan, x: Array, keep: Array | None, rng: np.random.Generator
) -> Array:
    from .compiled.run import CompiledRun

    problem, (estimator, step_size, decay, n_steps) = cast(LinearProblem, counted.problem), plan
    run, iterates = CompiledRun(problem, estimator, x, step_size, decay, rng), []
    for stop in (n_steps if keep is None else int(keep), n_steps):
        while run.t < stop:
            run.advance(stop)
            _check_overflow(problem, run.x, step_size)
        iterates.append(run.x.copy())
    counted.gradient_calls += run.gradient_calls
    counted.prox_calls += n_steps
    return iterates[0]


def _check_overflow(problem: Problem, x: Array, step_size: Scalar) -> None:
    if x.dtype != object and not _is_sane(x):
        raise _blow_up(problem, step_size, "the iterates overflowed")


def _is_sane(x: Array) -> bool:
    return x.dtype.kind == "f" and bool(np.all(abs(x) < BLOWN_UP_ITERATE))


def _final_value(problem: Problem, start: Array, x: Array, step_size: Scalar) -> Scalar:
    try:
        before, after = problem.value(start), problem.value(x)
        name = "the objective"
    except NotImplementedError:
        before, after = (np.sum(problem.grad(point) ** 2, axis=-1) for point in (start, x))
        name = "‖∇f‖²"
    if x.dtype != object and not np.all(after <= before + BLOWN_UP_RISE * (1 + abs(before))):
        raise _blow_up(problem, step_size, f"{name} rose from {before:.3g} to {np.max(after):.3g}")
    return after if name == "the objective" else None


def _blow_up(problem: Problem, step_size: Scalar, symptom: str) -> BlowUp:
    scale = f" (1/L is {1 / float(problem.lipschitz):.3g})" if problem.lipschitz else ""
    return BlowUp(
        f"the run blew up with step_size={step_size:g}: {symptom}. "
        f"Try a smaller step{scale}, and check that F is bounded below"
    )
