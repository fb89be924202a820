"""Is a choice covered, by which theorems, and what is the nearest choice that is?"""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ...solvers.errors import one_of
from ..results import Results, envelope
from . import words
from .choice import SETTINGS, Choice, choose
from .from_data import with_data
from .guarantees import Guarantee, balanced_growth, guarantee
from .region import region_curves
from .repairs import nearest
from .theorems import Theorem, theorem, theorems_for


@dataclass(frozen=True)
class Certificate:
    """What one theorem says. `covered` is None if it turns on a step or an L that was not given."""

    claim: str
    covered: bool | None
    max_step_size: float | None
    choice: Choice

    @cached_property
    def guarantee(self) -> Guarantee:
        return guarantee(theorem(self.claim), self.choice) if self.covered else Guarantee()

    @property
    def max_rho(self) -> float | None:
        return _largest(theorem(self.claim), self.choice, Fraction(1))

    @property
    def max_lipschitz(self) -> float | None:
        return _largest(theorem(self.claim), self.choice, self.choice.step_size)

    def brief(self) -> dict[str, Any]:
        return {"claim": self.claim, "covered": self.covered, "max_step_size": self.max_step_size}

    def in_full(self) -> dict[str, Any]:
        limits = {"max_rho": self.max_rho, "max_lipschitz": self.max_lipschitz}
        facts = self.brief() | limits | self.guarantee._asdict()
        return facts | words.of_certificate(theorem(self.claim), self.choice, facts)


@dataclass(frozen=True)
class Check:
    """Every largest value and repair is rounded down, so that it is itself covered."""

    choice: Choice
    certificates: tuple[Certificate, ...]
    notes: tuple[str, ...] = ()  # how a data file was read, and the defaults that were taken

    @property
    def best(self) -> Certificate:
        """The one that allows the longest step and gives the best bound."""
        return self.certificates[-1]

    @property
    def covered(self) -> bool | None:
        return self.best.covered

    @property
    def n_samples(self) -> int | None:
        return self.choice.n_samples

    @property
    def lipschitz(self) -> float | None:
        return float(self.choice.lipschitz) if self.choice.lipschitz else None

    @property
    def max_step_size(self) -> float | None:
        return self.best.max_step_size

    @property
    def max_lipschitz(self) -> float | None:
        return self.best.max_lipschitz

    @property
    def guarantee(self) -> Guarantee:
        return self.best.guarantee

    @cached_property
    def repairs(self) -> dict[str, Any]:
        choice, widest = self.choice, theorem(self.best.claim)
        if self.covered is not False or choice.rho is None or not widest.applies(choice):
            return dict.fromkeys(("step_size", "batch_size", "epoch_length"))
        return {
            "step_size": self.max_step_size,
            "batch_size": nearest(widest, choice, choice.rho, "batch_size", choice.largest_batch),
            "epoch_length": nearest(widest, choice, choice.rho, "epoch_length", 1),
        }

    def brief(self) -> dict[str, Any]:
        """The numbers alone, as a row of a table has them."""
        choice = self.choice
        facts = {
            "method": choice.method,
            "covered": self.covered,
            "n_samples": choice.n_samples,
            "batch_size": choice.batch_size,
            "epoch_length": choice.epoch_length,
            "step_size": float(choice.step_size) if choice.step_size else None,
            "rho": float(choice.rho) if choice.rho else None,
            "lipschitz": self.lipschitz,
            "max_step_size": self.max_step_size,
            "certificates": [each.brief() for each in self.certificates],
            "repairs": self.repairs,
        }
        if choice.lipschitz is None:
            facts |= {"max_lipschitz": self.max_lipschitz, "max_rho": self.best.max_rho}
        if choice.tol:
            found = self.guarantee
            facts |= {"n_steps": found.n_steps, "gradient_calls": found.gradient_calls}
        if choice.n_steps:
            facts["bound"] = self.guarantee.bound
        return facts

    def to_dict(self) -> Results:
        facts = self.brief() | self.guarantee._asdict()
        facts |= {"max_lipschitz": self.max_lipschitz, "max_rho": self.best.max_rho}
        facts["certificates"] = [each.in_full() for each in self.certificates]
        facts |= {"settings": self.choice.plain(), "notes": list(self.notes)}
        facts |= words.of_check(self.choice, facts)
        return envelope("check", None, facts | {"region": region_curves([self.choice])})


def check_parameters(method: str, **settings: Any) -> Check:
    """Whether a theorem covers `method` (gd, sgd, svrg, saga or dynamic) with these settings.

    They are the flags of `proxlemma check`: n_samples, batch_size, epoch_length, step_size or rho,
    lipschitz, sampling, index_sets, growth, theta, gap, tol, mu, variance and n_steps, or data,
    loss, ridge, normalize and label_column in place of n_samples and lipschitz. A number may be
    an int, a Fraction, text such as "1/3", or a float, which means the decimal that it prints as.
    """
    given, notes = with_data(one_of("method", method, SETTINGS), settings)
    choice = choose(method, given)
    return checked(choice, (*notes, *words.defaults_taken(choice, given)))


def checked(choice: Choice, notes: tuple[str, ...] = ()) -> Check:
    theorems = theorems_for(choice)
    if choice.method == "dynamic" and choice.theta is None and choice.growth is None:
        choice = choice._replace(growth=balanced_growth(theorems[0], choice))
    return Check(choice, tuple(_certificate(each, choice) for each in theorems), notes)


def _certificate(by: Theorem, choice: Choice) -> Certificate:
    if not by.applies(choice):
        return Certificate(by.name, False, None, choice)
    covered = None if choice.rho is None else by.allows(choice, choice.rho)
    largest = by.largest(choice, choice.lipschitz) if choice.lipschitz else None
    return Certificate(by.name, covered, largest, choice)


def _largest(by: Theorem, choice: Choice, times: Fraction | None) -> float | None:
    return by.largest(choice, times) if times and by.applies(choice) else None
