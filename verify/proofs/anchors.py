"""Both W: how far the iterates stray from their anchors, in terms of the steps taken."""

from sympy import Eq, Ge, Not, pi, sin, sqrt

from ..claims import saga, svrg
from ..symbols import Expr, Inner, W, m1, n, p, quantity, with_replacement
from .algebra import square, vector
from .certificate import ONE, ByCases, Derived, Fact, Given, a_square, assumed, defined, summed


def total(name: str, text: str, latex: str) -> Expr:
    return quantity(f"total_{name}", f"Σ E{text}", rf"\sum_t \mathbb{{E}} {latex}")


def indexed(letter: str, index: str) -> Expr:
    text = f"{letter}_{index}" if len(index) == 1 else f"{letter}_({index})"
    return quantity(f"{letter}_{index}", text, f"{letter}_{{{index.replace('−', '-')}}}")


w, step = vector("w", "w", "w"), vector("step", "D", "D")
strides = total("stride", "‖D‖²", r"\left\|D\right\|^2")
drifts = total("drift", "‖w‖²", r"\left\|w\right\|^2")
between = quantity("between", "(middle terms)", r"(\text{middle terms})")
STRIDES_NOT_NEGATIVE = Given("squares are not negative", strides >= 0)

SVRG_W = defined(W, svrg.svrg_rate_sharp.where[W])
SAGA_W = defined(W, saga.saga_rate_sharp.where[W])
SINE_W, TIED_W, UNTIED_W = (
    definition.relation.rhs.args[i].expr
    for definition, i in ((SVRG_W, 1), (SAGA_W, 0), (SAGA_W, 1))
)

HALF_ANGLE = pi / (4 * m1 - 2)
SINE = "the sine is positive on (0, π), symmetric about π/2, and rises up to there"
SINE_POSITIVE = Given(SINE, sin(HALF_ANGLE) > 0)


def svrg_drift() -> Fact:
    """With w = y − s and D = y⁺ − y."""
    one_step_epochs = Given(
        "with m₁ = 1 each iterate is its own snapshot",
        drifts <= 0,
        needs=[assumed(Eq(m1, 1))],
    )
    return ByCases("W", drifts <= W * strides, SVRG_W, [one_step_epochs, _sine_certificate()])


def _sine_certificate() -> Fact:
    t = quantity("t", "t", "t")
    before, u, after = (indexed("u", index) for index in ("t−1", "t", "t+1"))
    V, V_next, V_last = indexed("V", "t"), indexed("V", "t+1"), indexed("V", "end")
    sines = [
        defined(x, sin(2 * (t + i) * HALF_ANGLE)) for i, x in enumerate((before, u, after), -1)
    ]
    recurrence = Derived(
        "the weights u_t = sin(tπ/(2m₁ − 1)) obey a recurrence",
        Eq(2 * u - before - after, u / SINE_W),
        [(-1, sines[0]), (2 - 1 / SINE_W, sines[1]), (-1, sines[2])],
        needs=[SINE_POSITIVE],
    )
    symmetric = Derived(
        "the last two angles of an epoch add up to π",
        Eq(2 * m1 * HALF_ANGLE + 2 * (m1 - 1) * HALF_ANGLE, pi, evaluate=False),
    )
    side = [symmetric, assumed(Not(Eq(m1, 1)))]
    positive = [SINE_POSITIVE, *(Given(SINE, x > 0, needs=side) for x in (u, after))]
    next_potential = defined(V_next, (1 - u / after) * square(w + step))
    each_step = Derived(
        "with V_t = (1 − u_(t−1)/u_t)‖w‖², where w = y − s and D = y⁺ − y, the slack of each "
        "step is a square; at t = 0 it is zero",
        square(w) / SINE_W + V_next - V <= square(step),
        [
            (u * after, a_square((w + step) / after - w / u)),
            (-square(w) / u, recurrence),
            (1, next_potential),
            (-1, defined(V, (1 - before / u) * square(w))),
        ],
        needs=positive,
    )
    never_negative = Derived(
        "V is never negative, so the last epoch may be cut short",
        V_next >= 0,
        [(square(w + step) / after, Given(SINE, u <= after, needs=side)), (-1, next_potential)],
        needs=positive,
    )
    totals = {square(w): drifts, square(step): strides, V: between, V_next: between + V_last}
    return Derived(
        "W for ProxSVRG",
        drifts <= SINE_W * strides,
        [
            (SINE_W, summed("sum over the steps", each_step, totals)),
            (SINE_W, summed("sum over the ends of the epochs", never_negative, {V_next: V_last})),
        ],
        needs=[SINE_POSITIVE],
    )


