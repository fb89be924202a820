"""Closed convex penalties g, each with prox(v, step) = argmin g(x) + ‖x − v‖²/(2·step).

A weight or a bound is a number, or an array that broadcasts against the point.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np

from .arrays import Array, Scalar, column, largest, maximum, minimum, real_array, squared_norm
from .errors import BadInput

# A projection may land a rounding error outside its set: up to one part in this many is inside.
FEASIBLE_WITHIN = 10**9


def clip(v: Scalar, lower: Scalar, upper: Scalar) -> Scalar:
    return minimum(maximum(v, lower), upper)


def shrink(v: Scalar, threshold: Scalar) -> Scalar:
    return v - clip(v, -threshold, threshold)


def elastic(v: Scalar, step: Scalar, l1: Scalar, l2: Scalar) -> Scalar:
    return shrink(v, step * l1) / (1 + step * l2)


def ball_scale(length: Scalar, radius: Scalar) -> Scalar:
    return radius / maximum(length, radius)


def norm(v: Array) -> Array:
    length: Array = np.sqrt(column(squared_norm(v)))
    return length


class Penalty:
    """g is `cost` on the points that it `allows`, and +∞ elsewhere."""

    def prox(self, v: Array, step: Scalar) -> Array:
        raise NotImplementedError

    def cost(self, x: Array) -> Scalar:
        return 0 * x[..., 0]

    def allows(self, x: Array) -> Scalar:
        return True

    def value(self, x: Array) -> Scalar:
        x = np.asarray(x)
        return np.where(self.allows(x), self.cost(x), np.inf)[()]

    def _non_negative(self, *names: str) -> None:
        """Check the named parameters, and turn lists into arrays."""
        for name in names:
            value = self._numbers(name)
            if value.dtype != object and not np.all((value >= 0) & (value < np.inf)):
                raise BadInput(f"{type(self).__name__}: {name} must be finite and not negative")

    def _numbers(self, name: str) -> Array:
        value = real_array(f"{type(self).__name__}: {name}", getattr(self, name))
        if value.ndim:
            object.__setattr__(self, name, value)
        return value


def _within(excess: Array, scale: Scalar) -> Scalar:
    return np.all(excess * FEASIBLE_WITHIN <= scale, axis=-1)


@dataclass(frozen=True)
class NoPenalty(Penalty):
    """g = 0."""

    def prox(self, v: Array, step: Scalar) -> Array:
        return v


@dataclass(frozen=True)
class L1(Penalty):
    """g = Σ weight·|x_i|."""

    weight: Scalar

    def __post_init__(self) -> None:
        self._non_negative("weight")

    def prox(self, v: Array, step: Scalar) -> Array:
        shrunk: Array = shrink(v, step * self.weight)
        return shrunk

    def cost(self, x: Array) -> Scalar:
        return np.sum(self.weight * abs(x), axis=-1)


@dataclass(frozen=True)
class ElasticNet(Penalty):
    """g = l1·‖x‖₁ + l2·‖x‖²/2."""

    l1: Scalar
    l2: Scalar

    def __post_init__(self) -> None:
        self._non_negative("l1", "l2")

    def prox(self, v: Array, step: Scalar) -> Array:
        shrunk: Array = elastic(v, step, self.l1, self.l2)
        return shrunk

    def cost(self, x: Array) -> Scalar:
        return np.sum(self.l1 * abs(x) + self.l2 * x * x / 2, axis=-1)


@dataclass(frozen=True)
class GroupL2(Penalty):
    """g = weight·Σ‖x_group‖ over disjoint groups of coordinates; by default, one group of all."""

    weight: Scalar
    groups: Sequence[Sequence[int]] | None = None

    def __post_init__(self) -> None:
        self._non_negative("weight")
        groups = [] if self.groups is None else list(self.groups)
        members = [i for group in groups for i in (group if np.iterable(group) else [None])]
        whole = all(isinstance(i, Integral) and int(i) >= 0 for i in members)
        if not whole or len(set(members)) < len(members):
            raise BadInput("GroupL2: groups must be disjoint lists of coordinates, from 0")

    def _members(self, x: Array) -> list[list[int]]:
        return [list(g) for g in ([range(x.shape[-1])] if self.groups is None else self.groups)]

    def prox(self, v: Array, step: Scalar) -> Array:
        threshold = step * self.weight
        x: Array = (v + 0 * threshold) / 1
        for group in self._members(v):
            length = norm(v[..., group])
            safe = maximum(length, np.where(threshold == 0, 1, threshold))
            x[..., group] = v[..., group] - v[..., group] * threshold / safe
        return x

    def cost(self, x: Array) -> Scalar:
        return np.sum(self.weight * sum(norm(x[..., g]) for g in self._members(x)), axis=-1)


@dataclass(frozen=True)
class Box(Penalty):
    """The indicator of lower ≤ x ≤ upper."""

    lower: Scalar
    upper: Scalar

    def __post_init__(self) -> None:
        lower, upper = self._numbers("lower"), self._numbers("upper")
        if not np.all(lower <= upper):
            raise BadInput(f"{type(self).__name__}: lower must not exceed upper")

    def prox(self, v: Array, step: Scalar) -> Array:
        clipped: Array = clip(v, self.lower, self.upper)
        return clipped

    def allows(self, x: Array) -> Scalar:
        return _within(abs(x - clip(x, self.lower, self.upper)), abs(x))


@dataclass(frozen=True)
class L1Box(Penalty):
    """g = Σ weight·|x_i| on lower ≤ x ≤ upper."""

    weight: Scalar
    lower: Scalar
    upper: Scalar

    def __post_init__(self) -> None:
        object.__setattr__(self, "weight", L1(self.weight).weight)
        box = Box(self.lower, self.upper)
        object.__setattr__(self, "lower", box.lower)
        object.__setattr__(self, "upper", box.upper)

    def prox(self, v: Array, step: Scalar) -> Array:
        clipped: Array = clip(shrink(v, step * self.weight), self.lower, self.upper)
        return clipped

    def cost(self, x: Array) -> Scalar:
        return L1(self.weight).cost(x)

    def allows(self, x: Array) -> Scalar:
        return Box(self.lower, self.upper).allows(x)


@dataclass(frozen=True)
class NonNegative(Penalty):
    """The indicator of x ≥ 0."""

    def prox(self, v: Array, step: Scalar) -> Array:
        clipped: Array = maximum(v, 0)
        return clipped

    def allows(self, x: Array) -> Scalar:
        return _within(-x, column(largest(abs(x))))


@dataclass(frozen=True)
class Ball(Penalty):
    """The indicator of ‖x‖ ≤ radius."""

    radius: Scalar = 1

    def __post_init__(self) -> None:
        self._non_negative("radius")
        if np.any(self.radius == 0):
            raise BadInput(f"{type(self).__name__}: radius must be positive")

    def prox(self, v: Array, step: Scalar) -> Array:
        scaled: Array = v * ball_scale(norm(v), self.radius)
        return scaled

    def allows(self, x: Array) -> Scalar:
        return _within(column(squared_norm(x)) - self.radius**2, self.radius**2)


@dataclass(frozen=True)
class NonNegativeBall(Ball):
    """The indicator of x ≥ 0 and ‖x‖ ≤ radius."""

    def prox(self, v: Array, step: Scalar) -> Array:
        return super().prox(maximum(v, 0), step)

    def allows(self, x: Array) -> Scalar:
        return super().allows(x) & NonNegative().allows(x)


@dataclass(frozen=True)
class Simplex(Penalty):
    """The indicator of x ≥ 0 and Σ x_i = total."""

    total: Scalar = 1

    def __post_init__(self) -> None:
        self._non_negative("total")

    def prox(self, v: Array, step: Scalar) -> Array:
        v = v - column(largest(v))  # far from the origin, `total` would be lost to rounding
        descending = -np.sort(-v, axis=-1)
        levels = (np.cumsum(descending, axis=-1) - self.total) / np.arange(1, v.shape[-1] + 1)
        projected: Array = maximum(v - column(largest(levels)), 0)
        return projected

    def allows(self, x: Array) -> Scalar:
        sums_to_total = _within(abs(column(np.sum(x, axis=-1)) - self.total), self.total)
        return sums_to_total & NonNegative().allows(x)
