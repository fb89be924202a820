"""Where a case's numbers may lie, and the two ways in which they are drawn."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from ..solvers.arrays import Array
from ..solvers.errors import BadInput

Style = Literal["generic", "extremal"]
# On a grid, two numbers are equal or well apart, so the optimiser cannot feed on rounding.
GRID_BITS = 14


@dataclass(frozen=True)
class Range:
    """Numbers in [low, high]. A size in `shape` may name a setting, such as "dim" or "n"."""

    low: float
    high: float
    shape: tuple[int | str, ...] = ()
    log: bool = False  # spread evenly over orders of magnitude
    scalable: bool = False  # any positive multiple is allowed too

    def __post_init__(self) -> None:
        if not -np.inf < self.low <= self.high < np.inf or (self.log and self.low <= 0):
            raise BadInput(f"{self} needs finite low ≤ high, and low > 0 if log is set")

    def at(self, position: Array) -> Array:
        """The numbers at these positions in [0, 1]."""
        low, high = float(self.low), float(self.high)
        if self.log:
            values = significant(low * (high / low) ** position, GRID_BITS)
        else:
            values = low + (high - low) * np.round(position * 2**GRID_BITS) / 2**GRID_BITS
        return np.clip(values, low, high)

    def positions(self, style: Style, rng: np.random.Generator, size: tuple[int, ...]) -> Array:
        """Generic positions are Gaussian-like; extremal ones are ends, zero and halves."""
        if style == "generic":
            signed = self.low < 0 < self.high
            return np.clip(rng.normal(0.5, 0.2, size), 0, 1) if signed else rng.random(size)
        if self.log:
            octaves = max(1, round(np.log2(float(self.high / self.low))))
            return rng.integers(octaves + 1, size=size) / octaves
        eighths = [0, 0, 2, 4, 4, 4, 6, 8, 8] if self.low < 0 else [0, 0, 0, 1, 2, 4, 8]
        return np.take(np.divide(eighths, 8), rng.integers(len(eighths), size=size))

    def scaled(self, factor: float) -> "Range":
        return replace(self, low=self.low * factor, high=self.high * factor)

    def allows(self, value: float) -> bool:
        if self.scalable:
            return bool(np.sign(self.low) <= np.sign(value) <= np.sign(self.high))
        return self.low <= value <= self.high


def significant(values: Array | float, bits: int) -> Array:
    mantissa, exponent = np.frexp(values)
    rounded: Array = np.ldexp(np.round(mantissa * 2**bits), exponent - bits)
    return rounded


POINT = Range(-2, 2, ("dim",), scalable=True)
POINTS = Range(-2, 2, ("n", "dim"), scalable=True)
STEP = Range(1 / 64, 4, log=True, scalable=True)
