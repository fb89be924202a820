"""Each fault is planted in the reference solvers, and a claim of the catalogue must refute it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

from proxlemma.solvers import L1, SAGA, SVRG, L1Box, loop
from proxlemma.solvers.arrays import mean_row
from proxlemma.solvers.methods import saga
from proxlemma.solvers.penalties import clip, shrink
from proxlemma.verify import CATALOGUE, check_claim
from proxlemma.verify.claims import nodes

SVRG_ESTIMATE, SVRG_UPDATE = SVRG.estimate, SVRG.update
SAGA_ESTIMATE, SAGA_UPDATE = SAGA.estimate, SAGA.update


class Snapshot(NamedTuple):
    point: object
    gradient: object
    batch: object = None


def stale_gradient(self, problem, memory, x, x_next, draw):
    return Snapshot(SVRG_UPDATE(self, problem, memory, x, x_next, draw).point, memory.gradient)


def logging_overwrites(self, problem, memory, x, x_next, draw):
    return Snapshot(SVRG_UPDATE(self, problem, memory, x, x_next, draw).point, problem.grad(x_next))


def svrg_scaled(factor):
    def estimate(self, problem, memory, x, draw):
        change = SVRG_ESTIMATE(self, problem, memory, x, draw) - memory.gradient
        return factor(self) * change + memory.gradient

    return estimate


def two_batches(self, problem, memory, x, draw):
    return problem.grad(x, draw.batch) - problem.grad(memory.point, draw.second) + memory.gradient


def sampling(change):
    return lambda self, problem, memory, x, draw: SVRG_ESTIMATE(
        self, problem, memory, x, draw._replace(batch=change(draw.batch, problem, memory))
    )


def kept_batch(batch, problem, memory):
    return batch if getattr(memory, "batch", None) is None else memory.batch


def keep_the_batch(self, problem, memory, x, x_next, draw):
    following = SVRG_UPDATE(self, problem, memory, x, x_next, draw)
    batch = kept_batch(draw.batch, problem, memory) if following is memory else None
    return Snapshot(following.point, following.gradient, batch)


def updated_first(index_set):
    def estimate(self, problem, memory, x, draw):
        early = draw._replace(second=getattr(draw, index_set))
        return SAGA_ESTIMATE(
            self, problem, SAGA_UPDATE(self, problem, memory, x, x, early), x, draw
        )

    return estimate


def mean_over_batch(self, problem, memory, x, x_next, draw):
    right = SAGA_UPDATE(self, problem, memory, x, x_next, draw)
    change = (right.mean - memory.mean) * problem.n / self.batch_size
    return right._replace(mean=memory.mean + change)


def sag(self, problem, memory, x, draw):
    change = problem.grads(x, draw.batch) - memory.table.rows(draw.batch)
    return mean_row(change) * self.batch_size / problem.n + memory.mean


def with_two_sets(case, original=nodes.estimator_of):
    small = case.n ** (case.batch_size * case.n_steps) <= 16
    return replace(original(case), index_sets=2 if small else 1)


def keep_memory(self, problem, memory, x, x_next, draw):
    return memory


FAULTS = {
    "svrg-variance-identity": {
        "snapshot never refreshed": [(SVRG, "update", keep_memory)],
        "snapshot refreshed every step": [
            (
                SVRG,
                "update",
                lambda self, problem, memory, x, x_next, _: self.start(problem, x_next),
            )
        ],
        "plain SGD in disguise": [
            (SVRG, "estimate", lambda self, problem, memory, x, draw: problem.grad(x, draw.batch))
        ],
        "only the first index used": [(SVRG, "estimate", sampling(lambda b, *_: b[..., :1]))],
    },
    "svrg-variance": {
        "different index sets for the two terms": [
            (SVRG, "estimate", two_batches),
            (nodes, "estimator_of", with_two_sets),
        ],
    },
    "svrg-unbiased": {
        "stale full gradient": [(SVRG, "update", stale_gradient)],
        "snapshot gradient overwritten by logging": [(SVRG, "update", logging_overwrites)],
        "sum for mean": [(SVRG, "estimate", svrg_scaled(lambda self: self.batch_size))],
        "sign of the correction flipped": [(SVRG, "estimate", svrg_scaled(lambda self: -1))],
        "one batch reused all epoch": [
            (SVRG, "estimate", sampling(kept_batch)),
            (SVRG, "update", keep_the_batch),
        ],
        "last sample never drawn": [
            (SVRG, "estimate", sampling(lambda batch, problem, _: batch % (problem.n - 1)))
        ],
    },
    "saga-unbiased": {
        "table updated before use, at I": [(SAGA, "estimate", updated_first("batch"))],
        "table updated before use, at J": [(SAGA, "estimate", updated_first("second"))],
        "mean updated with 1/m": [(SAGA, "update", mean_over_batch)],
        "repeated index enters the mean twice": [(saga, "once_each", lambda values, idx: values)],
        "SAG's weight": [(SAGA, "estimate", sag)],
    },
    "saga-variance-identity": {
        "table never updated": [(SAGA, "update", keep_memory)],
        "table stores the next iterate": [
            (SAGA, "update", lambda self, p, memory, x, y, d: SAGA_UPDATE(self, p, memory, y, y, d))
        ],
    },
    "step-taken": {
        "prox without the step": [(loop, "prox_step", lambda p, x, v, s: p.prox(x - s * v, 1))],
        "prox before the step": [(loop, "prox_step", lambda p, x, v, s: p.prox(x, s) - s * v)],
        "step halved": [(loop, "prox_step", lambda p, x, v, s: p.prox(x - s * v / 2, s / 2))],
    },
    "prox-three-point": {
        "threshold halved": [(L1, "prox", lambda g, v, step: shrink(v, step * g.weight / 2))],
        "clip before shrink": [
            (L1Box, "prox", lambda g, v, step: shrink(clip(v, g.lower, g.upper), step * g.weight))
        ],
    },
}


@pytest.mark.parametrize(
    ("claim", "patches"),
    [
        pytest.param(claim, patches, id=fault)
        for claim, faults in FAULTS.items()
        for fault, patches in faults.items()
    ],
)
def test_fault_is_refuted(claim, patches, monkeypatch, seed):
    for patch in patches:
        monkeypatch.setattr(*patch)
    finding = check_claim(CATALOGUE[claim], seed=seed)
    assert finding.verdict == "refuted"
    assert finding.witness.exact
    assert not finding.expected


def test_a_step_that_leaves_the_domain_is_not_passed(monkeypatch, seed):
    monkeypatch.setattr(
        L1Box,
        "prox",
        lambda g, v, step: (
            shrink(v, step * g.weight) if np.any(step) else clip(v, g.lower, g.upper)
        ),
    )
    assert check_claim(CATALOGUE["prox-three-point"], seed=seed).verdict == "inconclusive"
