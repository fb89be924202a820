"""The problem that a user's solver is handed: it answers every call, and writes it down."""

import copy
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ...solvers import Problem
from ...solvers.arrays import Array, Scalar, mean_row
from ..user_code import describe_error
from .outcome import Objection
from .trials import Config, Trial

Solver = Callable[[Any, Array, Config], Any]
CALLS_PER_STEP = 500
NOT_INDICES = (set, frozenset, tuple, range)  # numpy indexes with them only as lists
SAME_DATA = 1e-5  # rows and labels are known again after a trip through single precision


class Call(NamedTuple):
    """A request for the gradients of the samples idx. `dloss` shows their margins but no point."""

    idx: Array
    margins: Array
    point: Array | None


@dataclass
class Record:
    trial: Trial
    calls: list[Call] = field(default_factory=list)
    prox_outputs: list[Array] = field(default_factory=list)
    returned: Array | None = None

    def objection(self, *arguments: Any, **witness: Any) -> Objection:
        """An objection whose witness says which run it is about."""
        run = {"n": self.trial.problem.n, **asdict(self.trial.config)}
        return Objection(*arguments, **witness, run=run)

    def unreadable(self, reason: str, **witness: Any) -> Objection:
        return self.objection("inconclusive", "unreadable", reason, **witness)


class Interruption(BaseException):
    """Not an Exception, so that the solver's own `except Exception` lets it through."""


class Recorder(Problem):
    def __init__(self, record: Record) -> None:
        self._record, self._problem = record, record.trial.problem
        self._calls_left = CALLS_PER_STEP * record.trial.config.n_steps
        problem = self._problem
        self.n, self.dim, self.lipschitz = problem.n, problem.dim, problem.lipschitz
        self.X, self.y, self.penalty = problem.X.copy(), problem.y.copy(), problem.penalty
        self._samples = np.arange(self.n)

    def __deepcopy__(self, memo: Any) -> Self:
        """A copy must write to the same record."""
        return copy.copy(self)

    def grad(self, x: Any, idx: Any = None) -> Array:
        return mean_row(self.grads(x, idx))

    def grads(self, x: Any, idx: Any = None) -> Array:
        self._count()
        point, samples = self._point(x), self._samples
        if idx is not None:
            samples = samples[list(idx) if isinstance(idx, NOT_INDICES) else idx].ravel()
        self._record.calls.append(Call(samples, self._problem.X.dot(point)[samples], point))
        return self._problem.grads(point, samples)

    def grad_rows(self, x: Any, X: Any, y: Any) -> Array:
        """The mean gradient over these rows of `X` and their labels."""
        idx = self._samples_labelled(y).ravel()
        rows = np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=float)
        if rows.size != idx.size * self.dim:
            raise ValueError(f"grad_rows got rows of shape {rows.shape} but {idx.size} labels")
        rows = rows.reshape(-1, self.dim)
        if (abs(rows - self._problem.X[idx]) > SAME_DATA).any():
            if np.all(abs(rows[:, None] - self._problem.X).max(-1).min(-1) <= SAME_DATA):
                self._stop("failed", "data", "it pairs a row of X with the label of another row")
            self._stop("inconclusive", "unreadable", "it passes rows that are not in problem.X")
        return self.grad(x, idx)

    def dloss(self, margin: Any, y: Any) -> Scalar:
        """The derivative of the loss in the margin."""
        self._count()
        margins, idx = np.array(margin, float), self._samples_labelled(y)
        if margins.shape != idx.shape:
            margins, idx = np.broadcast_arrays(margins, idx)
        self._record.calls.append(Call(idx.ravel(), margins.ravel(), None))
        return self._problem.dloss(margins, self._problem.y[idx])

    def prox(self, v: Any, step: Scalar) -> Array:
        self._count()
        output = self._problem.prox(np.array(v, dtype=float), np.asarray(step, dtype=float))
        if output.size == self.dim:
            self._record.prox_outputs.append(output.flatten())
        return output

    def smooth_value(self, x: Any) -> Scalar:
        self._count()
        return self._problem.smooth_value(self._point(x))

    def _point(self, x: Any) -> Array:
        point = np.array(x, dtype=float)
        if point.shape != (self.dim,):
            raise ValueError(f"x has shape {point.shape}, but the problem needs ({self.dim},)")
        return point

    def _samples_labelled(self, y: Any) -> Array:
        """No two labels are equal, so a label names its sample."""
        gaps = abs(np.asarray(y, dtype=float)[..., None] - self._problem.y)
        if np.count_nonzero(gaps <= SAME_DATA) != gaps.size // self.n:
            self._stop("inconclusive", "unreadable", "it passes labels that are not in problem.y")
        return np.asarray(gaps.argmin(axis=-1))

    def _count(self) -> None:
        self._calls_left -= 1
        if self._calls_left < 0:
            reason = f"it was cut off after {CALLS_PER_STEP} calls per step; it must stop after "
            self._stop("failed", "endless", reason + "config.n_steps steps")

    def _stop(self, *objection: str) -> None:
        raise Interruption(self._record.objection(*objection))


def record_run(solver: Solver, trial: Trial) -> Record:
    record = Record(trial)
    try:
        with _seeded_globals(trial.config.seed), np.errstate(all="ignore"):
            returned = solver(Recorder(record), trial.x0.copy(), replace(trial.config))
    except Interruption as interruption:
        raise interruption.args[0] from None
    except (Exception, SystemExit) as error:
        raise record.objection("failed", "crash", f"it raised {describe_error(error)}") from error
    if returned is not None:
        try:
            record.returned = (
                np.asarray(returned).astype(float, casting="same_kind").reshape(trial.problem.dim)
            )
        except Exception:
            reason = (
                f"it returned a {type(returned).__name__} that is not one point; "
                "return the last iterate alone, or None"
            )
            raise record.unreadable(reason) from None
    return record


@contextmanager
def _seeded_globals(seed: int) -> Iterator[None]:
    """Makes a solver that draws from np.random or random repeatable, and leaves no trace."""
    numpy_state, python_state = np.random.get_state(), random.getstate()
    np.random.seed(seed)
    random.seed(seed)
    try:
        yield
    finally:
        np.random.set_state(numpy_state)
        random.setstate(python_state)
