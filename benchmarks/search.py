"""Speed of the float search, and of many paths at once beside a path-by-path NumPy loop."""

import timeit

import numpy as np

from proxlemma.solvers import L1, Quadratic, minimize
from proxlemma.verify import CATALOGUE
from proxlemma.verify.claim import several
from proxlemma.verify.effort import BUDGETS
from proxlemma.verify.gauge import gauge_at

LEMMAS = ["prox-step", "svrg-variance", "saga-variance", "prox-three-point", "smoothness-bounds"]
LEMMAS += ["sum-of-squares", "descent-sharp"]
STEP, WEIGHT = 0.05, 0.1


def seconds(work, repeat=3):
    return min(timeit.repeat(work, number=1, repeat=repeat))


def lemma_rates(claim, rng):
    """Drawing the numbers, building the problems and gauging them, over random layouts."""
    spaces = several(claim.cases) * (24 // len(several(claim.cases)))
    layouts = [space.layout([rng.integers(len(axis)) for axis in space.axes]) for space in spaces]
    count = BUDGETS[layouts[0].settings.get("engine", "direct")].instances

    def sweep():
        return [gauge_at(claim, x, x.positions("generic", rng, count)) for x in layouts]

    elapsed = seconds(sweep)
    return len(layouts) * count / elapsed, sum(gauge.met.size for gauge in sweep()) / elapsed


def path_by_path(hessians, slopes, n_steps, rng):
    n, dim = slopes.shape
    x, mean_hessian, mean_slope = np.ones(dim), hessians.mean(axis=0), slopes.mean(axis=0)
    for t, i in enumerate(rng.integers(n, size=n_steps)):
        if t % n == 0:
            snapshot, full = x, mean_hessian @ x + mean_slope
        v = (hessians[i] @ x + slopes[i]) - (hessians[i] @ snapshot + slopes[i]) + full
        u = x - STEP * v
        x = np.sign(u) * np.maximum(np.abs(u) - STEP * WEIGHT, 0)
    return x


def step_rates(n, dim, rng, paths=4096, n_steps=256):
    half = rng.normal(size=(n, dim, dim)) / dim
    hessians, slopes = half @ half.swapaxes(1, 2), rng.normal(size=(n, dim))
    problem = Quadratic(hessians, slopes, L1(WEIGHT))
    options = {"step_size": STEP, "n_steps": n_steps, "x0": np.ones(dim), "paths": paths}
    ours = paths * n_steps / seconds(lambda: minimize(problem, "svrg", **options), 5)
    return ours, 20000 / seconds(lambda: path_by_path(hessians, slopes, 20000, rng), 5)


rng = np.random.default_rng(0)
print("| claim | problems a second | instances of the inequality a second |\n|---|---|---|")
for name in LEMMAS:
    problems, instances = lemma_rates(CATALOGUE[name], rng)
    print(f"| {name} | {problems:,.0f} | {instances:,.0f} |")
print(
    "\n| ProxSVRG | 4096 paths at once, steps a second | path by path | ratio |\n|---|---|---|---|"
)
for n, dim in [(2, 1), (4, 2), (8, 4), (64, 8)]:
    ours, plain = step_rates(n, dim, rng)
    print(f"| n = {n}, d = {dim} | {ours:,.0f} | {plain:,.0f} | {ours / plain:.0f} |")
