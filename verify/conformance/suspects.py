"""Common mistakes in an estimator, each as the v that it would give for every batch."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from ...solvers import GD, SAGA, SVRG, Draw
from ...solvers.arrays import Array
from ...solvers.methods.saga import Gradients
from ...solvers.methods.svrg import Snapshot
from .reading import Reading

Suspects = Iterator[tuple[str, Array]]
SUMMED = "the batch is summed, not averaged"


def wrong_estimates(reading: Reading) -> Suspects:
    """Suspects for the step at which `reading` ends."""
    problem, x, estimator = reading.problem, reading.trail.x, reading.estimator
    if isinstance(estimator, GD):
        for j in range(problem.n):
            others = problem.grad(x, np.delete(np.arange(problem.n), j))
            yield f"the gradient leaves out sample {j}", np.outer([1, 1 - 1 / problem.n], others)
        return
    if isinstance(estimator, SVRG | SAGA):
        yield from _wrong_weights(reading)
    full = "it steps along the full gradient"
    if isinstance(estimator, SVRG):
        full += ", as if the snapshot were refreshed at every step"
    yield full, problem.grad(x)
    if isinstance(estimator, SVRG):
        yield from _wrong_snapshots(reading)
    if isinstance(estimator, SAGA):
        yield from _early_updates(reading)
        if reading.trail.t:
            for cause, memory in _wrong_updates(reading):
                yield cause, reading.estimates(reading.trail, memory)


def _wrong_weights(reading: Reading) -> Suspects:
    trail, n, m = reading.trail, reading.problem.n, reading.size
    memory, plain = reading.memories(trail), reading.problem.grad(trail.x, reading.options)
    is_saga = isinstance(memory, Gradients)
    anchor = memory.mean if is_saga else memory.gradient
    name = "the mean of the table" if is_saga else "the snapshot's full gradient"
    v = reading.estimates(trail, memory)
    change = v - anchor
    unused = "the table is never used or never updated" if is_saga else "no snapshot is used"
    yield f"it is plain SGD: {unused}", plain
    yield SUMMED, m * change + anchor
    yield f"it steps uphill, or subtracts {name}", change - anchor
    for flipped in (anchor - change, 2 * plain - v, 2 * plain - change + anchor):
        yield "a sign in the correction is flipped", flipped
    biased = "the correction is divided by n, as in SAG"
    if is_saga:
        biased += "; a table that is updated before it is used gives the same step"
        biased += ", as at times does one that stores the next iterate"
    for weight in (m / n, 1 / n):
        yield biased, weight * change + anchor
    yield "a short batch is divided by batch_size, not by its length", change / m + anchor
    alias = "" if is_saga else "; does the snapshot share its memory with x?"
    yield f"the batch has no effect, and only {name} is used{alias}", anchor
    yield f"{name} is left out", change
    yield f"{name} is a sum, not a mean", change + n * anchor
    if np.ndim(anchor) == 1:
        stored = (plain - change)[0]
        yield "the two terms use different index sets", plain - stored[:, None] + anchor


def _wrong_snapshots(reading: Reading) -> Suspects:
    problem, trail, length = reading.problem, reading.trail, reading.config.epoch_length
    path, due = reading.path, trail.t - trail.t % length
    recent = range(max(0, due - length), trail.t + 1)
    for point, gradient in sorted(product(recent, recent), key=lambda pair: pair[0] != pair[1]):
        v = reading.estimates(trail, Snapshot(problem, path[point]))
        v = v - problem.grad(path[point]) + problem.grad(path[gradient])
        if point == gradient:
            how = "was not refreshed" if point == due - length else "was taken at the wrong time"
            yield f"the snapshot {how}: it is iterate {point}, not iterate {due}", v
        else:
            how = "is stale" if gradient < point else "was overwritten, perhaps by logging"
            if point < gradient == due:
                how = "was refreshed without the snapshot"
            where = f"it belongs to iterate {gradient}, but the snapshot is iterate {point}"
            yield f"the full gradient {how}: {where}", v


def _early_updates(reading: Reading) -> Suspects:
    trail, options = reading.trail, reading.options
    for second in reading.seconds(trail):
        memory = reading.memory(trail, second)
        draw = Draw(trail.t, options, options[:, None])
        updated = reading.estimator.update(reading.problem, memory, trail.x, trail.x, draw)
        cause = "the table is updated before it is used, or stores gradients at the next iterate"
        yield cause, reading.estimates(trail, updated)
        v = reading.estimates(trail, memory)
        yield "the mean of the table is updated before it is used", v - memory.mean + updated.mean


def _wrong_updates(reading: Reading) -> Iterator[tuple[str, Gradients]]:
    """The memory after a faulty update in the previous step, for every index set."""
    problem, trail, update = reading.problem, reading.trail, reading.estimator.update
    before, x, seconds = trail.memory, trail.previous.x, reading.options[:, None]
    first, draw = reading.memory(trail.history()[0], seconds), Draw(0, trail.batch, seconds)
    right = update(problem, before, x, trail.x, draw)
    change = np.sum(problem.grads(x, seconds) - before.table.rows(seconds), axis=-2)
    yield "the table is never updated", first
    yield "the table was not updated in the previous step", before
    yield (
        "the table stores gradients at the next iterate, not at the one that was stepped from",
        update(problem, before, trail.x, trail.x, draw),
    )
    yield "the mean is not updated with the table", right._replace(mean=before.mean)
    for total in (change, problem.n * (right.mean - before.mean)):
        mean = before.mean + total / reading.size
        yield "the mean is updated with 1/batch_size, not 1/n", right._replace(mean=mean)
    times = np.bincount(trail.batch)
    repeat = "an index was drawn twice in the previous step"
    if reading.estimator.index_sets == 1 and times.max() > 1:
        often = "twice" if times.max() == 2 else f"{times.max()} times"
        repeat = f"index {times.argmax()} was drawn {often} in the previous batch"
    yield (
        f"{repeat}, and its change entered the mean of the table each time",
        right._replace(mean=before.mean + change / problem.n),
    )
    yield (
        "the mean is updated, but the table keeps its first rows",
        reading.memory(trail, reading.seconds(trail)[0])._replace(table=first.table),
    )
