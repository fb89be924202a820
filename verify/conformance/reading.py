"""Works out a solver's draws: at each step, which batch takes the reference to where it went?

The problems are so small that every batch can be tried at once, along a leading axis. Nothing
is assumed about how the solver asks for gradients, or about what else it asks for.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np

from ...solvers import GD, Draw, Estimator
from ...solvers.arrays import Array
from ...solvers.loop import prox_step
from .sightings import Evidence, Margins, Points, Sightings
from .variants import AveragedSVRG, Variant

TRAILS_KEPT, USUAL_RATIO = 4, 3
TIE_RATIO, TIE_FLOOR = 8, 1e-13  # batches that fit about equally well cannot be told apart


@cache
def batches(n: int, size: int, repeats: bool = True) -> Array:
    """Every batch up to order. One index repeated also stands for that index alone."""
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    return np.array(list(choose(range(n), size)), dtype=int)


@cache
def index_sets(n: int, size: int) -> Array:
    """One batch for each set of indices, which is all that the update of a table depends on."""
    return np.array(list({frozenset(batch): batch for batch in batches(n, size)}.values()))


class Trail(NamedTuple):
    """One account of the run up to x. A second index set shows only in the step after its own."""

    x: Array
    key: bytes  # the same for points that differ by rounding alone
    t: int = 0
    previous: Any = None  # the Trail one step back; the fields below describe the step from there
    memory: Any = None
    batch: Any = None
    x_next: Any = None  # x itself, unless the method then moved to its snapshot
    earlier_second: Any = None
    batch_known: bool = False
    earlier_second_known: bool = False
    standstills: int = 0
    error: float = 0.0

    @property
    def fits_as_usual(self) -> bool:
        """Is the error of the last step at most a few times that of the earlier ones?"""
        before: float = self.previous.error
        return self.error - before <= USUAL_RATIO * before / self.t + TIE_FLOOR

    def history(self) -> list["Trail"]:
        """The trails up to x_0, x_1, …, x."""
        trails = [self]
        while trails[-1].previous is not None:
            trails.append(trails[-1].previous)
        return trails[::-1]


@dataclass
class Reading:
    """Follows one variant through one record, as far as it goes."""

    evidence: Evidence
    sightings: Sightings
    variant: Variant
    start: Array

    def __post_init__(self) -> None:
        self.record = self.evidence.record
        self.problem, _, self.config = self.record.trial
        self.estimator: Estimator = self.variant.estimator(self.config)
        self.size = 0 if isinstance(self.estimator, GD) else self.config.batch_size
        self.options = batches(self.problem.n, self.size)
        # A pass that is cut into nearly equal parts has batches of the neighbouring sizes.
        sizes = [k for k in (self.size - 1, self.size + 1) if self.size > 1 and k > 1]
        self._uneven = [batches(self.problem.n, k, repeats=False) for k in sizes]
        trails = [Trail(self.start, _key(self.start))]
        while trails[0].t < self.config.n_steps and (longer := self.step(trails)):
            trails = longer
        self.trail = trails[0]
        if self.trail.t == self.config.n_steps and (end := self.record.returned) is not None:
            self.trail = min(
                trails, key=lambda each: abs(each.x - end).max() > self.evidence.within
            )

    @property
    def complete(self) -> bool:
        """A solver that returns None and keeps its iterates to itself hides its last step."""
        missing = self.config.n_steps - self.trail.t
        if missing == 1 and self.record.returned is None:
            return not self.evidence.near(self.record.prox_outputs).holds(self.trail.x)
        return missing == 0

    @property
    def by_margins(self) -> bool:
        return isinstance(self.sightings, Margins)

    @property
    def began_with_prox(self) -> bool:
        return self.start is not self.record.trial.x0

    @cached_property
    def path(self) -> Array:
        return np.array([each.x for each in self.trail.history()])

    @cached_property
    def past(self) -> Points:
        return self.evidence.near(list(self.path))

    def visited(self, candidates: Array) -> Array:
        """Did it want a gradient there? A margin, which shows only a part, is a last resort."""
        found = self.evidence.asked.holds(candidates)
        if self.by_margins or self.evidence.bare_calls:
            found |= self.evidence.margins.holds(candidates)
        return found

    def next_points(self) -> Array:
        """Where the reference may go from the end of the trail."""
        v = self.estimates(self.trail, self.memories(self.trail))
        return prox_step(self.problem, self.trail.x, v, self.config.step_size)

    def draws(self) -> list[Draw]:
        steps = self.trail.history()[1:]
        seconds = [step.earlier_second for step in steps[1:]] + [steps[-1].batch]
        return [Draw(t, step.batch, seconds[t]) for t, step in enumerate(steps)]

    def known_batches(self) -> list[Array | None]:
        return self._padded([s.batch if s.batch_known else None for s in self.trail.history()[1:]])

    def known_seconds(self) -> list[Array | None]:
        later = self.trail.history()[2:]
        return self._padded([s.earlier_second if s.earlier_second_known else None for s in later])

    def _padded(self, known: list[Array | None]) -> list[Array | None]:
        return known + [None] * (self.config.n_steps - len(known))

    def seconds(self, trail: Trail) -> Array:
        """What the second index set of the step that led to `trail` may have been, as rows."""
        if self.estimator.index_sets == 2 and trail.t:
            return index_sets(self.problem.n, self.size)
        return np.array([trail.batch])

    def memory(self, trail: Trail, second: Array) -> Any:
        if not trail.t:
            return self.estimator.start(self.problem, trail.x)
        draw = Draw(trail.t - 1, trail.batch, second)
        return self.estimator.update(
            self.problem, trail.memory, trail.previous.x, trail.x_next, draw
        )

    def memories(self, trail: Trail) -> Any:
        """The memory at `trail`, with a leading axis if there is a choice of second sets."""
        if self.estimator.index_sets == 2 and trail.t:
            return self.memory(trail, self.seconds(trail)[:, None])
        return self.memory(trail, trail.batch)

    def estimates(self, trail: Trail, memory: Any, options: Array | None = None) -> Array:
        """v, with shape (memories, batches, dim)."""
        options = self.options if options is None else options
        v = self.estimator.estimate(self.problem, memory, trail.x, Draw(trail.t, options, options))
        return v.reshape(-1, len(options), self.problem.dim)

    def step(self, trails: list[Trail]) -> list[Trail]:
        """The best accounts that are one step longer."""
        longer: list[Trail] = []
        for options in (self.options, *self._uneven):
            longer += (each for trail in trails for each in self._extend(trail, options))
            # A rougher fit than usual may be chance: a batch of another size may fit better.
            if any(each.fits_as_usual for each in longer):
                break
        best: dict[bytes, Trail] = {}
        for trail in sorted(longer, key=lambda each: (each.standstills, each.error)):
            best.setdefault(trail.key, trail)
        return list(best.values())[:TRAILS_KEPT]

    def _extend(self, trail: Trail, options: Array) -> Iterator[Trail]:
        seconds, memory = self.seconds(trail), self.memories(trail)
        v = self.estimates(trail, memory, options).reshape(-1, self.problem.dim)
        x_next = prox_step(self.problem, trail.x, v, self.config.step_size)
        # Nobody needs a gradient at the last iterate, so there any appearance counts.
        is_last = trail.t + 1 == self.config.n_steps
        sightings = self.evidence.shown if is_last else self.sightings
        for landing in self._landings(memory, x_next, is_last):
            distances, points = sightings.nearest(landing)
            for key, ties in _ties(distances, points):
                (second, batch), best = divmod(ties[0], len(options)), ties[0]
                yield Trail(
                    x=points[best],
                    key=key,
                    t=trail.t + 1,
                    previous=trail,
                    memory=memory if len(seconds) == 1 else self.memory(trail, seconds[second]),
                    batch=options[batch],
                    x_next=points[best] if landing is x_next else x_next[best],
                    earlier_second=seconds[second],
                    batch_known=all(tie % len(options) == batch for tie in ties),
                    earlier_second_known=all(tie // len(options) == second for tie in ties),
                    standstills=trail.standstills + (key == trail.key),
                    error=trail.error + distances[best],
                )

    def _landings(self, memory: Any, x_next: Array, is_last: bool) -> list[Array]:
        """Where the solver may show up after stepping to x_next."""
        estimator = self.estimator
        if not isinstance(estimator, AveragedSVRG) or len(memory.iterates) < estimator.epoch_length:
            return [x_next]
        snapshot = estimator.average((*memory.iterates, x_next))
        return [x_next, snapshot] if is_last else [snapshot if estimator.restarts else x_next]


def _key(point: Array) -> bytes:
    return (point.round(9) + 0.0).tobytes()


def _ties(distances: Array, points: Array) -> Iterator[tuple[bytes, list[int]]]:
    """For each point that was found, the candidates that fit it best, the very best first."""
    groups: dict[bytes, list[int]] = {}
    for i in sorted(np.isfinite(distances).nonzero()[0].tolist(), key=distances.__getitem__):
        groups.setdefault(_key(points[i]), []).append(i)
    for key, group in groups.items():
        yield key, [i for i in group if distances[i] <= TIE_RATIO * distances[group[0]] + TIE_FLOOR]
