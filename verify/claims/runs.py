"""The runs on which methods are tested: small trees, long recursions and large samples."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

from ..case import space
from ..ranges import POINT, Range

Shapes = Sequence[Mapping[str, Any]]

WITH_OPTIMUM = ("boxed", "planted", "sine-well", "ramp", "singular", "bowl")
WITH_PL = WITH_OPTIMUM[1:]
BOTH_SAMPLINGS = ("with-replacement", "without-replacement")
# Reaches past every step condition, so that a statement which lacks one is found out.
RHO = Range(1 / 256, 2, log=True)
RHO_OF_LONG_RUNS = Range(2**-12, 1, log=True)


def shapes(names: str, *rows: Sequence[Any]) -> Shapes:
    return [dict(zip(names.split(), row, strict=True)) for row in rows]


def trees(method: str, sizes: Shapes, **parts: Any) -> Any:
    """Every path of a few steps, on any problem."""
    defaults = {"sampling": BOTH_SAMPLINGS, "dim": (1, 2, 1, 3), "y0": POINT, "rho": RHO}
    return space(sizes, method=method, engine="tree", **(defaults | parts))


def recursions(method: str, sizes: Shapes, **parts: Any) -> Any:
    """Exact expectations on quadratics with two kinds of component, and `copies` of each."""
    defaults = {"sampling": BOTH_SAMPLINGS, "dim": (1, 2), "y0": POINT, "rho": RHO_OF_LONG_RUNS}
    fixed = {"n": 2, "family": "planted", "penalty": "none"}
    return space(sizes, method=method, engine="moments", **(defaults | fixed | parts))


def samples(method: str, sizes: Shapes, **parts: Any) -> Any:
    """Sampled paths on large nonsmooth sums."""
    defaults = {"sampling": BOTH_SAMPLINGS, "dim": 3, "y0": POINT, "rho": Fraction(1, 5)}
    fixed = {
        "family": WITH_OPTIMUM[:3],
        "penalty": ("l1", "ball", "simplex"),
        "paths": 16,
        "seed": 0,
    }
    return space(sizes, method=method, engine="sampled", **(defaults | fixed | parts))
