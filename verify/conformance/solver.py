"""check_solver: does a user's solver take the steps of its method, on fair draws?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar

import numpy as np

from ...solvers.errors import BadInput, one_of, whole
from ...solvers.sampling import Sampling
from .diagnosis import diagnose, earlier_snapshot
from .ends import check_convergence, check_end_point, check_persistence
from .outcome import Objection, Outcome, name_of, objected, require_function
from .reading import Reading
from .recorder import Record, Solver, record_run
from .sampler import ERROR_RATE, check_sampler, distinct_runs
from .sightings import Evidence, Margins, Sightings
from .trials import ANY_BATCH, FAR, ONE_SAMPLE, Setting, Trial, far_trial, replay_trial
from .variants import VARIANTS, Variant

SAMPLED = {
    "with-replacement": "sampling with replacement",
    "without-replacement": "sampling without replacement",
    "reshuffle": "reshuffling",
}


@dataclass(frozen=True, kw_only=True)
class SolverResult(Outcome):
    kind: ClassVar[str] = "check-solver"

    method: str
    variant: str | None  # None unless a whole run could be followed
    sampling: Sampling | None
    covered_by: tuple[str, ...]  # the claims that apply to a solver that passed


def check_solver(
    solver: Solver,
    method: str,
    *,
    batch_size: int | None = None,
    prox: bool = True,
    seed: int = 0,
) -> SolverResult:
    """Run `solver(problem, x0, config)` and compare each step with gd, sgd, svrg or saga.

    Give batch_size=1 for code that takes one sample at a time, and prox=False for code without
    a prox. A correct solver fails by chance with probability at most 1e-6.
    """
    require_function(solver, "solver", "problem", "x0", "config")
    method, seed = one_of("method", method, VARIANTS), whole("seed", seed, least=0)
    if batch_size is not None and whole("batch_size", batch_size) != 1:
        raise BadInput("batch_size can only be 1; leave it out, and sizes 1, 2 and 3 are all tried")
    if not isinstance(prox, bool):
        raise BadInput(f"prox must be True or False, not {prox!r}")
    settings = ANY_BATCH if batch_size is None else ONE_SAMPLE
    exam = _Exam(solver, method, settings, prox, np.random.default_rng(seed))
    covered_by: tuple[str, ...] = ()
    try:
        with np.errstate(all="ignore"):
            variant = exam.run()
    except Objection as objection:
        outcome = objected(objection)
    else:
        covered_by = () if exam.sampling == "reshuffle" else variant.theorems
        outcome = {"verdict": "passed", "reason": _summary(variant, exam.sampling, covered_by)}
    return SolverResult(
        name=name_of(solver),
        **outcome,
        checks=tuple(exam.checks),
        notes=tuple(exam.notes),
        seed=seed,
        method=method,
        variant=exam.variant.name if exam.variant else None,
        sampling=exam.sampling,
        covered_by=covered_by,
    )


def assert_solver(solver: Solver, method: str, **options: Any) -> SolverResult:
    """For your own tests: raises AssertionError, with the findings, unless the solver passes."""
    __tracebackhide__ = True
    result = check_solver(solver, method, **options)
    if result.verdict != "passed":
        raise AssertionError(str(result))
    return result


def _summary(variant: Variant, sampling: Sampling | None, theorems: Sequence[str]) -> str:
    seen = f"it is {variant.name}" + (f", {SAMPLED[sampling]}" if sampling else "")
    if theorems:
        return f"{seen}. With a small enough step it is covered by {' and '.join(theorems)}"
    return f"{seen}. No theorem in the catalogue covers this variant; that does not make it wrong"


@dataclass
class _Exam:
    """Each part raises an Objection, or adds to `checks` what it found in order."""

    solver: Solver
    method: str
    settings: Sequence[Setting]
    prox: bool
    rng: np.random.Generator
    variant: Variant | None = None
    sampling: Sampling | None = None
    checks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def run(self) -> Variant:
        first, is_gd = self.settings[0], self.method == "gd"
        settings = [first, self.settings[1]._replace(runs=1)] if is_gd else self.settings
        readings = {
            each: [self._follow(replay_trial(each, self.prox, self.rng)) for _ in range(each.runs)]
            for each in settings
        }
        far = [self._follow(far_trial(self.prox, self.rng)) for _ in range(FAR.runs)]
        trails = [reading.trail for runs in (*readings.values(), far) for reading in runs]
        steps = sum(trail.t for trail in trails)
        error = sum(trail.error for trail in trails) / steps
        closeness = f"to {error:.0e} on average" if error > 1e-13 else "up to rounding"
        self.checks.append(f"{steps} steps match the reference, {closeness}")
        if not is_gd:
            self._sample(readings)
        check_persistence(self.solver, self.prox, self.rng)
        self.checks.append(check_convergence(self.solver, self.method, first, self.prox, self.rng))
        return far[0].variant

    def _follow(self, trial: Trial) -> Reading:
        record, stuck = record_run(self.solver, trial), []
        for reading in _readings(record, [self.variant] if self.variant else VARIANTS[self.method]):
            if reading.complete:
                check_end_point(reading)
                self.variant = reading.variant
                return reading
            stuck.append(reading)
        furthest = _furthest(stuck)
        self._rule_out_lookalikes(furthest)
        raise diagnose(furthest)

    def _rule_out_lookalikes(self, stuck: Sequence[Reading]) -> None:
        """Correct code that cannot be followed must not be taken for faulty code."""
        first = stuck[0]
        record, t = first.record, first.trail.t
        if first.evidence.by_proxes and not t:
            raise record.unreadable(
                "it asks for no gradient at x0, and its first step is not the reference's; "
                "start from x0, and ask the problem for the gradients"
            )
        if first.by_margins and any(map(_fits_roughly, stuck)):
            raise record.unreadable(
                "it shows only margins, and they are too inexact to reveal its iterates"
            )
        is_near_a_snapshot = t and (t + 1) % first.config.epoch_length <= 1
        if self.method == "svrg" and is_near_a_snapshot and self._snapshot_varies():
            raise record.unreadable(
                "it seems to draw its snapshot at random, which this check cannot replay"
            )

    def _snapshot_varies(self) -> bool:
        first, places = self.settings[0], set()
        for _ in range(16):
            record = record_run(self.solver, replay_trial(first, self.prox, self.rng))
            places.add(
                earlier_snapshot(_furthest(list(_readings(record, VARIANTS["svrg"][:1])))[0])
            )
            if len(places - {None}) > 1:
                return True
        return False

    def _sample(self, readings: dict[Setting, list[Reading]]) -> None:
        seen: list[Sampling] = []
        count = 0
        # The last setting has the most draws, so it is the one to name the sampling.
        for setting, runs in reversed(readings.items()):
            firsts = [reading.known_batches() for reading in runs]
            known = sum(batch is not None for run in firsts for batch in run)
            if 3 * known < setting.runs * setting.n_steps:
                reason = "its arithmetic is too inexact to show which batches it drew"
                raise Objection("inconclusive", "unreadable", reason)
            seen.append(check_sampler(firsts, setting))
            if runs[0].estimator.index_sets == 2:
                seen.append(check_sampler([each.known_seconds() for each in runs], setting, firsts))
            count += sum(b is not None for i in distinct_runs(firsts) for b in firsts[i])
            if len(distinct_runs(firsts)) < len(firsts) and not self.notes:
                self.notes.append("it draws the same batches whatever config.seed is")
        long_runs = seen[: -runs[0].estimator.index_sets]
        self.sampling = "reshuffle" if "reshuffle" in long_runs else seen[0]
        self.checks.append(f"{count} batches look uniform and fresh, at error rate {ERROR_RATE:g}")


def _readings(record: Record, variants: Sequence[Variant]) -> Iterator[Reading]:
    evidence, x0 = Evidence(record), record.trial.x0
    if (start := evidence.start) is not None:
        for way in (way for way in _ways(evidence) if way.holds(start)):
            yield from (Reading(evidence, way, each, start) for each in variants)
    elif any(call.idx.size for call in record.calls):
        raise record.unreadable(
            "it asks for no gradient at x0, so its steps cannot be followed; start from x0, and "
            "if only dloss is called, compute the margins in double precision"
        )
    elif record.returned is not None and np.array_equal(record.returned, x0):
        raise record.objection("failed", "stopped", "it returned x0 without taking a step")
    else:
        raise record.unreadable(
            "it never asks the problem for a gradient, so its steps cannot be followed"
        )


def _ways(evidence: Evidence) -> Iterator[Sightings]:
    yield evidence.asked
    yield evidence.margins
    yield evidence.shown


def _fits_roughly(stuck: Reading) -> bool:
    """Does it get further in single precision? With two index sets, something always would."""
    if stuck.estimator.index_sets == 2:
        return False
    rough = Margins(stuck.record.calls, stuck.problem.X, stuck.evidence.within / 10)
    reach = Reading(stuck.evidence, rough, stuck.variant, stuck.start).trail.t
    return reach > (stuck.trail.t + 2 if stuck.trail.t else 0)


def _furthest(stuck: Sequence[Reading]) -> list[Reading]:
    """Those that got furthest, by the first way of looking that works.

    A later way can outlast it for nothing: through a logged trial step, or a margin that happens
    to hide the wrong entry.
    """
    reach = max(reading.trail.t for reading in stuck)
    way = next(reading.sightings for reading in stuck if reading.trail.t >= min(reach - 1, 5))
    same_way = [reading for reading in stuck if reading.sightings is way]
    reach = max(reading.trail.t for reading in same_way)
    return [reading for reading in same_way if reading.trail.t == reach]