CHANCE = "p is the chance that an index is drawn, so 0 < p ≤ 1"
P_IS_A_CHANCE = [Given(CHANCE, p > 0), Given(CHANCE, p <= 1)]
ROOT_BELOW_ONE = Derived(
    "√(1 − p) < 1", sqrt(1 - p) < 1, [(p / (1 + sqrt(1 - p)), ONE)], needs=P_IS_A_CHANCE
)
stride = quantity("mean_stride", "E‖D‖²", r"\mathbb{E}\left\|D\right\|^2")
kept_stride = quantity(
    "kept_stride", "E[κ‖D‖²]", r"\mathbb{E}\left[\kappa \left\|D\right\|^2\right]"
)


def saga_drift() -> Fact:
    """With w = y − α_j, averaged over j; κ is the share of the table that a step leaves alone."""
    some_kept = Given(
        "with replacement and n > 1, p < 1",
        p < 1,
        needs=[assumed(with_replacement), assumed(n > 1)],
    )
    tied = _table_recursion(
        TIED_W,
        beta=(1 - sqrt(1 - p)) / sqrt(1 - p),
        share=Given("at most the whole table is left alone", kept_stride <= stride),
        signs=[some_kept, ROOT_BELOW_ONE],
    )
    independent = Given(
        "with two sets, or a fixed number of distinct indices, the share of the table that is "
        "left alone is independent of the step",
        kept_stride <= (1 - p) * stride,
        needs=[assumed(Not(saga.TIED_TO_THE_STEP))],
    )
    untied = _table_recursion(
        UNTIED_W, beta=p / (1 - p + sqrt(1 - p + p**2)), share=independent, signs=[]
    )
    return ByCases("W", drifts <= W * strides, SAGA_W, [tied, untied])


def _table_recursion(bound: Expr, beta: Expr, share: Fact, signs: list[Fact]) -> Fact:
    A, A_next, A_last = indexed("A", "t"), indexed("A", "t+1"), indexed("A", "T")
    cross = quantity("cross", "X", "X")
    signs = [*P_IS_A_CHANCE, *signs]
    young = Derived(
        "Young's inequality with the best weight, for w = y − α_j and D = y⁺ − y",
        2 * Inner(step, w) <= square(step) / beta + beta * square(w),
        [(1 / beta, a_square(step - beta * w))],
        needs=signs,
    )
    kept = {Inner(step, w): cross / 2, square(step): kept_stride, square(w): (1 - p) * A}
    update = Given(
        "the table's update: a refreshed entry lies ‖D‖ from the next iterate, any other ‖w + D‖",
        A_next <= stride + cross + (1 - p) * A,
    )
    gain = 1 + share.relation.rhs / stride / beta
    recursion = Derived(
        "the recursion for A, the mean of ‖w‖² over the table",
        A_next <= gain * stride + (1 - p) * (1 + beta) * A,
        [
            (1, update),
            (1, summed("its mean X over the share κ of entries left alone", young, kept)),
            (1 / beta, share),
        ],
        needs=signs,
    )
    totals = {A: drifts, A_next: drifts + A_last, stride: strides}
    return Derived(
        "W for ProxSAGA",
        drifts <= bound * strides,
        [
            (bound / gain, summed("sum over the steps, from A₀ = 0", recursion, totals)),
            (bound / gain, Given(STRIDES_NOT_NEGATIVE.name, A_last >= 0)),
        ],
        needs=signs,
    )


def _not_negative(formula: Expr, *signs: Fact) -> Fact:
    return Derived("W ≥ 0", Ge(formula, 0, evaluate=False), needs=signs)


SVRG_W_NOT_NEGATIVE = ByCases(
    "W ≥ 0", W >= 0, SVRG_W, [_not_negative(0), _not_negative(SINE_W, SINE_POSITIVE)]
)
SAGA_W_NOT_NEGATIVE = ByCases(
    "W ≥ 0",
    W >= 0,
    SAGA_W,
    [
        _not_negative(TIED_W, *P_IS_A_CHANCE, ROOT_BELOW_ONE),
        _not_negative(UNTIED_W, *P_IS_A_CHANCE),
    ],
)
