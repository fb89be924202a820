"""Prox operators as people write them: (prox, value, options), and for a fault what is to blame."""

import math

import numpy as np

from proxlemma import solvers

GROUPS = ([0, 1], [2, 3])
WEIGHTS = np.array([0.0, 1.0, 2.0, 0.5])
MATRIX = {"shape": (3, 4)}


def soft(v, threshold):
    return np.sign(v) * np.maximum(abs(v) - threshold, 0)


def l1(x):
    return abs(x).sum()


def inside(condition):
    return 0.0 if condition else math.inf


def ball(v, step, radius=1):
    return v / max(1, np.linalg.norm(v) / radius)


def in_ball(x):
    return inside(np.linalg.norm(x) <= 1)


def simplex(v, step, total=1):
    levels = (np.cumsum(np.sort(v)[::-1]) - total) / np.arange(1, len(v) + 1)
    return np.maximum(v - levels.max(), 0)


def simplex_by_bisection(v, step):
    low, high = v.min() - 1, v.max()
    while high - low > 1e-5:
        middle = (low + high) / 2
        low, high = (middle, high) if np.maximum(v - middle, 0).sum() > 1 else (low, middle)
    return np.maximum(v - low, 0)


def on_simplex(x):
    return inside(x.min() >= 0 and abs(x.sum() - 1) <= 1e-9)


def l1_ball(v, step, always=False):
    return v if l1(v) <= 1 and not always else np.sign(v) * simplex(abs(v), step)


def groups(v, step, guard=1e-300):
    out = np.zeros(len(v))
    for group in GROUPS:
        length = np.linalg.norm(v[group])
        out[group] = v[group] / (length + guard) * max(length - step, 0)
    return out


def group_norm(x):
    return sum(np.linalg.norm(x[group]) for group in GROUPS)


def huber(x):
    return np.where(abs(x) <= 1, x**2 / 2, abs(x) - 0.5).sum()


def huber_prox(v, step, edge=1):
    return np.where(abs(v) <= 1 + edge * step, v / (1 + step), v - step * np.sign(v))


def singular_values(v, step, drop=0):
    left, values, right = np.linalg.svd(v, full_matrices=False)
    return left * soft(values, step) * (np.arange(len(values)) < len(values) - drop) @ right


def nuclear(x):
    return np.linalg.norm(x, "nuc")


def psd(v, step):
    values, vectors = np.linalg.eigh((v + v.T) / 2)
    return vectors * np.maximum(values, 0) @ vectors.T


def is_psd(x):
    return np.allclose(x, x.T) and np.linalg.eigvalsh(x).min() >= 0


def total_variation(v, step):
    """Projected gradient on the dual, stopped early."""
    difference, dual = np.diff(np.eye(len(v)), axis=0), np.zeros(len(v) - 1)
    while True:
        x = v - dual @ difference
        dual, old = np.clip(dual + difference @ x / 2.1, -step, step), dual
        if abs(dual - old).max() < 2e-6:
            return x


def in_place(v, step):
    v[:] = soft(v, step)
    return v


def clips_and_returns_none(v, step):
    np.clip(v, -1, 2, out=v)


def keeps_the_dtype(v, step):
    out = np.zeros_like(v)
    out[:] = v / (1 + step)
    return out


def noisy(v, step):
    return soft(v, step) + 1e-5 * np.sin(1e4 * v + 1)


class Ridge:
    def prox(self, x, tau):
        return x / (1 + 3 * tau)

    def value(self, x):
        return 1.5 * x @ x


