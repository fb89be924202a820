"""The symbols that statements are written in, and how each one is read and typeset."""

from typing import Any, Literal, NamedTuple

from sympy import Function, Symbol

Expr = Any  # a sympy expression or relation
Domain = Literal["real", "positive", "count"]


class Notation(NamedTuple):
    text: str
    latex: str
    meaning: str
    domain: Domain
    measured: bool  # a quantity, printed after its coefficient
    rank: int  # formulas print their symbols in the order of definition


NOTATION: dict[Expr, Notation] = {}
Inner = Function("Inner", real=True)  # ⟨u, v⟩, in proofs


def parameter(name: str, text: str, latex: str, meaning: str, domain: Domain = "real") -> Expr:
    """A symbol for a constant of the problem or the method. A case outside `domain` is skipped."""
    # sympy is told no sign: it would fold a condition such as ρ > 0 into True.
    symbol = Symbol(name, real=True)
    NOTATION.setdefault(symbol, Notation(text, latex, meaning, domain, False, len(NOTATION)))
    return symbol


def quantity(name: str, text: str, latex: str, meaning: str = "") -> Expr:
    """A symbol for something that a measure computes."""
    symbol = Symbol(name, real=True)
    NOTATION.setdefault(symbol, Notation(text, latex, meaning, "real", True, len(NOTATION)))
    return symbol


def _flag(name: str, words: str) -> Expr:
    return parameter(name, words, rf"\text{{{words}}}", "")


with_replacement = _flag("with_replacement", "with replacement")
two_sets = _flag("two_sets", "two index sets")
OPPOSITES = {with_replacement: "without replacement", two_sets: "one index set"}

c = parameter("c", "c", "c", "a constant")
phi = parameter("phi", "φ", r"\varphi", "the factor that sampling without replacement gains")
K = parameter("K", "K", "K", "the estimator's summed error over L² times the summed steps")
W = parameter("W", "W", "W", "summed squared distance to the anchors over summed squared steps")
C = parameter("C", "C", "C", "the constant of the envelope")
p = parameter("p", "p", "p", "the chance that a given index is in a batch")
n = parameter("n", "n", "n", "the number of components", "count")
beta = parameter("beta", "β", r"\beta", "")
lam = parameter("lambda", "λ", r"\lambda", "the strong convexity constant", "positive")
theta = parameter("theta", "θ", r"\theta", "the relative error that the norm test allows")
eta = parameter("eta", "η", r"\eta", "the step size", "positive")
mu = parameter("mu", "μ", r"\mu", "the proximal PL constant", "positive")
rho = parameter("rho", "ρ", r"\rho", "the step size times L", "positive")
m1 = parameter("m1", "m₁", "m_1", "the epoch length", "count")
L = parameter("L", "L", "L", "the smoothness constant", "positive")
m = parameter("m", "m", "m", "the batch size", "count")
T = parameter("T", "T", "T", "the number of steps", "count")
Delta = parameter("Delta", "Δ", r"\Delta", "the first gap, F(y₀) − F*")
sigma2 = parameter("sigma2", "σ²", r"\sigma^2", "a bound on the variance of ∇f_j, at every point")

S = quantity(
    "S",
    "E‖G‖²",
    r"\mathbb{E}\left\|G\right\|^2",
    "G(y) = (y − prox(y − η∇f(y)))/η, at an iterate drawn uniformly from y₀ … y_(T−1)",
)
stage_gap = quantity(
    "stage_gap",
    "E[F(y_out) − F*]",
    r"\mathbb{E}\left[F(y_{\mathrm{out}}) - F^*\right]",
    "y_out is drawn uniformly from y₀ … y_(T−1)",
)
variance = quantity(
    "variance",
    "E‖∇f(y) − v‖²",
    r"\mathbb{E}\left\|\nabla f(y) - v\right\|^2",
    "v is the estimate at the iterate y; the mean is over one step's draws, given the past",
)
