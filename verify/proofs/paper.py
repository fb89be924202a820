"""The paper's rates: Theorem 1's corrected chain, Theorem 2, and the rate for ProxSAGA."""

from sympy import Le, Rational, sin, sqrt

from ..claims import descent, nodes, prox, saga, sums, svrg
from ..symbols import Delta, Expr, Inner, L, S, T, W, eta, m, m1, n, p, quantity, rho, variance
from . import anchors
from .algebra import square
from .anchors import P_IS_A_CHANCE, between, indexed, w
from .certificate import (
    ONE,
    ByCases,
    Certificate,
    Derived,
    Fact,
    Given,
    assumed,
    cited,
    defined,
    summed,
)
from .one_step import (
    PHI_AT_MOST_ONE,
    at,
    distances,
    gradient,
    products,
    v,
    y,
    y_bar,
    y_next,
)
from .sharp import FIRST_GAP, K_DEFINED, LAST_GAP, STEP, last_gap

BELOW_HALF, STEP_CONDITION, _ = map(assumed, svrg.svrg_rate.given)
INDUCTION = "induction"
NOISE = STEP * L**2 / (2 * m)  # what a unit of ‖y − s‖² adds to one step's bound
c, c_next = indexed("c", "t"), indexed("c", "t+1")
RECURSION = defined(c, c_next * (1 + 1 / m1) + NOISE)
move, exact_move = y_next - y, y_bar - y


def _lemma_1(first: Expr, other: Expr, tilt: Expr) -> Fact:
    instance = {prox.rise: at("F", first) - at("F", other), prox.tilt: tilt, eta: STEP}
    return cited(prox.prox_step, instance | distances(first, other))


def _descent() -> Fact:
    """Every term stands for its expectation given the past; w = y − s."""
    error = gradient - v
    lemma_2 = cited(svrg.svrg_variance, {variance: square(error), nodes.drift: square(w)})
    return Derived(
        "Lemma 1 twice, Young's inequality and Lemma 2; ȳ is the exact step, and w = y − s",
        at("F", y_next)
        <= at("F", y)
        + (L - 1 / (2 * STEP)) * square(exact_move)
        + (L / 2 - 1 / (2 * STEP)) * square(move)
        + NOISE * square(w),
        [
            (1, _lemma_1(y_bar, y, 0)),
            (1, _lemma_1(y_next, y_bar, Inner(y_next - y_bar, error))),
            (1, cited(sums.young_step, {eta: STEP, **products(y_next - y_bar, error)})),
            (STEP / 2, lemma_2),
            (NOISE * square(w), PHI_AT_MOST_ONE),
        ],
    )


def _weights_are_small() -> Fact:
    left = quantity("steps_left", "k", "k")
    counts_down = "k = m₁ − t − 1 counts the steps left in the epoch, and c is 0 at its end"
    in_epoch = [Given(counts_down, left >= 0), Given(counts_down, left <= m1)]

    def bounded(weight: Expr, k: Expr) -> Expr:
        return weight <= NOISE * k * (1 + k / m1)

    inductive_step = Derived(
        "the recursion for c_t keeps a quadratic bound",
        bounded(c, left + 1),
        [
            (1, RECURSION),
            (1 + 1 / m1, Given(INDUCTION, bounded(c_next, left))),
            (NOISE / m1**2 * (m1 + left * (m1 - left)), ONE),
        ],
        needs=in_epoch,
    )
    uniformly = Derived(
        "so c_t is at most ρLm₁/m",
        c_next <= 2 * NOISE * m1,
        [
            (1, Given(INDUCTION, bounded(c_next, left), needs=[inductive_step])),
            (NOISE * (2 + left / m1), in_epoch[1]),
        ],
        needs=in_epoch,
    )
    return Derived(
        "the condition 4ρ²m₁²/m + ρ ≤ 1 pays for c_t",
        c_next * (1 + m1) + L / 2 <= 1 / (2 * STEP),
        [(1 + m1, uniformly), (1 / (2 * STEP), STEP_CONDITION), (2 * NOISE * m1 * (m1 - 1), ONE)],
    )


def svrg_rate() -> Certificate:
    R, R_next = indexed("R", "t"), indexed("R", "t+1")
    split = cited(sums.lyapunov_split, {sums.split: 1 / m1, **products(move, w)})
    lyapunov = Derived(
        "the Lyapunov function R_t = F(y) + c_t‖w‖² falls",
        R_next <= R - (1 / (2 * STEP) - L) * square(exact_move),
        [
            (1, _descent()),
            (c_next, split),
            (square(move), _weights_are_small()),
            (-square(w), RECURSION),
            (-1, defined(R, at("F", y) + c * square(w))),
            (1, defined(R_next, at("F", y_next) + c_next * square(move + w))),
        ],
        needs=[Given(INDUCTION, c_next >= 0), assumed(svrg.WHOLE_EPOCHS)],
    )
    totals = {R: Delta + between, R_next: between + last_gap, square(exact_move): STEP**2 * T * S}
    weight = 2 * L / (rho * (1 - 2 * rho) * T)
    fallen = summed("sum over whole epochs, at whose ends R is F", lyapunov, totals)
    conclusion = Derived(
        "rearrange", svrg.svrg_rate.then, [(weight, fallen), (weight, LAST_GAP)], needs=[_margin()]
    )
    return Certificate([conclusion], corollaries=[_svrg_implies_sharp()])


