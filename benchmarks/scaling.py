"""How time and memory grow with the rows, and what other shapes and batch sizes cost.

    python benchmarks/scaling.py

Three epochs of ℓ₁ logistic regression: the least CPU time of three runs, and the most memory
held beside the data, from building the problem to the result.
"""

import time
import tracemalloc

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from proxlemma.solvers import L1, LinearProblem, minimize

SHAPES = [  # rows, features, non-zeros in a row (None if dense), batch size
    (20_000, 100, None, 1),
    (20_000, 100, None, 64),
    (200_000, 5, None, 1),
    (200, 20_000, None, 1),
    (30_000, 120, 14, 1),
    (20_000, 47_000, 75, 1),
    (20_000, 47_000, 75, 16),
    (20_000, 2_000_000, 30, 1),
]


def data(n, dim, non_zeros, rng):
    if non_zeros is None:
        X = rng.normal(size=(n, dim))
        return X, X.nbytes
    X = sparse.random_array((n, dim), density=non_zeros / dim, format="csr", rng=rng)
    return X, X.data.nbytes + X.indices.nbytes + X.indptr.nbytes


def solve(X, y, method, batch_size):
    problem = LinearProblem(X, y, "logistic", L1(1e-5))
    options = {"step_size": 1 / (3 * problem.lipschitz), "batch_size": batch_size}
    began = time.process_time()
    minimize(problem, method, n_steps=3 * problem.n // batch_size, **options)
    return time.process_time() - began


def measure(n, dim, non_zeros, batch_size):
    rng = np.random.default_rng(0)
    (X, size), y = data(n, dim, non_zeros, rng), rng.choice([-1.0, 1.0], n)
    times = [min(solve(X, y, each, batch_size) for _ in range(3)) for each in ("saga", "svrg")]
    tracemalloc.start()
    solve(X, y, "saga", batch_size)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return *(1e3 * seconds for seconds in times), size / 1e6, peak / 1e6


def main():
    print("| n × d, non-zeros a row | batch | SAGA ms | SVRG ms | data MB | MB beside it |")
    print("|---|---|---|---|---|---|")
    for n, dim, non_zeros, batch_size in SHAPES:
        small, large = (measure(rows, dim, non_zeros, batch_size) for rows in (n, 10 * n))
        cells = (f"{a:.1f} → {b:.1f} ({b / a:.1f}×)" for a, b in zip(small, large, strict=True))
        shape = f"{n:,} → {10 * n:,} × {dim:,}, {non_zeros or 'dense'}"
        print("|", " | ".join((shape, str(batch_size), *cells)), "|", flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
