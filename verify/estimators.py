"""Your own estimator: its exact bias, and the best constant found in a bound on its error."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import sympy

from ..solvers.arrays import Array, Scalar, squared_norm
from ..solvers.errors import BadInput, positive, whole
from ..solvers.estimator import Estimator
from ..solvers.loop import prox_step
from .case import Case, space
from .claim import Claim
from .claims.common import CONVEX_PENALTY, EACH_SMOOTH, start_of, step_of
from .claims.runs import RHO
from .effort import Effort
from .finding import Finding
from .judge import judge
from .ranges import POINT
from .results import Results, envelope
from .search import Search
from .summary import finding_in_words
from .symbols import Expr, L, c, m, quantity, variance
from .tree import branching, every_draw
from .typeset import typeset
from .verdict import check_claim

Distance = Callable[[Any, Array], Scalar]
EFFORT = Effort(layouts=6, examples=0, climbs=1, patience=0.4)
MOST_LEAVES, MOST_STEPS, MOST_DRAWS = 64, 6, 100
UNBOUNDED = 2**20

bias = quantity("bias", "‖E[v] − ∇f(y)‖²", r"\left\|\mathbb{E}[v] - \nabla f(y)\right\|^2")
distance = quantity("distance", "distance", r"\text{distance}", "your distance(memory, y)")
errors = quantity(
    "errors", "Σ E‖∇f(y_t) − v_t‖²", r"\sum_t \mathbb{E}\left\|\nabla f(y_t) - v_t\right\|^2"
)
strides = quantity(
    "strides", "Σ E‖y_(t+1) − y_t‖²", r"\sum_t \mathbb{E}\left\|y_{t+1} - y_t\right\|^2"
)


@dataclass(frozen=True)
class EstimatorCheck:
    name: str
    unbiased: Finding  # of the claim that E[v] = ∇f(y) at every node
    bias: float  # ‖E[v] − ∇f(y)‖ on that finding's witness; 0 if it has none
    bound: Expr  # in the symbol c
    constant: float | None  # no smaller c can be right; None if no c is
    claimed: Finding | None  # of the bound, at the constant that you stated
    n_steps: int  # the depth of the deepest tree

    def to_dict(self) -> Results:
        findings = [each.to_dict() for each in (self.unbiased, self.claimed) if each]
        body = {"name": self.name, "bias": self.bias, "bound": typeset(self.bound)._asdict()}
        more = {"constant": self.constant, "n_steps": self.n_steps, "findings": findings}
        return envelope("check-estimator", None, body | more | {"summary": self._summary()})

    def _summary(self) -> list[str]:
        verdicts = {"held": "no bias found", "refuted": f"biased, by {self.bias:.4g} on a witness"}
        best = "no constant c works" if self.constant is None else f"c ≥ {self.constant:.4g}"
        stated = [f"at the stated c: {self.claimed.verdict}"] if self.claimed else []
        return [
            f"{self.name}, over trees of up to {self.n_steps} steps",
            verdicts.get(self.unbiased.verdict, f"bias inconclusive: {self.unbiased.reason}"),
            f"{typeset(self.bound).text}: {best}",
            *stated,
        ]

    def __str__(self) -> str:
        return "\n  ".join(self._summary())


class Node(NamedTuple):
    chance: Fraction
    bias: Scalar
    error: Scalar
    stride: Scalar
    distance: Scalar


def check_estimator(
    estimator: Estimator,
    *,
    distance: Distance | None = None,
    constant: float | Fraction | None = None,
    seed: int = 0,
) -> EstimatorCheck:
    """Follow every draw of an estimator, one path at a time, on small sums.

    With `distance(memory, x)`, a squared distance, the bound is E‖∇f − v‖² ≤ c·(L²/m)·distance at
    every node. Without, it is Σ E‖∇f − v‖² ≤ c·L²·Σ E‖step‖², whose c is the K of the sharp rates.
    If you state the `constant`, the bound is also tested as a claim.
    """
    if not isinstance(estimator, Estimator):
        raise BadInput(f"estimator must be an instance of an Estimator, not {estimator!r}")
    name, seed, sizes = type(estimator).__name__, whole("seed", seed, 0), _sizes(estimator)
    start = {"engine": "tree", "y0": POINT, "rho": RHO}
    unbiased = Claim(
        f"{name}-unbiased",
        assumes=(EACH_SMOOTH, CONVEX_PENALTY),
        then=sympy.Eq(bias, 0),
        cases=(
            space(sizes[:1], family="quadratic", penalty="none", dim=1, **start),
            space(sizes, family=("kinked", "quadratic"), penalty="l1", dim=(1, 2), **start),
        ),
        hard_cases=[_pinned(sizes[0])],
        measure=lambda case: _measure(case, estimator, distance),
    )
    bound = _bound(distance is not None)

    def bounded(value: Expr) -> Claim:
        return replace(unbiased, name=f"{name}-variance", then=bound.subs(c, value))

    finding, claimed = check_claim(unbiased, effort=EFFORT, seed=seed), None
    if constant is not None:
        stated = bounded(positive("constant", constant, or_zero=True))
        claimed = check_claim(stated, effort=EFFORT, seed=seed)
    size = float(Fraction(finding.witness.lhs)) ** 0.5 if finding.witness else 0.0
    best = _best_constant(bounded(UNBOUNDED), seed)
    return EstimatorCheck(name, finding, size, bound, best, claimed, sizes[0]["n_steps"])


def assert_estimator(
    estimator: Estimator, *, unbiased: bool = True, **options: Any
) -> EstimatorCheck:
    """Fail a test if the estimator is biased (unless `unbiased` is False) or its bound fails."""
    __tracebackhide__ = True
    result = check_estimator(estimator, **options)
    for finding in (result.unbiased if unbiased else None, result.claimed):
        if finding and not finding.expected:
            raise AssertionError("\n".join([str(result), *finding_in_words(finding.to_dict())]))
    if result.constant is None:
        raise AssertionError(str(result))
    return result


def _pinned(size: dict[str, int]) -> Case:
    """The components disagree, yet the penalty holds every iterate at the minimiser."""
    ones = np.ones((size["n"], 1))
    slopes = np.resize([1.0, -1.0], ones.shape)
    numbers = {"curvature": ones, "mirrors": ones, "slopes": slopes, "weights": [4.0]}
    settings = {"family": "quadratic", "penalty": "l1", "dim": 1, "engine": "tree", **size}
    return Case(settings, numbers | {"y0": [0.0], "rho": 0.5})


def _bound(at_each_node: bool) -> Expr:
    if at_each_node:
        return variance <= c * L**2 / m * distance
    return errors <= c * L**2 * strides


def _sizes(estimator: Estimator) -> list[dict[str, int]]:
    least = 2 if estimator.sampling == "with-replacement" else estimator.batch_size + 1
    if estimator.batch_size > 6 or branching(estimator, least, 0) > MOST_DRAWS:
        raise BadInput(f"a step may have at most {MOST_DRAWS} draws: use a batch_size of 1 or 2")
    sizes = []
    for n in (least, least + 1):
        leaves = np.cumprod([float(branching(estimator, n, t)) for t in range(MOST_STEPS)])
        sizes.append({"n": n, "n_steps": int(np.sum(leaves <= MOST_LEAVES))})
    # A table first changes in the second step, so its faults first show in the third.
    sizes[0]["n_steps"] = max(sizes[0]["n_steps"], 3 if branching(estimator, least, 0) <= 16 else 2)
    return [size for size in sizes if size["n_steps"] >= 2]


def _best_constant(claim: Claim, seed: int) -> float | None:
    leads = sorted(Search(claim, EFFORT, seed).run().leads, key=lambda lead: -lead.tightness)
    judgements = [judge(claim, lead.case) for lead in leads[:3]]
    if any(each.witness for each in judgements):
        return None
    return UNBOUNDED * max((each.tightness or 0 for each in judgements), default=0.0)


def _measure(case: Case, estimator: Estimator, measured: Distance | None) -> dict[Any, Any]:
    y0 = start_of(case)
    draws = [every_draw(estimator, case.n, t) for t in range(case.n_steps)]
    walk = _Walk(case, estimator, measured, draws)
    nodes = list(walk.below(estimator.start(case.problem, y0.copy()), y0, 0, Fraction(1)))
    return {
        bias: [node.bias for node in nodes],
        variance: [node.error for node in nodes],
        distance: [node.distance for node in nodes],
        errors: sum(node.error * node.chance for node in nodes),
        strides: sum(node.stride * node.chance for node in nodes),
        **{L: case.problem.lipschitz, m: estimator.batch_size, "y0": y0},
    }


class _Walk(NamedTuple):
    """Hands the estimator single points and copies, so its code may branch and work in place."""

    case: Case
    estimator: Estimator
    distance: Distance | None
    draws: list[list[Any]]

    def below(self, memory: Any, x: Array, t: int, chance: Fraction) -> Iterator[Node]:
        problem, step = self.case.problem, step_of(self.case)
        full, total = problem.grad(x), sum(odds for _, odds in self.draws[t])
        mean_error, error, stride = 0 * x, 0, 0
        for draw, odds in self.draws[t]:
            own = deepcopy(memory, {id(problem): problem})
            v = np.asarray(self.estimator.estimate(problem, own, x.copy(), draw))
            if v.shape != x.shape:
                raise BadInput(f"estimate returned shape {v.shape} for a point of shape {x.shape}")
            x_next = prox_step(problem, x, v, step)
            mean_error = mean_error + (v - full) * odds / total
            error += squared_norm(v - full) * odds / total
            stride += squared_norm(x_next - x) * odds / total
            if t + 1 < len(self.draws):
                own = self.estimator.update(problem, own, x.copy(), x_next.copy(), draw)
                yield from self.below(own, x_next, t + 1, chance * odds / total)
        measured = self.distance(memory, x.copy()) if self.distance else 0
        yield Node(chance, squared_norm(mean_error), error, stride, measured)
