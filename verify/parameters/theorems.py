"""The claims that speak of each method, and the steps that their conditions allow."""

import math
from fractions import Fraction
from functools import cache, cached_property, lru_cache
from typing import Any

import sympy
from flint import arb

from ..claims import CATALOGUE
from ..evaluate import Exactly
from ..exact import Undecided
from ..symbols import Expr, T, m, m1, n, rho, theta, two_sets, with_replacement
from .choice import SYMBOLS, Choice
from .decimals import DIGITS_SAVED
from .formulas import INTERVALS, compiled, interval

# The last of each allows the longest steps, and gives the best bound at any of them.
RATES = {
    "gd": ("gd-rate",),
    "sgd": ("sgd-rate",),
    "svrg": ("svrg-rate", "svrg-rate-sharp"),
    "saga": ("saga-rate", "saga-rate-sharp"),
    "dynamic": ("dynamic-sample-rate",),
}
PL_RATES = {"gd": "gd-pl", "svrg": "svrg-pl", "saga": "saga-pl"}
NORM_TEST = "norm-test-rate"
# The slides fix ρ, in words. A shorter step is their step for a larger L, which is still valid.
FIXED_RHO = {"dynamic-sample-rate": sympy.S.One, NORM_TEST: 1 - theta}
SHAPE = (n, m, m1, with_replacement, two_sets, theta)
Shape = tuple[Any, ...]


class Theorem:
    """A claim, with its conditions solved for ρ."""

    def __init__(self, name: str) -> None:
        self.name, self.claim = name, CATALOGUE[name]
        known = {*SYMBOLS, *SHAPE, *self.claim.where}
        self.conditions = [each for each in self.claim.given if each.free_symbols <= known]
        self.taken_on_trust = [each for each in self.claim.given if each not in self.conditions]
        if name in FIXED_RHO:
            self.conditions.append(rho <= FIXED_RHO[name])
        self.on_step = [each for each in self.conditions if each.has(rho)]
        self.on_length = [each for each in self.conditions if each.has(T)]
        self.on_shape = [each for each in self.conditions if each.free_symbols <= set(SHAPE)]

    @cached_property
    def roots(self) -> list[Expr]:
        """The ρ at which each condition on the step turns false."""
        return [_positive_root(each.lts - each.gts) for each in self.on_step]

    @cached_property
    def _compiled(self) -> Any:
        formula = sympy.Tuple(sympy.And(*self.on_shape), *self.roots)
        return compiled(SHAPE, formula, self.claim.where, INTERVALS)

    @lru_cache(2**14)  # noqa: B019 (theorems live as long as the process)
    def limit(self, shape: Shape) -> Any:
        """An interval around the largest ρ, or None if the theorem does not apply."""
        applies, least, *others = self._compiled(*map(interval, shape))
        for root in others:
            least = arb(least).min(root)
        return arb(least) if applies else None

    def applies(self, choice: Choice) -> bool:
        if choice.sampling == "reshuffle" or self.limit(shape_of(choice)) is None:
            return False
        return not choice.n_steps or all(self.holds(each, choice) for each in self.on_length)

    def allows(self, choice: Choice, step_times_l: Fraction) -> bool:
        """Whether this ρ meets the conditions on the step, in a theorem that applies."""
        room = self.limit(shape_of(choice)) - interval(step_times_l)
        if room > 0 or room < 0:
            return bool(room > 0)
        return all(self.holds(each, choice._replace(rho=step_times_l)) for each in self.on_step)

    def holds(self, condition: Expr, choice: Choice) -> bool:
        try:
            return bool(Exactly(choice.values(), self.claim.where)(condition))
        except Undecided:  # closer to an irrational limit than any number that can be typed
            return False

    def largest(self, choice: Choice, times: Fraction, digits: int = DIGITS_SAVED) -> float:
        """The largest decimal x of that many digits for which ρ = x·times is allowed."""
        limit = self.limit(shape_of(choice)) / interval(times)
        power = math.floor(math.log10(limit)) + 1 - digits
        scaled = limit / 10**power if power > 0 else limit * 10**-power
        units = round(float(scaled))
        if not scaled > units and (
            scaled < units or not self.allows(choice, units * Fraction(10) ** power * times)
        ):
            units -= 1
        return float(f"{units}e{power}")


@cache
def theorem(name: str) -> Theorem:
    return Theorem(name)


def theorems_for(choice: Choice) -> list[Theorem]:
    names = (NORM_TEST,) if choice.theta is not None else RATES[choice.method]
    if choice.mu and choice.method in PL_RATES:
        names = (*names, PL_RATES[choice.method])
    return list(map(theorem, names))


def shape_of(choice: Choice) -> Shape:
    repeats, separate = choice.sampling != "without-replacement", choice.index_sets == 2
    return choice.n_samples, choice.batch_size, choice.epoch_length, repeats, separate, choice.theta


def coefficients(polynomial: Expr) -> list[Expr]:
    """Of 1, ρ and ρ²."""
    found = [polynomial.coeff(rho, power) for power in range(3)]
    if sum(each * rho**power for power, each in enumerate(found)) != polynomial:
        raise NotImplementedError(f"{polynomial} is not a quadratic in ρ")
    return found


def _positive_root(polynomial: Expr) -> Expr:
    c, b, a = coefficients(polynomial)
    return -2 * c / (b + sympy.sqrt(b**2 - 4 * a * c))  # in this form a may be 0
