"""A user's prox and value function, as functions of flat vectors that leave their input alone."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from ...solvers.arrays import Array
from ..user_code import describe_error
from .outcome import Objection

SINGLE = "computes in single precision"
SINGLE_VALUE = "has a value function in single precision"


@dataclass
class UserProx:
    prox: Callable[[Array, float], Any]
    value: Callable[[Array], Any] | None
    shape: tuple[int, ...]
    habits: set[str] = field(default_factory=set)  # filled in as it is called
    outputs: list[Array] = field(default_factory=list)  # a sample of them

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def __call__(self, v: Array, step: float) -> Array:
        given = v.reshape(self.shape).copy()
        try:
            returned = self.prox(given, step)
        except (Exception, SystemExit) as error:
            reason = f"the prox raised {describe_error(error)}"
            raise self.objection("crash", reason, v, step) from error
        if returned is None:
            self.habits.add("returns None")
        if given.tobytes() != v.tobytes():
            is_result = returned is None or returned is given
            self.habits.add("works in place" if is_result else "overwrites its input")
        output = np.array(given if returned is None else _as_array(returned))
        fits = output.shape == self.shape or output.size == v.size == 1
        if output.dtype.kind not in "iuf" or not fits:
            what = f"an array of {output.dtype} with shape {output.shape}"
            what = what if isinstance(returned, np.ndarray) else f"a {type(returned).__name__}"
            reason = f"the prox returned {what}, not real numbers of shape {self.shape}"
            raise self.objection("shape", reason, v, step)
        if not np.isfinite(output).all():
            reason = "the prox returned NaN or infinity" + " at zero" * (not v.any())
            raise self.objection("non-finite", reason, v, step, got=output)
        if output.dtype == np.float32:
            self.habits.add(SINGLE)
        return output.astype(float, copy=False).ravel()

    def g(self, x: Array) -> float:
        """The value at an output of the prox. True means inside a set, and False outside."""
        assert self.value is not None
        point = x.reshape(self.shape)
        try:
            returned = self.value(point.copy())
        except (Exception, SystemExit) as error:
            reason = f"the value function raised {describe_error(error)}"
            raise Objection("failed", "value", reason, x=point) from error
        if isinstance(returned, float) and returned > -math.inf:
            return returned
        value = _as_array(returned)
        if value.size != 1 or value.dtype.kind not in "biuf" or not value.item() > -math.inf:
            what = f"an array of shape {value.shape}" if value.size != 1 else f"{returned!s:.60}"
            reason = f"the value function returned {what}, not one number or +inf"
            raise Objection("failed", "value", reason, x=point)
        if value.dtype == np.float32:
            self.habits.add(SINGLE_VALUE)
        if value.dtype == bool:
            return 0.0 if value else math.inf
        return float(value.item())

    def g_anywhere(self, x: Array) -> float:
        """Outside its domain a value function may well raise an error or return NaN."""
        try:
            return self.g(x)
        except Objection:
            return math.inf

    @cached_property
    def feasible(self) -> Array:
        """Points at which the value is finite, as rows."""
        axes = np.eye(min(self.size, 64), self.size)
        flat = np.outer([0, 1, 1 / self.size], np.ones(self.size))
        points = [x for x in (*self.outputs, *axes, *-axes, *flat) if self.g_anywhere(x) < math.inf]
        return np.reshape(points, (-1, self.size))

    @cached_property
    def slope(self) -> float:
        """How fast the value typically changes within its domain: 0 for an indicator."""
        rises = abs(np.diff([self.g(x) for x in self.feasible]))
        lengths = abs(np.diff(self.feasible, axis=0)).max(axis=1)
        return float(np.median(rises[rises > 0] / lengths[rises > 0])) if rises.any() else 0.0

    @cached_property
    def hull(self) -> tuple[Array, Array]:
        """The centre of the feasible points, and the directions in which they spread."""
        centre = self.feasible.mean(axis=0)
        _, spreads, directions = np.linalg.svd(self.feasible - centre, full_matrices=False)
        return centre, directions[spreads > 1e-4 * spreads[0]]

    def objection(self, fault: str, reason: str, v: Array, step: float, **more: Any) -> Objection:
        witness = {"v": v, "step": step, **more}
        shaped = {k: x.reshape(self.shape) if np.ndim(x) else x for k, x in witness.items()}
        return Objection("failed", fault, reason, **shaped)


def _as_array(returned: Any) -> Array:
    try:
        return np.asarray(returned)
    except Exception:  # such as a pair of the point and its value
        return np.asarray(None)
