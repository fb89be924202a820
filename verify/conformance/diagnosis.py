"""Says what went wrong at the step where a solver leaves every variant of its method."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...solvers import SGD
from ...solvers.arrays import Array, column
from ...solvers.loop import prox_step
from ...solvers.methods.svrg import Snapshot
from .outcome import Objection
from .reading import Reading, batches
from .sightings import SAME_POINT, Points, sighted
from .suspects import SUMMED, wrong_estimates

SCHEDULE = "the step shrinks as the run goes on, and only a constant step can be replayed"


def diagnose(readings: Sequence[Reading]) -> Objection:
    """`readings` got equally far; the first is the most usual variant."""
    reading, got = readings[0], _next_point(readings[0])
    record, t, n_steps = reading.evidence.record, reading.trail.t, reading.config.n_steps
    if _has_stopped(reading, got):
        reason = f"it stopped after {t} of the {n_steps} steps in config.n_steps"
        return record.objection("failed", "stopped", reason, step=t + 1, x=reading.trail.x)
    causes = ((each, cause) for each in readings for cause in _causes(each, got))
    reading, cause = next(causes, (reading, None))
    if cause is None and sum(len(call.idx) for call in record.calls) < n_steps:
        reason = "most of its steps ask the problem for no gradient, so they cannot be followed"
        return record.objection("inconclusive", "unreadable", reason)
    batch, expected = _expected(reading, got)
    return record.objection(
        "inconclusive" if cause == SCHEDULE else "failed",
        "step",
        f"step {t + 1} differs from the reference: {cause or _circumstances(reading)}",
        step=t + 1,
        batch=batch if batch.size else None,
        x=reading.trail.x,
        got=got,
        expected=expected,
    )


def earlier_snapshot(reading: Reading) -> int | None:
    """The place in its epoch of an earlier iterate that the solver took for its snapshot."""
    trail, problem, config = reading.trail, reading.problem, reading.config
    options, first = batches(problem.n, reading.size), max(trail.t - 1, 0) // config.epoch_length
    for place, each in enumerate(trail.history()[first * config.epoch_length + 1 :], 1):
        for at in (trail, each):
            v = reading.estimates(at, Snapshot(problem, each.x), options)
            if reading.evidence.visited(prox_step(problem, at.x, v, config.step_size)).any():
                return place
    return None


def _next_point(reading: Reading) -> Array | None:
    """The first new point at which the solver wants a gradient, or else what it returned."""
    record, dim = reading.evidence.record, reading.problem.dim
    points = np.reshape([call.point for call in record.calls if call.point is not None], (-1, dim))
    outputs = np.reshape(record.prox_outputs, (-1, dim))
    taken = outputs[sighted(reading.evidence.asked, outputs) | ~np.isfinite(outputs).all(axis=1)]
    past = Points([each.x for each in reading.trail.history()], dim)
    for candidates in (taken, points):
        if len(new := candidates[~sighted(past, candidates)]):
            return np.array(new[0])
    return None if any(call.point is None for call in record.calls) else record.returned


def _has_stopped(reading: Reading, got: Array | None) -> bool:
    record, trail = reading.evidence.record, reading.trail
    if record.returned is not None and got is record.returned:
        ends = [trail.x, *_right_points(reading).reshape(-1, reading.problem.dim)]
        return bool(sighted(Points(ends, reading.problem.dim), record.returned))
    margins = np.array([each.x for each in trail.history()]) @ reading.problem.X.T
    return got is None and all(
        np.all(abs(margins[:, call.idx] - call.margins).min(axis=0) <= SAME_POINT)
        for call in record.calls
    )


def _right_estimates(reading: Reading) -> Array:
    options = batches(reading.problem.n, reading.size)
    return reading.estimates(reading.trail, reading.memories(reading.trail), options)


def _right_points(reading: Reading) -> Array:
    v = _right_estimates(reading)
    return prox_step(reading.problem, reading.trail.x, v, reading.config.step_size)


def _causes(reading: Reading, got: Array | None) -> Iterator[str]:
    """Each mistake that would have taken the solver to a new point that it did visit."""
    problem, x, step = reading.problem, reading.trail.x, reading.config.step_size
    past = Points([each.x for each in reading.trail.history()], problem.dim)

    def went_to(points: Array) -> Array:
        return np.asarray(reading.evidence.visited(points) & ~sighted(past, points))

    if got is not None and not np.all(np.isfinite(got)):
        yield "the iterate is not finite"
    v, early = _right_estimates(reading), "the prox comes before the gradient step"
    began_with_prox = reading.start is not reading.evidence.record.trial.x0
    if began_with_prox and got is not None and sighted(Points([got], len(x)), x - step * v).any():
        yield early
    for cause, points in (
        ("no prox is applied; if the code has none, check it with prox=False", x - step * v),
        (early, problem.prox(x, step) - step * v),
        (early, problem.prox(x, step)),
    ):
        if went_to(points).any():
            yield cause
    for cause, wrong in wrong_estimates(reading):
        if went_to(prox_step(problem, x, wrong, step)).any():
            yield cause
    for on_gradient, on_prox in ((1, 1), (1, 0), (0, 1)):

        def landing(factor: Array, a: int = on_gradient, b: int = on_prox) -> Array:
            return problem.prox(x - step * column(factor**a) * v, step * column(factor**b))

        factors = np.array([0.5, 2, 1 / step, max(reading.size, 1), -1])[:, None, None]
        if got is not None:
            # The first coordinate stays positive, so it is affine in the factor.
            once, half = (landing(np.array(k))[..., 0] for k in (1.0, 0.5))
            factors = 1 + (got[0] - once) / (2 * (once - half))
        if (found := went_to(landing(factors))).any():
            factor = float(np.broadcast_to(factors, found.shape)[found][0])
            yield _wrong_factor(reading, factor, bool(on_gradient), bool(on_prox))


def _wrong_factor(reading: Reading, factor: float, on_gradient: bool, on_prox: bool) -> str:
    step, m = reading.config.step_size, reading.size
    if not on_gradient:
        if np.isclose(factor * step, 1, rtol=1e-3):
            return "the prox is taken with step 1, not with the step size"
        return f"the prox shrinks {factor:.4g} times as much as prox(v, step_size)"
    named = {m: SUMMED, reading.problem.n: "the gradients are summed, not averaged"}
    named[-1] = "it steps uphill"
    for size, cause in named.items():
        if np.isclose(factor, size, rtol=1e-3):
            return cause
    if m > 1 and reading.trail.t and np.isclose(factor * m, 1, rtol=1e-3):
        return "a short batch is divided by batch_size, not by its length"
    if on_prox and isinstance(reading.estimator, SGD) and reading.trail.t and 0 < factor < 1:
        return SCHEDULE
    return f"the {'step' if on_prox else 'gradient step'} is {factor:.4g} times config.step_size"


def _expected(reading: Reading, got: Array | None) -> tuple[Array, Array]:
    """Of the batches whose gradients it asked for at x, the one that comes closest; its step."""
    problem, size = reading.problem, reading.size
    margins = problem.X @ reading.trail.x
    here = [
        call.idx.tolist()
        for call in reading.evidence.record.calls
        if np.all(abs(margins[call.idx] - call.margins) <= SAME_POINT)
    ]
    singles = [idx[0] for idx in here if len(idx) == 1]
    asked = [sorted(idx) for idx in here if len(idx) == size]
    asked = asked or [sorted(singles[k : k + size]) for k in range(len(singles))]
    options, points = batches(problem.n, size), _right_points(reading)
    misses = 0 * points[..., 0] if got is None else np.nan_to_num(abs(points - got).max(axis=-1))
    unasked = np.array([batch not in asked for batch in options.tolist()]) + 0 * misses
    best = np.lexsort((misses.ravel(), unasked.ravel()))[0]
    return options[best % len(options)], points.reshape(-1, problem.dim)[best]


def _circumstances(reading: Reading) -> str:
    trail, text = reading.trail, "no batch leads to its next point, and no common mistake does"
    if not reading.size:
        return "it is not a proximal gradient step, and no common mistake explains it"
    if trail.t and trail.t % reading.config.epoch_length == 0:
        text += "; this step begins an epoch"
    if trail.batch_known and len(set(trail.batch)) < len(trail.batch):
        text += f"; the previous batch, {trail.batch.tolist()}, repeats an index"
    return text
