"""Numbers that are never wrong: rationals, or rigorous intervals once a root or a sine enters.

They live in numpy object arrays, so the code that ran in floats runs unchanged. A comparison that
an interval cannot settle raises, and so does any attempt to make a float.
"""

import math
import operator
from collections.abc import Callable
from fractions import Fraction
from numbers import Rational
from typing import Any, NoReturn

import numpy as np
from flint import arb, arb_mat, ctx, fmpq

from ..solvers.arrays import Array

ctx.prec = max(ctx.prec, 256)
LONGEST_RATIONAL = 2048  # bits; a longer one becomes an interval
DIGITS_SHOWN = 24


class Undecided(ArithmeticError):
    """Two intervals overlap, so their order is not known."""


class FloatLeak(TypeError):
    """A computation that has to be exact passed through a float."""


def _operand(value: Any) -> Any:
    if type(value) is Exact:
        return value.value
    if type(value) is int:
        return fmpq(value)
    if isinstance(value, Rational):
        return fmpq(int(value.numerator), int(value.denominator))
    if isinstance(value, np.bool_):
        return fmpq(int(value))
    if not isinstance(value, float):
        return None
    if not math.isfinite(value):
        raise FloatLeak(f"{value} has no exact value")
    # A constant such as 0.5 means what it says; one such as 0.1 or 1/3 was rounded on the way.
    if (value * 2**10).is_integer() and abs(value) <= 2**30:
        return fmpq(*value.as_integer_ratio())
    return arb(value, abs(value) * 2.0**-40)


def _made(value: Any) -> "Exact":
    if type(value) is fmpq:
        if value.height_bits() > LONGEST_RATIONAL:
            value = arb(value)
    elif not value.is_finite():
        raise Undecided("an interval grew without bound")
    elif value.is_exact() and abs((parts := value.man_exp())[1]) < LONGEST_RATIONAL // 2:
        value = parts[0] * fmpq(2) ** int(parts[1])
    number = object.__new__(Exact)
    number.value = value
    return number


def _arithmetic(op: Callable[[Any, Any], Any]) -> tuple[Any, Any]:
    def forward(self: "Exact", other: Any) -> Any:
        b = _operand(other)
        return NotImplemented if b is None else _made(op(self.value, b))

    def reflected(self: "Exact", other: Any) -> Any:
        a = _operand(other)
        return NotImplemented if a is None else _made(op(a, self.value))

    return forward, reflected


def _comparison(op: Callable[[Any, Any], bool], opposite: Callable[[Any, Any], bool]) -> Any:
    def compare(self: "Exact", other: Any) -> Any:
        if isinstance(other, float) and math.isinf(other):
            return op(0, other)
        if (b := _operand(other)) is None:
            return NotImplemented
        difference = self.value - b
        if not op(difference, 0) and not opposite(difference, 0):
            raise Undecided("two intervals overlap")
        return op(difference, 0)

    return compare


def _power(base: Any, exponent: Any) -> Any:
    if type(exponent) is not fmpq:
        return arb(base) ** exponent
    if exponent.q != 1:
        base = _root(base, int(exponent.q))
    power = int(exponent.p)
    if type(base) is fmpq and (base.height_bits() - 1) * abs(power) <= LONGEST_RATIONAL:
        return base**power
    return base * base if power == 2 else arb(base) ** power


def _root(value: Any, degree: int) -> Any:
    if value < 0:
        raise Undecided("the root of a negative number")
    if type(value) is fmpq:
        root = fmpq(value.p.root(degree), value.q.root(degree))
        return root if root**degree == value else arb(value).root(degree)
    return value.root(degree) if value > 0 else arb(0).union(value.upper().root(degree))


def _function(name: str) -> Callable[["Exact"], "Exact"]:
    return lambda self: _made(getattr(arb(self.value), name)())


