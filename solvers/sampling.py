"""Where batches come from: at random for a run, or all of them for an exact expectation."""

import itertools
from collections.abc import Iterator
from typing import Literal, get_args

import numpy as np

from .arrays import Array
from .errors import BadInput

Sampling = Literal["with-replacement", "without-replacement", "reshuffle"]
SAMPLINGS: tuple[Sampling, ...] = get_args(Sampling)
BLOCK_INDICES = 2**16


def _check_size(sampling: Sampling, n: int, batch_size: int) -> None:
    if sampling != "with-replacement" and batch_size > n:
        raise BadInput(
            f"batch_size {batch_size} exceeds the {n} samples, and sampling is {sampling}"
        )


def every_batch(sampling: Sampling, n: int, batch_size: int) -> Array:
    """All batches, as rows; they are equally likely."""
    _check_size(sampling, n, batch_size)
    if sampling == "reshuffle":
        raise BadInput("reshuffled batches depend on each other, so they form no sample tree")
    if sampling == "with-replacement":
        return np.array(list(itertools.product(range(n), repeat=batch_size)))
    return np.array(list(itertools.permutations(range(n), batch_size)))


class Sampler:
    """Random batches for each of `paths`. Reshuffling reads one permutation after another."""

    def __init__(
        self, sampling: Sampling, n: int, rng: np.random.Generator, paths: tuple[int, ...] = ()
    ) -> None:
        self.sampling, self.n, self.rng, self.paths = sampling, n, rng, paths
        self._unread = np.empty((*paths, 0), dtype=np.int64)

    def block(self, steps: int, batch_size: int) -> Array:
        """The next batches, with shape (steps, *paths, batch_size)."""
        _check_size(self.sampling, self.n, batch_size)
        shape = (steps, *self.paths, batch_size)
        if self.sampling == "reshuffle":
            stream = self._reshuffled(steps * batch_size)
            return np.moveaxis(stream.reshape(*self.paths, steps, batch_size), -2, 0)
        if self.sampling == "with-replacement" or batch_size == 1:
            return self.rng.integers(self.n, size=shape)
        return self._distinct(int(np.prod(shape[:-1])), batch_size).reshape(shape)

    def blocks(self, batch_size: int) -> Iterator[Array]:
        """Blocks without end. Their size is capped, so memory does not grow with the steps."""
        most = max(1, BLOCK_INDICES // (batch_size * int(np.prod(self.paths))))
        steps = min(64, most)
        while True:
            yield self.block(steps, batch_size)
            steps = min(2 * steps, most)

    def _permutations(self, *shape: int) -> Array:
        return self.rng.permuted(np.broadcast_to(np.arange(self.n), (*shape, self.n)), axis=-1)

    def _reshuffled(self, count: int) -> Array:
        passes = -((self._unread.shape[-1] - count) // self.n)
        if passes > 0:
            fresh = self._permutations(*self.paths, passes).reshape(*self.paths, -1)
            self._unread = np.concatenate([self._unread, fresh], axis=-1)
        stream, self._unread = self._unread[..., :count], self._unread[..., count:]
        return stream

    def _distinct(self, count: int, batch_size: int) -> Array:
        if batch_size**2 > self.n:
            if self.n <= 16 * batch_size:
                return self._permutations(count)[:, :batch_size]
            choose = self.rng.choice
            return np.array([choose(self.n, batch_size, replace=False) for _ in range(count)])
        # Repeats are rare here, so batches that have one are simply drawn again.
        batches = np.empty((count, batch_size), dtype=np.int64)
        again = np.arange(count)
        while again.size:
            batches[again] = self.rng.integers(self.n, size=(again.size, batch_size))
            again = again[np.any(np.diff(np.sort(batches[again])) == 0, axis=-1)]
        return batches
