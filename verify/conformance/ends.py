"""Where a solver stops: at the reference's last iterate, not early, and near the minimiser."""

import numpy as np

from ...solvers.arrays import Array
from .reading import Reading
from .recorder import Record, Solver, record_run
from .trials import MINIMISER, Setting, idle_trial, long_trial
from .variants import AveragedSVRG, replay

END_SLACK = 10  # rounding adds up over a run
NEGLIGIBLE = 1e-10  # as the sum of the errors of all steps
IDLE_RUNS = 20
# The share of the first gap that may remain, and how far away the run starts. SGD with a constant
# step stalls at a noise floor, so it starts far above that.
GAP_LEFT = {"sgd": (1e-2, 30.0)}
GAP_LEFT_WITHOUT_NOISE = (1e-4, 1.0)


def check_end_point(reading: Reading) -> None:
    record, trail = reading.record, reading.trail
    got = trail.x if record.returned is None else record.returned
    # One step beyond the end may have been logged, but not two.
    longer = reading.step(reading.step([trail]))
    if longer and not reading.past.holds(np.array([longer[0].previous.x, longer[0].x])).any():
        reason = f"it takes more than the {trail.t} steps in config.n_steps"
        raise record.objection("failed", "end point", reason)
    if record.returned is None and reading.began_with_prox:
        reason = "it begins with a prox; return the last iterate, to show that it ends with one"
        raise record.unreadable(reason)
    ends = [trail.x]
    if trail.error > NEGLIGIBLE or isinstance(reading.estimator, AveragedSVRG):
        ends = replay(record.trial, reading.estimator, reading.start, reading.draws())
    if not reading.evidence.near(ends, END_SLACK).holds(got):
        raise record.objection(
            "failed", "end point", _wrong_end(reading, got), got=got, expected=ends[0]
        )


def _wrong_end(reading: Reading, got: Array) -> str:
    distances, last = abs(reading.path - got).max(axis=1), reading.trail.t
    if distances[last] <= reading.evidence.within:
        return "each step is close to the reference, but small errors add up over the run"
    if distances.min() <= reading.evidence.within:
        return f"it returns iterate {distances.argmin()}, not the last one, which is {last}"
    if reading.evidence.near([got]).holds(reading.next_points()).any():
        return f"it takes one step more than the {last} in config.n_steps"
    return "its steps are right, but it does not return the last iterate"


def check_persistence(solver: Solver, prox: bool, rng: np.random.Generator) -> None:
    """A step that happens to stand still is no reason to stop."""
    for _ in range(IDLE_RUNS):
        record = record_run(solver, idle_trial(prox, rng))
        x = _last_point(record)
        if x is not None and not np.all(np.isfinite(x)):
            reason = "its iterate is not finite when x0 is 0 and some rows of X are empty"
            raise record.objection("failed", "end point", reason, got=x)
        if x is not None and not x.any() and _gave_up(record):
            reason = (
                "it stops early at x = 0, which is not a minimiser; "
                "a few steps that stand still do not show convergence"
            )
            raise record.objection("failed", "stopped", reason, got=x)


def _gave_up(record: Record) -> bool:
    """It asked for fewer gradients than there are steps, and not because it skips empty rows."""
    (problem, _, config), calls = record.trial, record.calls
    if not calls:
        return 0 < len(record.prox_outputs) < config.n_steps
    skips = not any(len(call.idx) == 1 and not problem.X[call.idx].any() for call in calls)
    return sum(len(call.idx) for call in calls) < config.n_steps and not skips


def check_convergence(
    solver: Solver, method: str, setting: Setting, prox: bool, rng: np.random.Generator
) -> str:
    allowed, distance = GAP_LEFT.get(method, GAP_LEFT_WITHOUT_NOISE)
    record = record_run(solver, long_trial(setting, prox, distance, rng))
    (problem, x0, config), x = record.trial, _last_point(record)
    if x is None:
        return "the end of a long run was not tested, as it shows no point and returns None"
    least = problem.value(MINIMISER)
    left = (problem.value(x) - least) / (problem.value(x0) - least)
    found = f"{config.n_steps} steps leave {max(left, 0):.1g} of the gap F(x0) − F*"
    if not left <= allowed:
        reason = f"short runs are right, but {found}, where at most {allowed:g} should remain"
        raise record.objection("failed", "end point", reason, got=x, minimiser=MINIMISER)
    return found


def _last_point(record: Record) -> Array | None:
    """What it returned; failing that, the best of the last points that it showed."""
    if record.returned is not None:
        return record.returned
    asked = [call.point for call in record.calls if call.point is not None]
    shown = record.prox_outputs[-1:] + asked[-1:]
    if not record.prox_outputs and len(asked) < len(record.calls):
        return None
    return min(shown, key=record.trial.problem.value, default=None)
