"""What a gradient estimator is: three pure functions, with the randomness passed in as data."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from .arrays import Array
from .errors import BadInput, one_of, whole
from .problem import Problem
from .sampling import SAMPLINGS, Sampler, Sampling


class Draw(NamedTuple):
    """The randomness of step t."""

    t: int
    batch: Array  # I, with shape (..., batch size)
    second: Array  # J: drawn apart from I if the estimator has two index sets, else I itself
    coin: Any = None  # true with the estimator's `coin_probability`, if it has one
    seed: int = 0  # for an estimator that decides how much to draw as it goes


@dataclass(frozen=True, kw_only=True)
class Estimator:
    """Subclass it as a frozen dataclass, and give `estimate`; with memory, `start` and `update`."""

    batch_size: int = 1
    sampling: Sampling = "with-replacement"
    index_sets: int = 1
    coin_probability: Fraction | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "batch_size", whole("batch_size", self.batch_size))
        one_of("sampling", self.sampling, SAMPLINGS)
        if self.index_sets not in (1, 2):
            raise BadInput(f"index_sets must be 1 or 2, not {self.index_sets!r}")

    def start(self, problem: Problem, x: Array) -> Any:
        """The memory before the first step."""
        return None

    def estimate(self, problem: Problem, memory: Any, x: Array, draw: Draw) -> Array:
        """The estimate v of ∇f(x)."""
        raise NotImplementedError

    def update(self, problem: Problem, memory: Any, x: Array, x_next: Array, draw: Draw) -> Any:
        """The memory after the step from x to x_next."""
        return memory

    def draws_at(self, t: int, n: int) -> int:
        """How many indices a batch holds at step t; 0 if that step is not random."""
        return self.batch_size


def samplers(
    estimator: Estimator, n: int, rng: np.random.Generator, paths: tuple[int, ...] = ()
) -> list[Sampler]:
    """One independent sampler per index set."""
    return [Sampler(estimator.sampling, n, each, paths) for each in rng.spawn(estimator.index_sets)]


def random_draws(
    estimator: Estimator, n: int, rng: np.random.Generator, paths: tuple[int, ...] = ()
) -> Iterator[Draw]:
    """The draws of steps 0, 1, 2, … They do not depend on how many are taken."""
    sources = samplers(estimator, n, rng, paths)
    streams = [itertools.chain.from_iterable(s.blocks(estimator.batch_size)) for s in sources]
    first_seed, chance = int(rng.integers(2**62)), estimator.coin_probability
    for t in itertools.count():
        size = estimator.draws_at(t, n)
        if size == estimator.batch_size:
            sets = [next(stream) for stream in streams]
        elif size:
            sets = [source.block(1, size)[0] for source in sources]
        else:
            sets = [np.empty(0, dtype=int)]
        coin = None if chance is None else np.asarray(rng.random(paths) < float(chance))
        yield Draw(t, sets[0], sets[-1], coin, first_seed + t)
