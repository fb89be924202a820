"""One test per claim: `pytest -k svrg-rate` validates Theorem 1."""

import pytest

from proxlemma.verify import CATALOGUE, check_claim
from proxlemma.verify.run import assert_expected

# A search that cannot come this close could not see a constant that is slightly wrong.
ATTAINED = [
    *("prox-step", "svrg-variance", "saga-variance", "prox-three-point", "smoothness-bounds"),
    *("sum-of-squares", "descent-sharp", "young-step", "lyapunov-split"),
]
LEAST_TIGHTNESS = dict.fromkeys(ATTAINED, 0.999) | {"svrg-rate": 0.48, "svrg-rate-sharp": 0.99}


@pytest.mark.parametrize("name", CATALOGUE)
def test_claim(name, seed, request):
    effort = request.config.getoption("effort")
    finding = check_claim(CATALOGUE[name], effort=effort, seed=seed)
    request.node.user_properties.append(("finding", finding.to_dict()))
    assert_expected(finding, effort, seed)
    if finding.witness:
        assert finding.witness.exact
    elif finding.tightness is not None:
        assert LEAST_TIGHTNESS.get(name, 0) <= finding.tightness <= 1
