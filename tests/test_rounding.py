"""Rounding makes true lemmas look false in floats. It must never reach a verdict."""

import numpy as np

from proxlemma.verify import CATALOGUE
from proxlemma.verify.claim import several
from proxlemma.verify.gauge import gauge_at
from proxlemma.verify.judge import judge

LEMMAS = ["prox-step", "svrg-variance", "saga-variance", "prox-three-point", "smoothness-bounds"]
LEMMAS += ["sum-of-squares", "descent-sharp", "young-step"]


def test_no_false_refutation_at_scales_from_1e_minus_8_to_1e8(seed):
    rng, cases, alarms = np.random.default_rng(seed), 0, 0
    while cases < 10_000:
        for claim in map(CATALOGUE.get, LEMMAS):
            spaces = several(claim.cases)
            space = spaces[rng.integers(len(spaces))]
            layout = space.layout([rng.integers(len(axis)) for axis in space.axes]).rescaled(rng)
            positions = np.vstack([layout.positions(s, rng, 10) for s in ("generic", "extremal")])
            gauge = gauge_at(claim, layout, positions)
            cases += gauge.counted.sum()
            for position in positions[gauge.tightness() > 1]:
                alarms += 1
                assert judge(claim, layout.at(position)).witness is None
    assert alarms > 100, "the cases are too tame to test anything"
