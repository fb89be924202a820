"""check_prox: is a user's operator the prox of their function, or of any convex function?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar

import numpy as np

from ...solvers.errors import BadInput, positive, whole
from .blame import blame_lawless, blame_suboptimal, ignores_the_step, objection_to, shrunk_accident
from .inputs import Input, inputs
from .laws import WRONG, Flaw, Probe, is_a_prox, worst_flaw
from .optimality import is_optimal
from .outcome import Objection, Outcome, accepts, name_of, objected, require_function
from .user_prox import SINGLE, UserProx

Shape = tuple[int, ...]
USUAL_SHAPE, OTHER_SHAPES = (4,), ((1,), (2,), (9,))
INPUTS, INPUTS_OF_OTHER_SHAPES = 192, 24
LARGEST_SIZE, MOST_AXES = 2500, 8
LEAST_TOL, DOUBLE_TOL, SINGLE_TOL = 1e-14, 1e-8, 1e-5
LIGHT = 0.01  # as the slope of a penalty


@dataclass(frozen=True, kw_only=True)
class ProxResult(Outcome):
    kind: ClassVar[str] = "check-prox"

    has_value: bool
    shapes: tuple[Shape, ...]
    cases: int
    tol: float


def check_prox(
    prox: Any,
    value: Callable[[Any], Any] | None = None,
    shape: int | Sequence[int] | None = None,
    *,
    tol: float | None = None,
    seed: int = 0,
) -> ProxResult:
    """Test `prox(v, step)`, or an object with `.prox` and perhaps `.value`, on many inputs.

    `value(x)` is g(x), infinite outside its domain. Without `shape`, inputs have shape (4,), and
    other lengths too if the prox takes them. `tol` is the error allowed in an entry of the output,
    relative to max(1, |v|); by default only rounding is.
    """
    function, value = _functions(prox, value)
    seed = whole("seed", seed, least=0)
    if tol is not None and not LEAST_TOL <= positive("tol", tol) < 1:
        raise BadInput(f"tol must be at least {LEAST_TOL:g} and below 1, not {tol!r}")
    user = UserProx(function, value, USUAL_SHAPE if shape is None else _checked_shape(shape))
    exam = _Exam(None if tol is None else float(tol), np.random.default_rng(seed))
    try:
        with np.errstate(all="ignore"):
            exam.run(user, INPUTS)
            if shape is None:
                exam.try_other_shapes(user)
    except Objection as objection:
        outcome = objected(objection)
    else:
        outcome = {"verdict": "passed", **_summary(user, exam.cases)}
    return ProxResult(
        name=name_of(prox),
        **outcome,
        notes=tuple(f"it {habit}" for habit in sorted(user.habits)),
        seed=seed,
        has_value=value is not None,
        shapes=tuple(exam.shapes),
        cases=exam.cases,
        tol=exam.tolerance(user),
    )


def assert_prox(prox: Any, *arguments: Any, **options: Any) -> ProxResult:
    """For your own tests: raises AssertionError, with the findings, unless the prox passes."""
    __tracebackhide__ = True
    result = check_prox(prox, *arguments, **options)
    if result.verdict != "passed":
        raise AssertionError(str(result))
    return result


def _functions(prox: Any, value: Any) -> tuple[Any, Any]:
    if isinstance(prox, type):
        raise BadInput(f"{prox.__name__} is a class; give an instance of it")
    if hasattr(prox, "prox") and value is None and accepts(getattr(prox, "value", None), 1):
        value = prox.value
    function = getattr(prox, "prox", prox)
    require_function(function, "prox", "v", "step")
    if value is not None:
        require_function(value, "value", "x")
    return function, value


def _checked_shape(shape: Any) -> Shape:
    lengths = shape if isinstance(shape, tuple | list) else [shape]
    checked = tuple(whole("each length in shape", length) for length in lengths)
    if not 0 < len(checked) <= MOST_AXES or math.prod(checked) > LARGEST_SIZE:
        raise BadInput(
            f"shape must have 1 to {MOST_AXES} axes and at most {LARGEST_SIZE} entries; "
            "a small shape gives a witness that is easier to read"
        )
    return checked


def _summary(prox: UserProx, cases: int) -> dict[str, Any]:
    checks = ["it is firmly non-expansive, and consistent across step sizes"]
    if prox.value is None:
        reason = (
            f"on {cases} inputs it behaves as the prox of some convex function. "
            "Give the value function to test that it is the one you mean"
        )
    else:
        reason = f"on {cases} inputs it behaves as the prox of its value function"
        checks.append("no point was better than its output, and Lemma 4 held")
    return {"reason": reason, "checks": tuple(checks)}


@dataclass
class _Exam:
    tol: float | None
    rng: np.random.Generator
    shapes: list[Shape] = field(default_factory=list)
    cases: int = 0

    def tolerance(self, prox: UserProx) -> float:
        return self.tol or (SINGLE_TOL if SINGLE in prox.habits else DOUBLE_TOL)

    def run(self, prox: UserProx, count: int) -> None:
        self.shapes.append(prox.shape)
        try:
            probes = _probes(prox, inputs(prox.shape, count, self.rng))
            self.cases += len(probes)
            self._judge(prox, probes)
        except Objection as objection:
            is_accident = objection.fault in ("crash", "shape", "non-finite")
            raise shrunk_accident(prox, objection) if is_accident else objection from None
        _check_integers(prox, probes, self.tolerance(prox))

    def try_other_shapes(self, prox: UserProx) -> None:
        """Nobody said that the prox takes these, so trouble here is no proof of a fault."""
        for shape in OTHER_SHAPES:
            try:
                self.run(
                    replace(prox, shape=shape, habits=set(prox.habits)), INPUTS_OF_OTHER_SHAPES
                )
            except Objection as objection:
                if objection.fault in ("crash", "shape", "value"):
                    self.shapes.pop()
                    return
                reason = (
                    f"it passes at shape {prox.shape}, but at {shape} {objection.reason}. "
                    "If it is meant for one shape only, give that shape"
                )
                witness = objection.witness
                raise Objection("inconclusive", objection.fault, reason, **witness) from None

    def _judge(self, prox: UserProx, probes: Sequence[Probe]) -> None:
        tol, suboptimal = self.tolerance(prox), None
        lawless = worst_flaw(is_a_prox, probes, tol)
        is_lawful = lawless is None or lawless.error < WRONG
        if prox.value is not None:
            if len(prox.feasible):
                suboptimal = worst_flaw(is_optimal, probes, tol)
            elif is_lawful and prox.g(probes[0].p) == math.inf:
                reason = "the value function is infinite at every point tried, outputs included"
                raise Objection("inconclusive", "value", reason, x=probes[0].p.reshape(prox.shape))
        # An iterative method does not err in a way that keeps every law of a prox.
        if suboptimal and suboptimal.error >= (WRONG if lawless else min(WRONG, 100 * tol)):
            is_lawful = is_lawful and not (lawless and ignores_the_step(probes))
            raise blame_suboptimal(suboptimal, probes, is_lawful)
        if lawless and not is_lawful:
            raise blame_lawless(lawless)
        if flaws := [flaw for flaw in (lawless, suboptimal) if flaw]:
            raise self._inexact(max(flaws, key=lambda flaw: flaw.error))

    def _inexact(self, flaw: Flaw) -> Objection:
        reason = f"the prox is inexact, with errors of at least {flaw.error:.0e}"
        if self.tol is not None:
            return objection_to(flaw, "inexact", f"{reason} where tol is {self.tol:g}")
        enough = 10.0 ** math.ceil(math.log10(4 * flaw.error))
        advice = f"; if it is iterative and that is as meant, check it with tol={enough:g}"
        objection = objection_to(flaw, "inexact", reason + advice)
        objection.verdict = "inconclusive"
        return objection


def _probes(prox: UserProx, cases: Sequence[Input]) -> list[Probe]:
    probes = [Probe(prox, case) for case in cases]
    # Its own outputs are feasible points, and lie on the kinks.
    probes += [Probe(prox, each.case._replace(v=each.p)) for each in probes[::8]]
    if not any(np.any((each.p != each.v) & (each.p != 0)) for each in probes):
        # Its radius or its threshold may lie further out.
        far = (case._replace(v=size * case.v) for size in (1e3, 1e6) for case in cases[::8])
        probes += [Probe(prox, case) for case in far]
    prox.outputs = [probe.p for probe in probes[:96]]
    if prox.value is not None and 0 < prox.slope < LIGHT:
        # At usual steps, a plain fault in a light penalty is as small as an iterative error.
        longer = min(1 / prox.slope, 1e6)
        probes += [Probe(prox, case._replace(step=longer * case.step)) for case in cases[::5]]
    entries = np.concatenate([each.p for each in probes])
    if np.all(entries == entries.astype(np.float32)) and len(np.unique(entries)) > len(cases) / 2:
        prox.habits.add(SINGLE)
    if "returns None" in prox.habits and "works in place" not in prox.habits:
        raise Objection("failed", "prox", "the prox returns None, and does not change v in place")
    return probes


def _check_integers(prox: UserProx, probes: Sequence[Probe], tol: float) -> None:
    """To refuse integers is fine, and code that writes into v cannot help rounding them."""
    if "works in place" in prox.habits:
        return
    for probe in (each for each in probes if np.all(each.v == each.v.round())):
        try:
            got = prox(probe.v.astype(int), probe.step)
        except Objection:
            prox.habits.add("refuses integer arrays")
            return
        if abs(got - probe.p).max() > max(2 * tol, WRONG) * probe.scale:
            reason = "the prox truncates: an integer array gives another answer than its floats do"
            v = probe.v.astype(int)
            raise prox.objection("integer", reason, v, probe.step, got=got, expected=probe.p)
