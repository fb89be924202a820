"""The measurements behind the figures. Every bound is the right side of a claim, evaluated."""

import numpy as np

from ...solvers.errors import whole
from ..results import Results, envelope
from . import exact, sampled


def run_studies(seed: int = 0) -> Results:
    rng = np.random.default_rng(whole("seed", seed, least=0))
    studies = [
        sampled.svrg_under_both_bounds(rng),
        sampled.saga_under_both_bounds(rng),
        sampled.variance_by_batch_size(rng),
        exact.noise_floor(),
        exact.restarts_under_pl(),
        sampled.growing_batches(rng),
        exact.long_epochs_break_the_bound(),
        exact.long_epochs_diverge(),
    ]
    return envelope("studies", seed, {"studies": studies})
