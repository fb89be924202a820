"""What the kernels are made of: the reference's scalar formulas, and rows of either kind."""

import math
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, cast

from llvmlite import ir
from numba import njit, types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic, overload, register_jitable

from .. import arrays, losses, penalties
from ..arrays import Array

Function = TypeVar("Function", bound=Callable[..., Any])
# Sums may be reordered, so that they vectorise. NaN and infinity keep their meaning.
OPTIONS = {"fastmath": {"reassoc", "contract", "arcp", "nsz"}, "error_model": "numpy"}
# Without reference counts, which would cost more than a short row does.
HELPER = {**OPTIONS, "forceinline": True, "_nrt": False}
LINE = 8  # floats in a cache line
MOST_PREFETCHED = 128


def kernel(function: Function) -> Function:
    """Compile on first use, and keep the result on disk."""
    # numba notices edits to the kernel's own file only, so the other sources go into its name.
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "losses.py", here.parent / "penalties.py"]
    digest = zlib.crc32(b"".join(source.read_bytes() for source in sources))
    function.__qualname__ += f"_{digest:08x}"
    try:
        return cast(Function, njit(cache=True, nogil=True, **OPTIONS)(function))
    except RuntimeError:  # no folder can be written to
        return cast(Function, njit(nogil=True, **OPTIONS)(function))


def helper(function: Function) -> Function:
    """Let kernels call `function`, which may not allocate."""
    return cast(Function, register_jitable(**HELPER)(function))


def by_type(choose: Callable[..., Any]) -> Callable[..., Any]:
    """A helper whose body `choose` picks from the types of the arguments."""
    overload(choose, jit_options=HELPER, strict=False)(choose)
    return choose


overload(arrays.maximum, jit_options=HELPER, strict=False)(
    lambda a, b: lambda a, b: b if a < b else a
)
overload(arrays.minimum, jit_options=HELPER, strict=False)(
    lambda a, b: lambda a, b: b if a > b else a
)
for formula in (penalties.clip, penalties.shrink, penalties.elastic, penalties.ball_scale):
    helper(formula)
helper(losses.falling)
SQUARED, LOGISTIC, SIGMOID, NNPCA = (helper(loss.slope) for loss in losses.LOSSES.values())


@helper
def slope(loss: int, t: float, y: float) -> Any:
    """`loss` is a position in LOSSES. One kernel serves all four, as this branch is predictable."""
    if loss < 2:
        return SQUARED(t, y) if loss == 0 else LOGISTIC(t, y)
    return SIGMOID(t, y) if loss == 2 else NNPCA(t, y)


@by_type
def at(term: Any, k: Any) -> Any:
    """A penalty's term at coordinate k; 0 if it has none."""
    if isinstance(term, types.NoneType):
        return lambda term, k: 0.0
    return (lambda term, k: term[k]) if isinstance(term, types.Array) else (lambda term, k: term)


@helper
def within_bounds(terms: Any, k: Any, v: float) -> Any:
    if terms.lower is not None:
        v = arrays.maximum(v, at(terms.lower, k))
    return v if terms.upper is None else arrays.minimum(v, at(terms.upper, k))


@helper
def prox_at(terms: Any, k: Any, v: float, step: float) -> Any:
    """The prox of all but the ball, at coordinate k."""
    if terms.l2 is not None:
        v = penalties.elastic(v, step, at(terms.l1, k), at(terms.l2, k))
    elif terms.l1 is not None:
        v = penalties.shrink(v, step * at(terms.l1, k))
    return within_bounds(terms, k, v)


@helper
def scale_into_ball(terms: Any, squared_length: float) -> Any:
    if terms.radius is None:
        return 1.0
    return penalties.ball_scale(math.sqrt(squared_length), at(terms.radius, 0))


class SparseRows(NamedTuple):
    """CSR. The indices are unsigned, which spares a test for negative ones at each use."""

    values: Array
    columns: Array
    starts: Array


@by_type
def span(X: Any, i: Any) -> Any:
    """The positions of the entries of row i."""
    if isinstance(X, types.Array):
        return lambda X, i: range(X.shape[1])
    return lambda X, i: range(X.starts[i], X.starts[i + types.uint64(1)])


@by_type
def entry(X: Any, i: Any, position: Any) -> Any:
    """The column and the value at a position of row i."""
    if isinstance(X, types.Array):
        return lambda X, i, position: (position, X[i, position])
    return lambda X, i, position: (X.columns[position], X.values[position])


@helper
def dot(X: Any, i: Any, x: Array) -> float:
    total = 0.0
    for position in span(X, i):
        k, value = entry(X, i, position)
        total += value * x[k]
    return total


@helper
def add_row(X: Any, i: Any, factor: float, x: Array) -> None:
    for position in span(X, i):
        k, value = entry(X, i, position)
        x[k] += factor * value


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing_context: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        for_reading, every_level, data = int32_t(0), int32_t(3), int32_t(1)
        pointer = builder.inttoptr(arguments[0], voidptr_t)
        builder.call(function, [pointer, for_reading, every_level, data])

    return types.void(types.intp), generate


@helper
def prefetch(array: Array, position: Any) -> None:
    """Ask for an item ahead of its use. This reads nothing, so it may lie beyond the array."""
    _prefetch(types.intp(array.ctypes.data) + types.intp(position) * array.itemsize)


@by_type
def prefetch_row(X: Any, i: Any, later: Any) -> Any:
    """Row i, and where to find the row `later`."""

    def sparse(X: Any, i: Any, later: Any) -> None:
        first, end = types.intp(X.starts[i]), types.intp(X.starts[i + types.uint64(1)])
        prefetch(X.starts, later)
        for position in range(first, first + 3 * LINE, LINE):  # short rows need no test
            prefetch(X.values, position)
            prefetch(X.columns, position)
        if end > first + 2 * LINE:
            for position in range(first + 3 * LINE, min(end + LINE, first + MOST_PREFETCHED), LINE):
                prefetch(X.values, position)
                prefetch(X.columns, position)

    def dense(X: Any, i: Any, later: Any) -> None:
        for position in range(0, min(X.shape[1] + LINE, MOST_PREFETCHED), LINE):
            prefetch(X, types.intp(i) * X.shape[1] + position)

    return dense if isinstance(X, types.Array) else sparse
