"""Solvers as people write them, with faults that can be planted."""

import random

import numpy as np
import scipy.sparse
from user_samplers import short_last, with_replacement

from proxlemma.solvers import minimize

# One function per method; `fault` plants a mistake.


def log_everything(problem, x, config, rng):
    problem.value(x)
    full = sum(problem.grad(x, j) for j in range(problem.n)) / problem.n
    problem.value(problem.prox(x - config.step_size * full, config.step_size))
    problem.prox(x - problem.grad(x), 1)
    noisy = problem.grads(x, rng.integers(problem.n, size=config.batch_size)).mean(axis=0)
    problem.prox(x - config.step_size * noisy, config.step_size)
    problem.grad(x + rng.standard_normal(problem.dim))


def take_step(problem, x, v, step, fault):
    match fault:
        case "prox without the step":
            return problem.prox(x - step * v, 1)
        case "prox before the step":
            return problem.prox(x, step) - step * v
        case "step halved":
            return problem.prox(x - step / 2 * v, step / 2)
        case "step 1% too long":
            return problem.prox(x - 1.01 * step * v, 1.01 * step)
        case "threshold halved":
            return problem.prox(x - step * v, step / 2)
        case "prox twice":
            return problem.prox(problem.prox(x - step * v, step), step)
        case "no prox":
            return x - step * v
        case "uphill":
            return problem.prox(x + step * v, step)
    return problem.prox(x - step * v, step)


def gd(problem, x, config, fault=None, log=False):
    for _ in range(config.n_steps):
        if log:
            log_everything(problem, x, config, np.random.default_rng(0))
        v = problem.grad(x, range(problem.n - 1) if fault == "last sample left out" else None)
        x = take_step(problem, x, v, config.step_size, fault)
    return x


def sgd(problem, x, config, fault=None, sampler=with_replacement, log=False):
    rng = np.random.default_rng(config.seed)
    draws, path = sampler(rng, problem.n, config.batch_size, config), [x]
    for t in range(config.n_steps + {"one step short": -1, "too many steps": 9}.get(fault, 0)):
        rows = problem.grads(x, next(draws))
        count = {"sum": 1, "short batch": config.batch_size}.get(fault, len(rows))
        step = config.step_size / (1 + (t // problem.n if fault == "decay" else 0))
        v = rows.sum(axis=0) / count
        if fault == "momentum":
            v = v - 0.1 * (x - path[-2:][0]) / step
        x = take_step(problem, x, v, step, fault)
        path.append(x)
        if log:
            log_everything(problem, x, config, rng)
    return {"returns x0": path[0], "returns the mean": np.mean(path, axis=0)}.get(fault, x)


def svrg(problem, x, config, fault=None, sampler=with_replacement, log=False, snapshot="last"):
    rng, length = np.random.default_rng(config.seed), config.epoch_length
    draws = sampler(rng, problem.n, config.batch_size, config)
    anchor, full = x, problem.grad(x)
    for _ in range(config.n_steps // length):
        path = [x]
        for k in range(length):
            if log:
                log_everything(problem, x, config, rng)
            if fault == "refreshed every step":
                anchor, full = x, problem.grad(x)
            batch = next(draws)
            other = next(draws) if fault == "different index sets" else batch
            here, there = problem.grad(x, batch), problem.grad(anchor, other)
            weight = {"sum": len(batch), "sign flipped": -1}.get(fault, 1)
            v = here if fault == "plain SGD" else weight * (here - there) + full
            x = take_step(problem, x, v, config.step_size, fault)
            path.append(x)
            if fault == "overwritten by logging" and k == 1:
                full = problem.grad(x)
        choices = {"last": x, "mean": np.mean(path[1:], 0), "mean before": np.mean(path[:-1], 0)}
        choices |= {"random": path[rng.integers(length)], "last but one": path[-2]}
        if fault != "never refreshed":
            anchor = choices[snapshot.removesuffix(", restart")]
        x = anchor if snapshot.endswith("restart") else x
        full = full if fault == "stale full gradient" else problem.grad(anchor)
    return x


def saga(problem, x, config, fault=None, sampler=with_replacement, log=False, sets=1, zero=False):
    rng, n = np.random.default_rng(config.seed), problem.n
    draws = [sampler(rng, n, config.batch_size, config) for _ in range(sets)]
    table = np.zeros((n, problem.dim)) if zero else problem.grads(x, np.arange(n))
    mean = table.mean(axis=0)

    def refresh(point, second):
        nonlocal mean
        rows = second if fault == "repeat enters twice" else np.unique(second)
        rows = rows[-1:] if fault == "one row refreshed" else rows
        fresh = problem.grads(point, rows)
        count = {"mean with 1/m": config.batch_size, "mean never updated": np.inf}.get(fault, n)
        mean = mean + (fresh - table[rows]).sum(axis=0) / count
        table[rows] = table[rows] if fault == "rows never stored" else fresh

    for t in range(config.n_steps):
        batch = next(draws[0])
        second = batch if sets == 1 else next(draws[1])
        if fault == "updated before use":
            refresh(x, second)
        change = problem.grads(x, batch) - table[batch]
        count = {"SAG": n, "sum": 1}.get(fault, len(batch))
        x_next = take_step(problem, x, change.sum(axis=0) / count + mean, config.step_size, fault)
        if log:
            log_everything(problem, x_next, config, rng)
        if fault not in ("updated before use", "never updated"):
            refresh(x_next if fault == "stores the next iterate" else x, second)
        if fault == "stops when standing still" and t % 5 == 4 and np.array_equal(x, x_next):
            break
        x = x_next
    return x


# Other styles.


def saga_with_scalars(problem, w, config, use_prox=True):
    X, y, n = problem.X, problem.y, problem.n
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
