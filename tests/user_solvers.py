"""One solver per method, as people write them; `fault` plants a mistake."""

import numpy as np
from user_samplers import with_replacement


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
        case "clipped at 30":
            return problem.prox(np.clip(x - step * v, -30, 30), step)
        case "no prox where v is 0":
            return np.where(v == 0, x, problem.prox(x - step * v, step))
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
    extra = {"one step short": -1, "one step more": 1, "too many steps": 9}.get(fault, 0)
    for t in range(config.n_steps + extra):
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