class Exact:
    """Exact(x) is x itself: an integer, a fraction, or the very value that a float holds."""

    __slots__ = ("value",)
    value: Any

    def __init__(self, number: Any) -> None:
        self.value = _operand(Fraction(number) if isinstance(number, float | str) else number)
        if self.value is None:
            raise TypeError(f"{number!r} is not a number")

    __add__, __radd__ = _arithmetic(operator.add)
    __sub__, __rsub__ = _arithmetic(operator.sub)
    __mul__, __rmul__ = _arithmetic(operator.mul)
    __truediv__, __rtruediv__ = _arithmetic(operator.truediv)
    __pow__, __rpow__ = _arithmetic(_power)
    __lt__ = _comparison(operator.lt, operator.ge)
    __le__ = _comparison(operator.le, operator.gt)
    __gt__ = _comparison(operator.gt, operator.le)
    __ge__ = _comparison(operator.ge, operator.lt)
    __eq__ = _comparison(operator.eq, operator.ne)
    __ne__ = _comparison(operator.ne, operator.eq)

    # numpy's functions look for these names on the members of an object array.
    sin, cos, tanh, arctan = map(_function, ("sin", "cos", "tanh", "atan"))
    exp, expm1, log, log1p = map(_function, ("exp", "expm1", "log", "log1p"))

    def sqrt(self) -> "Exact":
        return _made(_root(self.value, 2))

    def conjugate(self) -> "Exact":
        return self

    def __deepcopy__(self, memo: Any) -> "Exact":
        return self

    def __neg__(self) -> "Exact":
        return _made(-self.value)

    def __abs__(self) -> "Exact":
        return _made(abs(self.value))

    def __floor__(self) -> int:
        floor = _made(fmpq(self.value.floor()) if self.is_rational else self.value.floor())
        if not floor.is_rational:
            raise Undecided("an interval holds an integer")
        return int(floor.value.p)

    def __ceil__(self) -> int:
        return -math.floor(-self)

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __float__(self) -> NoReturn:
        raise FloatLeak("an exact number was turned into a float")

    @property
    def is_rational(self) -> bool:
        return type(self.value) is fmpq

    def bounds(self) -> tuple[Fraction, Fraction]:
        """Rationals below and above; both are the number itself if it is rational."""
        if self.is_rational:
            return (fraction := Fraction(int(self.value.p), int(self.value.q))), fraction
        ends = self.value.lower().man_exp(), self.value.upper().man_exp()
        low, high = (int(mantissa) * Fraction(2) ** int(exponent) for mantissa, exponent in ends)
        return low, high

    def approximately(self) -> float:
        return float(arb(self.value))

    def __repr__(self) -> str:
        """Text that Fraction reads: the number, or the leading digits of an interval's middle."""
        if self.is_rational:
            return str(self.value)
        return str(self.value.mid().str(DIGITS_SHOWN, radius=False))


def pi() -> Exact:
    return _made(arb.pi())


def sin_pi(turns: Exact) -> Exact:
    """sin(π·turns), which is rational at a sixth and at a half."""
    value = turns.value
    return _made(arb.sin_pi_fmpq(value) if turns.is_rational else value.sin_pi())


def exactly(values: Any) -> Any:
    """A number or an array, with each entry made Exact."""
    return np.frompyfunc(Exact, 1, 1)(np.array(values, dtype=object))


def measured(value: Any) -> Exact:
    """What a measure returned for exact input. Of floats, only the likes of 2.0 and 0.5 pass."""
    operand = _operand(value)
    if operand is None or (isinstance(value, float) and type(operand) is arb):
        raise FloatLeak(f"the measure returned the float {value}")
    return _made(operand)


def matrix_power(matrix: Array, exponent: int) -> Array:
    if matrix.dtype != object:
        return np.linalg.matrix_power(matrix, exponent)
    power = arb_mat([[_operand(entry) for entry in row] for row in matrix]) ** exponent
    return np.array([_made(entry) for entry in power.entries()]).reshape(matrix.shape)
