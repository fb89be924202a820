"""A compiled run: the general loop's draws, handed to a kernel a piece at a time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..arrays import Array
from ..estimator import Estimator, samplers
from ..linear import LinearProblem
from ..loop import decayed
from ..losses import LOSSES
from ..matrices import Matrix, entries, is_sparse
from ..methods.saga import SAGA
from ..methods.svrg import SVRG
from ..sampling import BLOCK_INDICES
from .eager import eager_steps
from .estimates import Memory, Model, fill
from .lazy import lazy_steps
from .lazy_ball import lazy_ball_steps
from .primitives import LINE, SparseRows
from .single import single_steps
from .support import Terms, terms_of

WIDE = 25  # features per non-zero of a step, from which lazy updates are the faster
LANES = 32  # floats in one turn of a vectorised loop; what is left over goes one by one
PIECE_WORK = 2**25  # numbers visited between two returns to Python, which then sees Ctrl-C


class CompiledRun:
    """`x` is the iterate after `t` steps."""

    def __init__(
        self,
        problem: LinearProblem,
        estimator: Estimator,
        x: Array,
        step_size: float,
        decay: float,
        rng: np.random.Generator,
    ) -> None:
        self.problem, self.estimator = problem, estimator
        self.step_size, self.decay = step_size, decay
        self.t, self.gradient_calls = 0, 0
        n, m, saga = problem.n, estimator.batch_size, isinstance(estimator, SAGA)
        loss = list(LOSSES).index(problem.loss)
        self.model = Model(_rows(problem.compact), _frozen(problem.y), loss, problem.ridge)
        sources = samplers(estimator, n, rng)[: None if saga else 1]
        self.streams = [_Stream(source.blocks(m)) for source in sources]
        self.width = m * len(sources)
        non_zeros = self.width * (1 + entries(problem.compact).size // n)
        self.lazy = (
            is_sparse(problem.compact)
            and problem.dim > WIDE * non_zeros
            and step_size * problem.ridge < 1
        )
        padding = -problem.dim % LANES if is_sparse(problem.compact) and not self.lazy else 0
        self.padded_x = _aligned(x, padding)
        self.x = self.padded_x[: problem.dim]
        self.memory = Memory(np.zeros(n), _aligned(0 * x, padding), m, saga)
        terms = terms_of(problem.penalty, problem.dim) or Terms()
        self.terms = Terms(*(_aligned(t, padding) if np.ndim(t) else t for t in terms))
        # A lazy piece ends by visiting every coordinate, so it must be long beside their number.
        work = max(PIECE_WORK, 8 * problem.dim) // (non_zeros + (0 if self.lazy else problem.dim))
        self.piece = max(1, min(work, max(BLOCK_INDICES, problem.dim) // self.width))

    def advance(self, limit: int) -> None:
        """Take one piece of steps, to step `limit` at most."""
        n, t, estimator = self.problem.n, self.t, self.estimator
        count, fills = min(limit - t, self.piece), self.memory.refreshes and t == 0
        if self.decay:
            count = min(count, n - t % n)
        if isinstance(estimator, SVRG):
            into_epoch = t % estimator.epoch_length
            count, fills = min(count, estimator.epoch_length - into_epoch), into_epoch == 0
        if fills:
            fill(self.model, self.memory, self.x)
            self.gradient_calls += n
        sets = [stream.take(count) for stream in self.streams]
        draws = (np.hstack(sets) if len(sets) > 1 else sets[0]).view(np.uint64)
        step = decayed(self.step_size, self.decay, t, n)
        while len(draws):
            draws = draws[self._steps(step, draws) :]
        self.t += count
        # A coordinate that decays would stick among the subnormal floats, which are slow.
        self.x[abs(self.x) < np.finfo(float).tiny] = 0
        # SVRG's stored slopes count as computed, as they are in the paper and the general loop.
        self.gradient_calls += count * self.width * (2 if isinstance(estimator, SVRG) else 1)

    def _steps(self, step: float, draws: Array) -> int:
        """Take the first of these steps, or more, and say how many."""
        terms, x = self.terms, self.padded_x
        common = (self.model, self.memory, terms, x, step)
        if self.lazy and self.t == 0 and not _within_bounds(terms, x):
            draws = draws[:1]  # x0 may lie outside the bounds, and one step brings it in
        elif self.lazy and terms.radius is not None:
            return lazy_ball_steps(*common, draws)
        elif self.lazy:
            lazy_steps(*common, draws)
            return len(draws)
        if self.width == 1:
            single_steps(*common, draws)
        else:
            eager_steps(*common, draws)
        return len(draws)


class _Stream:
    """Batches in any number, from blocks whose sizes are not ours to choose."""

    def __init__(self, blocks: Iterator[Array]) -> None:
        self.blocks, self.unread = blocks, next(blocks)

    def take(self, count: int) -> Array:
        pieces = []
        while count > len(self.unread):
            pieces.append(self.unread)
            count, self.unread = count - len(self.unread), next(self.blocks)
        pieces.append(self.unread[:count])
        self.unread = self.unread[count:]
        return np.concatenate(pieces) if len(pieces) > 1 else np.ascontiguousarray(pieces[0])


def _within_bounds(terms: Terms, x: Array) -> bool:
    below = terms.lower is not None and np.any(x < terms.lower)
    return not (below or (terms.upper is not None and np.any(x > terms.upper)))


def _aligned(vector: Array, padding: int) -> Array:
    """A copy that starts on a cache line, and ends with some zeros."""
    size = len(vector) + padding
    buffer = np.zeros(size + LINE)
    first = -(buffer.ctypes.data // buffer.itemsize) % LINE
    buffer[first : first + len(vector)] = vector
    return buffer[first : first + size]


def _frozen(array: Array) -> Array:
    """A read-only view, so that data which is read-only already needs no kernel of its own."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


def _rows(X: Matrix) -> Any:
    if not is_sparse(X):
        return _frozen(X)
    columns = X.indices.astype(np.int32, copy=False).view(np.uint32)
    return SparseRows(_frozen(X.data), _frozen(columns), X.indptr.astype(np.uint64))