OURS = [
    solvers.NoPenalty(),
    solvers.L1(0.3),
    solvers.L1(WEIGHTS),
    solvers.ElasticNet(0.5, 2),
    solvers.GroupL2(0.7, GROUPS),
    solvers.Box(-1, 0.5),
    solvers.L1Box(0.4, 0.5, 2),
    solvers.NonNegative(),
    solvers.Ball(2),
    solvers.NonNegativeBall(),
    solvers.Simplex(3),
]
CORRECT = {
    **{f"our {type(g).__name__} ({k})": (g, None, {}) for k, g in enumerate(OURS)},
    "soft threshold": (soft, l1, {}),
    "heavy weight": (lambda v, step: soft(v, 1e4 * step), lambda x: 1e4 * l1(x), {}),
    "light weight": (lambda v, step: soft(v, 1e-6 * step), lambda x: 1e-6 * l1(x) + 50, {}),
    "in place": (in_place, l1, {}),
    "returns None": (clips_and_returns_none, lambda x: inside(-1 <= min(x) <= max(x) <= 2), {}),
    "returns a list": (lambda v, step: [soft(each, step) for each in v], l1, {}),
    "float32": (lambda v, step: soft(v.astype("f4"), np.float32(step)), l1, {}),
    "float32 inside": (
        lambda v, t: soft(v.astype("f4"), t).tolist(),
        lambda x: l1(x.astype("f4")),
        {},
    ),
    "an object": (Ridge(), None, {}),
    "ball, strict value": (ball, in_ball, {}),
    "ball, lenient bool": (ball, lambda x: np.linalg.norm(x) <= 1 + 1e-6, {}),
    "simplex": (simplex, on_simplex, {}),
    "simplex, isclose": (simplex, lambda x: bool(np.isclose(x.sum(), 1) and min(x) >= -1e-8), {}),
    "simplex, exact sum": (simplex, lambda x: inside(x.sum() == 1 and x.min() >= 0), {}),
    "l1 ball": (l1_ball, lambda x: inside(l1(x) <= 1), {}),
    "groups": (groups, group_norm, {}),
    "huber": (huber_prox, huber, {}),
    "barrier": (lambda v, t: (v + np.sqrt(v**2 + 4 * t)) / 2, lambda x: -sum(map(math.log, x)), {}),
    "nuclear norm": (singular_values, nuclear, MATRIX),
    "psd cone": (psd, is_psd, {"shape": (3, 3)}),
    "long vector": (soft, l1, {"shape": 300}),
    "noisy": (noisy, l1, {"tol": 1e-5}),
    "total variation": (total_variation, lambda x: l1(np.diff(x)), {"tol": 1e-4, "shape": 3}),
    "bisection": (simplex_by_bisection, on_simplex, {"tol": 1e-4}),
}
FAULTY = {
    "threshold lacks the step": (lambda v, t: soft(v, 0.5), lambda x: l1(x) / 2, {}, "prox"),
    "light, lacks the step": (lambda v, t: soft(v, 1e-4), lambda x: l1(x) / 1e4, {}, "prox"),
    "light, clip before shrink": (
        lambda v, t: soft(np.clip(v, -1, 1), t / 1e4),
        lambda x: l1(x) / 1e4 + inside(abs(x).max() <= 1),
        {},
        "prox",
    ),
    "threshold squares the step": (lambda v, t: soft(v, t * t), l1, {}, "prox"),
    "threshold halved": (lambda v, t: soft(v, t / 2), l1, {}, "mismatch"),
    "factor 2": (lambda v, t: v / (1 + t), lambda x: x @ x, {}, "mismatch"),
    "factor 1.01": (lambda v, t: v / (1 + 2.02 * t), lambda x: x @ x, {}, "mismatch"),
    "light weight doubled": (lambda v, t: soft(v, 2e-5 * t), lambda x: l1(x) / 1e5, {}, "mismatch"),
    "elastic net": (lambda v, t: soft(v / (1 + t), t), lambda x: l1(x) + x @ x / 2, {}, "prox"),
    "zero group gives NaN": (lambda v, t: groups(v, t, 0), group_norm, {}, "non-finite"),
    "groups shrunk by entry": (soft, group_norm, {}, "mismatch"),
    "weights misindexed": (
        lambda v, t: soft(v, t * WEIGHTS[::-1]),
        lambda x: WEIGHTS @ abs(x),
        {},
        "mismatch",
    ),
    "huber between regimes": (lambda v, t: huber_prox(v, t, 0), huber, {}, "prox"),
    "feasible point moved": (lambda v, t: l1_ball(v, t, True), lambda x: l1(x) <= 1, {}, "prox"),
    "simplex misses 1": (lambda v, t: np.maximum(v - (v.sum() - 1) / 4, 0), on_simplex, {}, "prox"),
    "simplex of another size": (lambda v, t: simplex(v, t, 2), on_simplex, {}, "mismatch"),
    "ball too small": (lambda v, t: ball(v, t, 0.99), in_ball, {}, "mismatch"),
    "ball too large": (lambda v, t: ball(v, t, 1.01), in_ball, {}, "mismatch"),
    "large ball scaled twice": (lambda v, t: v / max(1, v @ v / 1e8), None, {}, "prox"),
    "integers truncated": (keeps_the_dtype, lambda x: x @ x / 2, {}, "integer"),
    "clip before shrink": (
        lambda v, t: soft(np.clip(v, -1, 1), t),
        lambda x: l1(x) + inside(abs(x).max() <= 1),
        {},
        "prox",
    ),
    "project before clipping": (
        lambda v, t: np.maximum(ball(v, t), 0),
        lambda x: in_ball(x) + inside(x.min() >= 0),
        {},
        "prox",
    ),
    "ties": (lambda v, t: np.where(abs(v) == t, v, soft(v, t)), l1, {}, "prox"),
    "a singular value lost": (lambda v, t: singular_values(v, t, 1), nuclear, MATRIX, "prox"),
    "value leaves out the ball": (ball, lambda x: 0, {}, "value"),
    "value leaves out x ≥ 0": (lambda v, t: np.maximum(v - t, 0), l1, {}, "value"),
    "value is not convex": (soft, lambda x: np.sqrt(abs(x)).sum(), {}, "value"),
    "value is NaN at zero": (soft, lambda x: (x * x / abs(x)).sum(), {}, "value"),
    "value is not summed": (soft, abs, {}, "value"),
    "hard threshold": (lambda v, t: v * (v * v > 2 * t), np.count_nonzero, {}, "nonconvex"),
    "flattens": (lambda v, t: soft(v, t).ravel(), l1, MATRIX, "shape"),
    "returns a pair": (lambda v, t: (soft(v, t), 0.0), l1, {}, "shape"),
    "forgets to return": (lambda v, t: None, None, {}, "prox"),
    "crashes": (lambda v, t: soft(v, t) + 0 * v[v > 0][0], l1, {}, "crash"),
    "noisier than tol": (noisy, l1, {"tol": 1e-7}, "inexact"),
}
