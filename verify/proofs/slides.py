"""The slides: the bounds on the gap, and their two linear rates."""

from ..claims import slides
from ..claims.slides import exact, factor, gap, omega
from ..symbols import C, Delta, Inner, L, T, lam, m, quantity, theta
from .algebra import square, vector
from .certificate import Certificate, Derived, Given, a_square, assumed, cited, defined

gradient, g = vector("J_gradient", "∇J", r"\nabla J"), vector("J_g", "g", "g")
to_minimiser = vector("to_minimiser", "(w* − w)", "(w^* - w)")
VECTORS = {
    exact: square(gradient),
    slides.sampled: square(g),
    slides.miss: square(g - gradient),
}
SMOOTH = "smoothness of J"
CONDITIONING = Given("λ ≤ L", lam <= L)
GAP_BOUND = cited(slides.gradient_gap_bounds, {exact: square(gradient)}, which=1)


def gradient_gap_bounds() -> Certificate:
    lower, upper = (each.xreplace(VECTORS) for each in slides.gradient_gap_bounds.conclusions)
    descends = Given(f"{SMOOTH}, at w − ∇J/L", square(gradient) / (2 * L) <= gap)
    strongly_convex = Given(
        "strong convexity of J",
        gap + Inner(gradient, to_minimiser) + lam / 2 * square(to_minimiser) <= 0,
    )
    below = [(1, descends), (square(gradient) / (2 * L**2), CONDITIONING)]
    above = [
        (1, strongly_convex),
        (1 / (2 * lam), a_square(gradient + lam * to_minimiser)),
        (1 / (2 * lam), a_square(gradient)),
    ]
    return Certificate(
        [Derived("the lower bound", lower, below), Derived("the upper bound", upper, above)],
        VECTORS,
    )


def norm_test_rate() -> Certificate:
    claim, step = slides.norm_test_rate, (1 - theta) / L
    smooth = Given(
        SMOOTH, slides.next_gap <= gap - step * Inner(gradient, g) + L * step**2 / 2 * square(g)
    )
    conclusion = Derived(
        "smoothness, the norm test and the bound on the gap",
        claim.expanded(claim.then),
        [
            (1, smooth),
            (step / 2, assumed(claim.given[-1].xreplace(VECTORS))),
            (step * lam / 2, GAP_BOUND),
            (step * theta * (1 - theta) / 2, a_square(g)),
        ],
    )
    return Certificate([conclusion], VECTORS)


def dynamic_sample_step() -> Certificate:
    second_moment = quantity("J_second_moment", "E‖g‖²", r"\mathbb{E}\left\|g\right\|^2")
    smooth = Given(
        f"{SMOOTH}, and linearity of expectation with E g = ∇J",
        slides.mean_next_gap <= gap - square(gradient) / L + second_moment / (2 * L),
    )
    noise = Given(
        "a batch mean has variance at most ω/m", second_moment <= square(gradient) + omega / m
    )
    terms = [(1, smooth), (1 / (2 * L), noise), (lam / (2 * L), GAP_BOUND)]
    name = "smoothness, the variance and the bound on the gap"
    return Certificate([Derived(name, slides.dynamic_sample_step.then, terms)])


def dynamic_sample_rate() -> Certificate:
    claim, power = slides.dynamic_sample_rate, quantity("envelope", "(p^k)", r"\left(p^k\right)")
    maximum = "a maximum is at least each of its arguments"
    at_least = {
        argument: Given(maximum, argument <= symbol, needs=[defined(symbol, formula)])
        for symbol, formula in claim.where.items()
        for argument in formula.args
    }
    batches = Given(
        "step k takes m ≥ a^k ≥ 1/p^k samples, or the full gradient",
        1 / m <= power,
        needs=[at_least[1 / slides.a]],
    )
    variance = Given("a variance is not negative", omega >= 0)
    positive = Derived("C ≥ 0", C >= 0, [(1, at_least[2 * omega / lam]), (2 / lam, variance)])
    inductive_step = Derived(
        "one step keeps the gap under the envelope",
        slides.mean_next_gap <= C * power * factor,
        [
            (1, cited(slides.dynamic_sample_step, {})),
            ((2 * L - lam) / (2 * L), Given("induction", gap <= C * power)),
            (omega / (2 * L), batches),
            (lam * power / (4 * L), at_least[2 * omega / lam]),
            (C * power, at_least[1 - lam / (4 * L)]),
        ],
        needs=[CONDITIONING, variance, positive, Given("p is positive", power > 0)],
    )
    envelope = slides.mean_gap <= C * factor**T
    return Certificate([Given("induction", envelope, needs=[at_least[Delta], inductive_step])])
