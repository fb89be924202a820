"""A ProxSAGA that converges, and is wrong; and the same code, fixed.

proxlemma check-solver examples/faulty_saga.py:faulty --method saga
proxlemma check-solver examples/faulty_saga.py:fixed --method saga
"""

import numpy as np

from proxlemma.verify import check_solver


def saga(grads, prox, x, n, step, batch_size, n_steps, seed, once_each):
    rng = np.random.default_rng(seed)
    table = grads(x, np.arange(n))
    mean = table.mean(axis=0)
    for _ in range(n_steps):
        batch = rng.integers(n, size=batch_size)
        fresh = grads(x, batch)
        change = fresh - table[batch]
        x = prox(x - step * (change.mean(axis=0) + mean), step)
        if once_each:  # the fix: a row of the table changes once, however often it was drawn
            change = change[np.unique(batch, return_index=True)[1]]
        mean += change.sum(axis=0) / n
        table[batch] = fresh
    return x


def faulty(problem, x0, config, once_each=False):
    settings = config.step_size, config.batch_size, config.n_steps, config.seed
    return saga(problem.grads, problem.prox, x0, problem.n, *settings, once_each)


def fixed(problem, x0, config):
    return faulty(problem, x0, config, once_each=True)


if __name__ == "__main__":
    print(check_solver(faulty, "saga"))
    print(check_solver(fixed, "saga"))