def _margin() -> Fact:
    return Derived("1 − 2ρ is positive", 1 - 2 * rho > 0, [(2, BELOW_HALF)])


def _implies_sharp(condition: Fact, w_bound: Fact, w_not_negative: Fact) -> Fact:
    return Derived(
        "the paper's condition implies the sharp one",
        descent.SHARP_STEP,
        [
            (1, condition),
            (rho**2 / m, w_bound),
            (rho**2 * W / m, PHI_AT_MOST_ONE),
            (rho**2, K_DEFINED),
        ],
        needs=[w_not_negative],
    )


def _svrg_implies_sharp() -> Fact:
    sine, odd = sin(anchors.HALF_ANGLE), 2 * m1 - 1
    chord = Given("sin x ≥ 2x/π on [0, π/2]", sine >= 1 / odd)
    longer_epochs = Derived(
        "W is at most 4m₁²",
        anchors.SINE_W <= 4 * m1**2,
        [(odd**2 * (sine + 1 / odd) / (4 * sine**2), chord), (4 * m1**2 - odd**2 / 4, ONE)],
        needs=[anchors.SINE_POSITIVE],
    )
    branches = [Derived("W is 0", Le(0, 4 * m1**2, evaluate=False)), longer_epochs]
    w_bound = ByCases("W ≤ 4m₁²", W <= 4 * m1**2, anchors.SVRG_W, branches)
    return _implies_sharp(STEP_CONDITION, w_bound, anchors.SVRG_W_NOT_NEGATIVE)


def svrg_minibatch_rate() -> Certificate:
    epoch, batch, step, _ = map(assumed, svrg.svrg_minibatch_rate.given)
    root, third = n ** Rational(1, 3), Rational(1, 3)
    floor = "⌊x⌋ ≤ x < ⌊x⌋ + 1"
    below = Derived(
        "square the epoch length",
        m1**2 < m + 1,
        [
            (1, Given(floor, root**2 < m + 1, needs=[batch])),
            (root + m1, Given(floor, m1 <= root, needs=[epoch])),
        ],
    )
    whole_numbers = Given("m and m₁² are whole numbers", m1**2 <= m, needs=[below])
    condition = Derived(
        "Theorem 1's condition holds for every n",
        STEP_CONDITION.relation.subs(rho, third),
        [(4 / (9 * m), whole_numbers), (Rational(2, 9), ONE)],
    )
    return Certificate([cited(svrg.svrg_rate, {rho: third}, needs=[condition, step])])


def _chance_is_large() -> Fact:
    small_batch = assumed(m <= n)
    bernoulli = Given("Bernoulli's inequality", (1 - 1 / n) ** m <= n / (n + m))
    definition = defined(p, saga.saga_rate_sharp.where[p])
    repeats, no_repeats = (m / (2 * n) <= branch.expr for branch in definition.relation.rhs.args)
    branches = [
        Derived(
            "with replacement, p ≥ m/2n",
            repeats,
            [(1, bernoulli), (m / (2 * n * (n + m)), small_batch)],
        ),
        Derived("without, too", no_repeats),
    ]
    return ByCases("p ≥ m/2n", m / (2 * n) <= p, definition, branches)


def _saga_w_is_small() -> Fact:
    tied, untied = sqrt(1 - p), sqrt(1 - p + p**2)
    slacks = {
        anchors.TIED_W: (3 + tied) / (p * (1 + tied)),
        anchors.UNTIED_W: (3 - p + untied) * (1 + (1 - p) / (1 + untied)) / p,
    }
    signs = [*P_IS_A_CHANCE, anchors.ROOT_BELOW_ONE]
    branches = [
        Derived("W is at most 4/p²", formula <= 4 / p**2, [(slack, ONE)], needs=signs)
        for formula, slack in slacks.items()
    ]
    return Derived(
        "so W is at most 16n²/m²",
        W <= 16 * n**2 / m**2,
        [
            (1, ByCases("W ≤ 4/p²", W <= 4 / p**2, anchors.SAGA_W, branches)),
            (16 * n**2 * (p + m / (2 * n)) / (m * p) ** 2, _chance_is_large()),
        ],
        needs=P_IS_A_CHANCE,
    )


def saga_rate() -> Certificate:
    condition = assumed(saga.saga_rate.given[-1])
    sharp = _implies_sharp(condition, _saga_w_is_small(), anchors.SAGA_W_NOT_NEGATIVE)
    terms = [
        (1, cited(saga.saga_rate_sharp, {}, needs=[sharp])),
        (4 * L / ((1 - 2 * rho) * T), FIRST_GAP),
    ]
    name = "the sharp bound is the smaller"
    return Certificate([Derived(name, saga.saga_rate.then, terms, needs=[_margin()])])
