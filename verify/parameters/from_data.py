"""n, L and a bound on the first gap, from a data file."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from ...solvers.data import load_data, normalized
from ...solvers.errors import BadInput
from ...solvers.linear import LinearProblem
from ...solvers.losses import LOSSES
from ...solvers.penalties import NonNegativeBall
from ..phrases import counted
from .choice import SCALE, BadSetting, read_setting, read_settings
from .decimals import DIGITS_SAVED, up

DATA_SETTINGS = ("data", "loss", "ridge", "normalize", "label_column")
ABOVE_ROUNDING = 1 + 1e-13  # numpy sums in pairs, so a mean is off by a few dozen roundoffs at most
Settings = dict[str, Any]


def with_data(method: str | None, settings: Mapping[str, Any]) -> tuple[Settings, tuple[str, ...]]:
    """The checked settings, with those that a data file gives; and notes on how it was read."""
    given = read_settings(method, {k: v for k, v in settings.items() if k not in DATA_SETTINGS})
    asked = {k: v for k in DATA_SETTINGS if (v := settings.get(k)) is not None and v is not False}
    if "data" not in asked:
        for name in asked:
            raise BadSetting(name, "is of use only with a data file")
        return given, ()
    if asked.get("normalize", True) is not True:
        raise BadSetting("normalize", "must be True or False")
    if not isinstance(asked.get("loss"), str) or asked["loss"] not in LOSSES:
        raise BadSetting("loss", f"must be one of {', '.join(LOSSES)} when there is a data file")
    for name in sorted(given.keys() & {"n_samples", "lipschitz"}):
        raise BadSetting(name, "is worked out from the data file, so give only one of the two")
    found, notes = _constants(**asked)
    if "gap" in given or "gap" not in found:
        return found | given, notes
    return found | given, (*notes, _start_in_words(asked["loss"], found))


def _constants(
    data: str, loss: str, ridge: Any = 0, normalize: bool = False, label_column: Any = None
) -> tuple[Settings, tuple[str, ...]]:
    ridge, kind = read_setting("ridge", ridge), LOSSES[loss]
    samples = load_data(data, labels=kind.labels != "none", label_column=label_column)
    samples = normalized(samples) if normalize else samples
    try:
        feasible = NonNegativeBall() if loss == "nnpca" else None
        labels = np.ones(samples.X.shape[0]) if samples.y is None else samples.y
        problem = LinearProblem(samples.X, labels, loss, feasible)
        # The ridge is added here, where 0.1 is a tenth; scaled rows have length 1 by definition.
        lipschitz = (kind.curvature if normalize else Fraction(problem.lipschitz)) + ridge
        gap = _first_gap(problem, ridge)
    except BadInput as error:
        raise BadInput(f"{data}: {error}") from error
    if not (1 <= lipschitz * SCALE <= SCALE**2 and gap <= SCALE):
        raise BadInput(f"{data}: the rows are all zero, or L or the gap is outside 1e-50 to 1e50")
    notes = [
        f"{samples.name} has {counted(problem.n, 'sample')} of {counted(problem.dim, 'feature')}; "
        f"L is the largest over the components, for the {loss} loss"
        + f" with ridge {float(ridge):g}"
        * bool(ridge),
        *samples.notes,
    ]
    if samples.dropped_rows:
        dropped = counted(samples.dropped_rows, "all-zero row")
        notes.append(f"n leaves out {dropped}, which cannot be scaled")
    found = {"n_samples": problem.n, "lipschitz": lipschitz}
    if samples.y is None and kind.labels == "real":
        return found, (*notes, "the file has no labels, so it gives no bound on the gap")
    return found | {"gap": max(Fraction(repr(gap)), Fraction(1, SCALE))}, tuple(notes)


def _first_gap(problem: LinearProblem, ridge: Fraction) -> float:
    """A loss is its value at margin 0 for y₀ = 0; that of nnpca is nowhere higher."""
    with np.errstate(over="ignore"):
        first = float(np.mean(LOSSES[problem.loss].value(np.zeros(problem.n), problem.y)))
    first += float(ridge) / 2 if problem.loss == "nnpca" else 0
    return up((first - (problem.optimum or 0)) * ABOVE_ROUNDING, DIGITS_SAVED)


def _start_in_words(loss: str, found: Settings) -> str:
    start = "y₀ = 0, with any penalty g ≥ 0 that is 0 there"
    if loss == "nnpca":
        start = "any y₀ with ‖y₀‖ ≤ 1 and y₀ ≥ 0, where g is the indicator of that set"
    return f"the gap is at most {up(found['gap']):g} from {start}"
