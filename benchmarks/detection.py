"""Which planted faults the catalogue catches, beside a plain Monte Carlo check of Theorem 1.

The plain check is the obvious harness: on random problems, at the largest step that the theorem
allows, average ‖G‖² over 1,000 paths, and complain if the mean is three standard errors above
the bound.

    python benchmarks/detection.py [SEEDS]
"""

import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from proxlemma.verify import CATALOGUE, check_claim
from proxlemma.verify.claims.runs import samples, shapes
from proxlemma.verify.evaluate import Floats
from proxlemma.verify.symbols import S

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import test_planted_in_solvers as solver_faults
import test_planted_in_statements as statement_faults

SEEDS = range(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
PROBLEMS = 10
SIZES = shapes("n batch_size epoch_length n_steps", (8, 4, 2, 40))
STEPS = {"svrg": Fraction(39, 100), "saga": Fraction(22, 100)}


def interval(claim, case):
    """Mean ± 3 standard errors, over the bound."""
    values = claim.measure(case.in_floats())
    each = values[S].values / Floats(values, claim.where)(claim.then.rhs)
    margin = 3 * each.std() / np.sqrt(each.size)
    return each.mean() - margin, each.mean() + margin


def monte_carlo_complains(claim, method, seed):
    options = {"paths": 1000, "seed": seed, "rho": STEPS[method], "index_sets": 2}
    space = samples(method, SIZES, penalty=("l1", "l1-box"), sampling="with-replacement", **options)
    rng = np.random.default_rng(seed)
    for _ in range(PROBLEMS):
        layout = space.layout([rng.integers(len(axis)) for axis in space.axes])
        with np.errstate(all="ignore"):
            if interval(claim, layout.at(layout.positions("generic", rng, 1)[0]))[0] > 1:
                return True
    return False


def solver_trials(seed):
    for name, faults in solver_faults.FAULTS.items():
        method = "saga" if name.startswith("saga") else "svrg"
        for patches in faults.values():
            with pytest.MonkeyPatch.context() as patcher:
                for patch in patches:
                    patcher.setattr(*patch)
                ours = check_claim(CATALOGUE[name], seed=seed).verdict == "refuted"
                yield ours, monte_carlo_complains(CATALOGUE[f"{method}-rate"], method, seed)


def lemma_trials(seed):
    for name in ("prox-step", "svrg-variance", "saga-variance", "prox-three-point"):
        for factor in (Fraction(99, 100), Fraction(9, 10), Fraction(1, 2)):
            claim = statement_faults.tightened(name, factor)
            yield check_claim(claim, seed=seed).verdict == "refuted", None


def other_trials(seed):
    for claim in statement_faults.FAULTS.values():
        method = "saga" if claim.name.startswith("saga") else "svrg"
        plain = (
            monte_carlo_complains(claim, method, seed)
            if "-rate" in claim.name and "sgd" not in claim.name
            else None
        )
        yield check_claim(claim, seed=seed).verdict == "refuted", plain


def share(outcomes):
    tried = [each for each in outcomes if each is not None]
    return f"{sum(tried)} of {len(tried)}" if tried else "does not apply"


print("| planted fault, over all seeds | proxlemma | plain Monte Carlo |\n|---|---|---|")
for label, trials in {
    "in a solver": solver_trials,
    "a lemma's constant 1%, 10% or 50% too small": lemma_trials,
    "any other false statement": other_trials,
}.items():
    ours, plain = zip(*(trial for seed in SEEDS for trial in trials(seed)), strict=True)
    print(f"| {label} | {share(ours)} | {share(plain)} |", flush=True)

false = statement_faults.NO_STEP_CONDITION
spots = [statement_faults.blind_spot(engine="sampled", paths=1000, seed=k) for k in range(200)]
held = [check_claim(replace(false, cases=(), hard_cases=[x])).verdict == "held" for x in spots]
fooled = [interval(false, case)[1] <= 1 for case in spots]
print(f"| the blind spot, sampled, and reported to hold | {share(held)} | {share(fooled)} |")
