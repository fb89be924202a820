"""The inputs that a prox is tried on, plain ones first, and how a failing one is made smaller."""

import math
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...solvers.arrays import Array

PLAIN_STEPS = (1.0, 0.5, 2.0, 0.1)  # many faults vanish at step 1
MOST_SHRINKS = 200


class Input(NamedTuple):
    v: Array
    step: float
    seed: int  # of the points that it is compared with


def inputs(shape: tuple[int, ...], count: int, rng: np.random.Generator) -> list[Input]:
    """`count` inputs at random, after some that are the same each time."""
    size = math.prod(shape)
    ones = np.ones(size)
    plain = (0 * ones, ones, -3 * ones, np.eye(1, size)[0], np.arange(size) % 7 - 2.0, ones / size)
    pairs = [(v, step) for v in plain for step in PLAIN_STEPS[:2]]
    for k in range(count):
        # Thresholds and radii tend to be near 1, so that is where most inputs lie.
        wide = k % 3 == 2
        scale = 10 ** (rng.uniform(-3, 2) if wide else rng.uniform(-0.8, 0.7))
        step = 10 ** (rng.uniform(-3, 1.5) if wide else rng.uniform(-1.3, 0.7))
        pairs.append((_point(k % 8, shape, scale, rng).ravel(), float(step)))
    return [Input(v, step, int(rng.integers(2**31))) for v, step in pairs]


def _point(kind: int, shape: tuple[int, ...], scale: float, rng: np.random.Generator) -> Array:
    v = scale * rng.standard_normal(shape)
    if kind == 0:  # ties, and exact kinks
        return np.asarray(rng.integers(-4, 5, shape) / 2)
    if kind == 1:  # equal sizes
        return np.where(v < 0, -scale, scale)
    if kind == 2:  # zero entries, and whole groups of them
        return np.where(rng.random(shape) < 0.6, 0.0, v)
    if kind == 3:
        return abs(v)
    if kind == 4 and len(shape) > 1:  # rank one
        v = np.multiply.outer(v[..., 0], rng.standard_normal(shape[-1]))
    return np.asarray(v)


def smallest(failing: Input, fails: Callable[[Input], bool]) -> Input:
    """An input that still fails, with as many zeros and as few digits as a greedy search finds."""
    budget = iter(range(MOST_SHRINKS))
    while True:
        tries = (simpler for simpler, _ in zip(_simpler(failing), budget, strict=False))
        found = next(filter(fails, tries), None)
        if found is None:
            return failing
        failing = found


def _simpler(case: Input) -> Iterator[Input]:
    v, step = case.v, case.step
    better_steps = PLAIN_STEPS[: PLAIN_STEPS.index(step)] if step in PLAIN_STEPS else PLAIN_STEPS
    steps = [*better_steps, float(f"{step:.1g}")]
    yield from (case._replace(step=each) for each in steps if each != step)
    used = np.flatnonzero(v)
    parts = [*np.array_split(used, 2), *used[:16, None]]
    points = [np.where(np.isin(np.arange(v.size), part), 0.0, v) for part in parts]
    points += [np.sign(v), *(v.round(digits) for digits in range(4))]
    yield from (case._replace(v=each) for each in points if not np.array_equal(each, v))
