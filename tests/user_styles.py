"""Solvers in other styles: other memories, precisions, and ways to call the problem."""

import copy
import random

import numpy as np
import scipy.sparse
from user_samplers import short_last

from proxlemma.solvers import minimize


def saga_with_scalars(problem, w, config, use_prox=True, dtype=float):
    X, y, n, w = problem.X, problem.y, problem.n, w.astype(dtype)
    slopes, mean = np.zeros(n), np.zeros(problem.dim)
    for i in np.random.RandomState(config.seed).randint(n, size=config.n_steps):
        slope = problem.dloss(X[i] @ w, y[i])
        w -= config.step_size * ((slope - slopes[i]) * X[i] + mean)
        if use_prox:
            w[:] = problem.prox(w, config.step_size)
        mean += (slope - slopes[i]) * X[i] / n
        slopes[i] = slope
    return w


def saga_with_points(problem, x, config):
    """The paper's Algorithm 2: it stores points, and works on lists."""
    rng, n, m = random.Random(config.seed), problem.n, config.batch_size
    x = list(x)
    points = [x] * n
    for _ in range(config.n_steps):
        v = sum(problem.grad(points[j], j) for j in range(n)) / n
        for i in rng.choices(range(n), k=m):
            v += (problem.grad(x, i) - problem.grad(points[i], i)) / m
        for j in rng.choices(range(n), k=m):
            points[j] = x
        x = list(problem.prox(x - config.step_size * v, config.step_size))
    return x


def saga_in_single_precision(problem, x, config):
    rng, x = np.random.default_rng(config.seed), x.astype("f4")
    table = problem.grads(x, range(problem.n)).astype("f4")
    mean = table.mean(axis=0)
    for _ in range(config.n_steps):
        batch = rng.choice(problem.n, config.batch_size, replace=False)
        change = problem.grads(x, batch).astype("f4") - table[batch]
        x = x - config.step_size * (change.mean(axis=0) + mean)
        x = problem.prox(x, config.step_size).astype("f4")
        mean += change.sum(axis=0) / problem.n
        table[batch] += change
    return x


def lazy_saga(problem, w, config, forgets=False):
    """Sparse rows, no prox: a coordinate catches up only when a row needs it."""
    X, n, step = scipy.sparse.csr_array(problem.X), problem.n, config.step_size
    slopes, mean, updated = np.zeros(n), np.zeros(problem.dim), np.zeros(problem.dim)
    for t, i in enumerate(np.random.default_rng(config.seed).integers(n, size=config.n_steps)):
        used, row = (part[X.indptr[i] : X.indptr[i + 1]] for part in (X.indices, X.data))
        w[used] -= step * mean[used] * np.minimum(t - updated[used], 1 if forgets else t)
        change = problem.dloss(row @ w[used], problem.y[i]) - slopes[i]
        w[used] -= step * (change * row + mean[used])
        mean[used] += change * row / n
        slopes[i] += change
        updated[used] = t + 1
    return w - step * mean * (config.n_steps - updated)


def lazy_l1_saga(problem, w, config, crosses_zero=False):
    """The fault makes up for all missed steps in one, which is wrong if they pass through zero."""
    X, n, step = problem.X, problem.n, config.step_size
    slopes, mean, updated = np.zeros(n), np.zeros(problem.dim), np.zeros(problem.dim, int)

    def catch_up(k, t):
        missed, updated[k] = t - updated[k], t
        for length in [step * missed] if crosses_zero else [step] * missed:
            w[k] = problem.prox(w[k] - length * mean[k], length)

    for t, i in enumerate(np.random.default_rng(config.seed).integers(n, size=config.n_steps)):
        for k in (used := X[i].nonzero()[0]):
            catch_up(k, t)
        change = problem.dloss(X[i] @ w, problem.y[i]) - slopes[i]
        w[used] = problem.prox(w[used] - step * (change * X[i, used] + mean[used]), step)
        mean += change * X[i] / n
        slopes[i] += change
        updated[used] = t + 1
    for k in range(problem.dim):
        catch_up(k, config.n_steps)
    return w


def svrg_with_its_own_gradient(problem, w, config, refreshes=True):
    """It works on a copy of the problem, and asks it for gradients only to log them."""
    problem, rng = copy.deepcopy(problem), np.random.default_rng(config.seed)
    X, y, step = problem.X, problem.y, config.step_size
    for t in range(config.n_steps):
        if t == 0 or (refreshes and t % config.epoch_length == 0):
            snapshot, full = w, (X @ w - y) @ X / len(y)
        rows = X[rng.integers(len(y), size=config.batch_size)]
        w = problem.prox(w - step * (rows @ (w - snapshot) @ rows / len(rows) + full), step)
    problem.grad(w)
    return w


def svrg_on_rows(problem, w, config, dtype=float):
    """It shuffles the data in place, has its own soft threshold, and returns nothing."""
    X, y, w = problem.X.astype(dtype), problem.y.astype(dtype), w.astype(dtype)
    rng, threshold = np.random.default_rng(config.seed), config.step_size * problem.penalty.weight
    for _ in range(config.n_steps // config.epoch_length):
        order = rng.permutation(len(y))
        X[:], y[:] = X[order], y[order]
        snapshot, full = w.copy(), problem.grad_rows(w, X, y)
        for _ in range(config.epoch_length):
            k = rng.integers(len(y), size=config.batch_size)
            v = problem.grad_rows(w, X[k], y[k]) - problem.grad_rows(snapshot, X[k], y[k])
            w -= config.step_size * (v + full)
            w[:] = np.sign(w) * np.maximum(abs(w) - threshold, 0)


def svrg_with_stored_gradients(problem, x, config, copies=True):
    rng = np.random.default_rng(config.seed)
    for t in range(config.n_steps):
        if t % config.epoch_length == 0:
            snapshot, stored = x, [problem.grad(x, j) for j in range(problem.n)]
        v = np.mean(stored, axis=0)
        for i in rng.integers(problem.n, size=config.batch_size):
            old = stored[i] if copies else problem.grad(snapshot, i)
            v += (problem.grad(x, i) - old) / config.batch_size
        x -= config.step_size * v
        x[:] = problem.prox(x, config.step_size)
    return x


def sgd_in_single_precision(problem, x, config):
    """No prox, and nothing returned: its last step leaves no trace."""
    rng, x = np.random.default_rng(config.seed), x.astype("f4")
    for _ in range(config.n_steps):
        x -= config.step_size * problem.grad(x, rng.integers(problem.n, size=config.batch_size))


def svrg_without_a_draw_at_the_snapshot(problem, x, config):
    draws = short_last(np.random.default_rng(config.seed), problem.n, config.batch_size, config)
    for t in range(config.n_steps):
        if t % config.epoch_length == 0:
            snapshot, v = x, (full := problem.grad(x))
        else:
            v = problem.grad(x, batch := next(draws)) - problem.grad(snapshot, batch) + full
        x = problem.prox(x - config.step_size * v, config.step_size)


def prox_first(problem, x, config):
    for _ in range(config.n_steps):
        x = problem.prox(x, config.step_size)
        x = x - config.step_size * problem.grad(x)
    return x


def ours(problem, x0, config, method, **options):
    options |= {"epoch_length": config.epoch_length} if method == "svrg" else {}
    options |= {"step_size": config.step_size, "batch_size": config.batch_size}
    return minimize(problem, method, n_steps=config.n_steps, x0=x0, seed=config.seed, **options).x
