"""Says what went wrong at the step where a solver leaves every variant of its method."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...solvers import SGD
from ...solvers.arrays import Array, column
from ...solvers.loop import prox_step
from ...solvers.methods.svrg import Snapshot
from .outcome import Objection
from .reading import Reading
from .suspects import SUMMED, wrong_estimates

EARLY = "the prox comes before the gradient step"
SCHEDULE = "the step shrinks as the run goes on, and only a constant step can be replayed"


def diagnose(readings: Sequence[Reading]) -> Objection:
    """`readings` got equally far; the first is the most usual variant."""
    reading, got = readings[0], _next_point(readings[0])
    record, t, n_steps = reading.record, reading.trail.t, reading.config.n_steps
    if _has_stopped(reading, got):
        points = reading.next_points()
        t += bool((reading.evidence.shown.holds(points) & ~reading.past.holds(points)).any())
        reason = f"it stopped after {t} of the {n_steps} steps in config.n_steps"
        return record.objection("failed", "stopped", reason, got=record.returned)
    causes = ((each, cause) for each in readings for cause in _causes(each, got))
    reading, cause = next(causes, (reading, None))
    gradients = sum(len(call.idx) for call in record.calls)
    if cause is None and gradients < n_steps and not reading.evidence.by_proxes:
        return record.unreadable(
            "most of its steps ask the problem for no gradient, so they cannot be followed"
        )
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
    first = max(trail.t - 1, 0) // config.epoch_length * config.epoch_length
    for place, each in enumerate(trail.history()[first + 1 :], 1):
        for at in (trail, each):
            v = reading.estimates(at, Snapshot(problem, each.x))
            if reading.visited(prox_step(problem, at.x, v, config.step_size)).any():
                return place
    return None


def _next_point(reading: Reading) -> Array | None:
    """The first new point at which the solver wants a gradient, or else what it returned."""
    record, dim = reading.record, reading.problem.dim
    points = np.reshape([call.point for call in record.calls if call.point is not None], (-1, dim))
    outputs = np.reshape(record.prox_outputs, (-1, dim))
    taken = outputs[reading.evidence.asked.holds(outputs) | ~np.isfinite(outputs).all(axis=1)]
    for candidates in (taken, points):
        if len(new := candidates[~reading.past.holds(candidates)]):
            return np.array(new[0])
    return None if reading.evidence.bare_calls else record.returned


def _has_stopped(reading: Reading, got: Array | None) -> bool:
    record, evidence = reading.record, reading.evidence
    if record.returned is not None and got is record.returned:
        ends = [reading.trail.x, *reading.next_points().reshape(-1, reading.problem.dim)]
        return bool(evidence.near(ends).holds(record.returned))
    margins = reading.path @ reading.problem.X.T
    return got is None and all(
        np.all(abs(margins[:, call.idx] - call.margins).min(axis=0) <= evidence.within)
        for call in record.calls
    )


def _causes(reading: Reading, got: Array | None) -> Iterator[str]:
    """Each mistake that would have taken the solver to a new point that it did visit."""
    problem, x, step = reading.problem, reading.trail.x, reading.config.step_size

    def went_to(points: Array) -> Array:
        found = reading.visited(points)
        found[found] = ~reading.past.holds(points[found])
        return found

    if got is not None and not np.all(np.isfinite(got)):
        yield "the iterate is not finite"
    v = reading.estimates(reading.trail, reading.memories(reading.trail))
    unshrunk = x - step * v
    ends = reading.evidence.near([] if got is None else [got])
    if reading.began_with_prox and ends.holds(unshrunk).any():
        yield EARLY
    if went_to(unshrunk).any():
        yield "no prox is applied; if the code has none, check it with prox=False"
    shrunk = np.array([problem.prox(x, step), x - step * problem.weight * np.sign(x)])
    if went_to(shrunk[:, None, None] - step * v).any():
        yield f"{EARLY}, or a subgradient of the penalty stands in for it"
    for cause, wrong in wrong_estimates(reading):
        if went_to(prox_step(problem, x, wrong, step)).any():
            yield cause
    if went_to(problem.prox(x, step)).any():
        yield f"{EARLY}, or the estimate of the gradient is zero"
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


def _asked_here(reading: Reading) -> list[list[int]]:
    """The samples in each request for gradients at the last iterate that was followed."""
    margins = reading.problem.X @ reading.trail.x
    return [
        call.idx.tolist()
        for call in reading.record.calls
        if np.all(abs(margins[call.idx] - call.margins) <= reading.evidence.within)
    ]


def _expected(reading: Reading, got: Array | None) -> tuple[Array, Array]:
    """Of the batches whose gradients it asked for at x, the one that comes closest; its step."""
    problem, size = reading.problem, reading.size
    here = _asked_here(reading)
    singles = [idx[0] for idx in here if len(idx) == 1]
    asked = [sorted(idx) for idx in here if len(idx) == size]
    asked = asked or [sorted(singles[k : k + size]) for k in range(len(singles))]
    options, points = reading.options, reading.next_points()
    misses = 0 * points[..., 0] if got is None else np.nan_to_num(abs(points - got).max(axis=-1))
    unasked = np.array([batch not in asked for batch in options.tolist()]) + 0 * misses
    best = np.lexsort((misses.ravel(), unasked.ravel()))[0]
    return options[best % len(options)], points.reshape(-1, problem.dim)[best]


def _circumstances(reading: Reading) -> str:
    trail, text = reading.trail, "no batch leads to its next point, and no common mistake does"
    if not reading.size:
        return "it is not a proximal gradient step, and no common mistake explains it"
    sizes = {len(idx) for idx in _asked_here(reading)} - {reading.problem.n}
    if len(sizes) == 1 and not sizes & {1, reading.size}:
        text += f"; it asks for {sizes.pop()} samples where batch_size is {reading.size}"
    if trail.t and trail.t % reading.config.epoch_length == 0:
        text += "; this step begins an epoch"
    if trail.batch_known and len(set(trail.batch)) < len(trail.batch):
        text += f"; the previous batch, {trail.batch.tolist()}, repeats an index"
    return text
