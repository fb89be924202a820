"""Monte Carlo that can refute, at a known error rate, and can never confirm.

A rare huge value may be missing from any sample, so a low sample mean shows nothing. A high one
does: if X ≥ 0 and E X ≤ bound, a gambler who stakes on X/bound plays a game that is at best fair,
and by Ville's inequality reaches wealth 1/α with probability at most α.
"""

from dataclasses import dataclass

import numpy as np

from ..solvers.arrays import Array

RUN_ERROR_RATE = 1e-6
MOST_CLAIMS = 1000  # in one run; each claim makes at most one test
TEST_ERROR_RATE = RUN_ERROR_RATE / MOST_CLAIMS
STAKES = np.concatenate([2.0 ** -np.arange(1, 12), 1 - 2.0 ** -np.arange(2, 8)])
ROUNDING = 1e-9


@dataclass(frozen=True)
class Samples:
    """What a measure returns in place of an expectation: independent draws of X ≥ 0."""

    values: Array


def mean_exceeds(samples: Array, bound: float, error_rate: float = TEST_ERROR_RATE) -> bool:
    """True with probability at most `error_rate` if the mean is at most `bound`."""
    if not (bound > 0 and np.all((samples >= 0) & np.isfinite(samples))):
        return False
    returns = samples / (bound * (1 + ROUNDING)) - 1
    log_wealth = np.cumsum(np.log1p(STAKES[:, None] * returns), axis=1)
    mixture = np.logaddexp.reduce(log_wealth, axis=0) - np.log(len(STAKES))
    return bool(mixture.max() >= -np.log(error_rate))
