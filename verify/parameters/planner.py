"""The covered choice that is guaranteed to reach a tolerance with the fewest gradient calls."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any

from ...solvers.errors import one_of
from ..results import Results, envelope
from . import words
from .cheapest import cheapest
from .check import Check, checked
from .choice import CONSTANTS, SETTINGS, BadSetting, Choice, choose
from .decimals import DIGITS_SAVED, at_most, down, shown
from .from_data import with_data
from .recipes import Option, as_gradient_descent, paper_recipe
from .theorems import theorems_for

LEFT_OPEN = ("batch_size", "epoch_length")
DECIMAL_SHORTFALL = 1e-11  # no decimal step is exactly 1/3, and that can cost one more step
NEGLIGIBLE = Fraction(1, 10**6)


@dataclass(frozen=True)
class Plan:
    """If nothing covered reaches the tolerance, `covered` is False and the numbers are None."""

    asked: Choice
    check: Check | None
    notes: tuple[str, ...] = ()
    claim: str | None = None
    step_size: float | None = None
    rho: float | None = None
    batch_size: int | None = None
    epoch_length: int | None = None
    growth: float | None = None
    n_steps: int | None = None
    n_stages: int | None = None
    gradient_calls: int | None = None
    prox_calls: int | None = None

    @property
    def covered(self) -> bool:
        return self.check is not None

    @property
    def choice(self) -> Choice:
        return self.check.choice if self.check else self.asked

    def brief(self) -> dict[str, Any]:
        facts = {"method": self.asked.method, "covered": self.covered}
        facts |= {name: self.asked.plain()[name] for name in ("n_samples", "lipschitz")}
        return facts | {field.name: getattr(self, field.name) for field in fields(self)[3:]}

    def alternatives(self) -> list[dict[str, Any]]:
        """The paper's recipe and ProxGD, where there are such, each with its cost over ours."""
        options = [paper_recipe(self.asked)]
        if self.asked.method != "gd" and self.asked.n_samples:
            options.append(_option("ProxGD", _longest_step(as_gradient_descent(self.asked))))
        priced = [each for each in options if each and each.guarantee.gradient_calls is not None]
        rows = [{"name": each.name, **_numbers(each)} for each in priced]
        ours = self.gradient_calls
        return [row | {"ratio": row["gradient_calls"] / ours if ours else None} for row in rows]

    def to_dict(self) -> Results:
        nearest = (self.check or checked(_most_lenient(self.asked))).to_dict()
        alternatives = self.alternatives()
        summary = _summary(self, alternatives) if self.covered else _obstacle(self.asked, nearest)
        body = self.brief() | {"alternatives": alternatives, "settings": self.asked.plain()}
        body |= {"headline": words.headline(self.asked), "summary": summary}
        body |= {"verdict": words.VERDICTS[self.covered], "notes": list(self.notes)}
        shared = ("certificates", "assumptions", "caveats", "region")
        return envelope("plan", None, body | {name: nearest[name] for name in shared})


def plan(method: str, **settings: Any) -> Plan:
    """The cheapest covered choice, within half a percent, that keeps whatever is given.

    The settings are those of `check_parameters`. It needs n_samples, lipschitz, gap and tol, or a
    data file and tol; sgd needs the variance too, and dynamic needs mu and the variance.
    """
    given, notes = with_data(one_of("method", method, SETTINGS), settings)
    return planned(method, given, notes)


def planned(method: str, given: Mapping[str, Any], notes: tuple[str, ...] = ()) -> Plan:
    if "n_steps" in given:
        raise BadSetting("n_steps", "is what a plan works out, so it cannot be given")
    if "theta" in given:
        raise BadSetting("theta", "cannot be planned for: nothing bounds the norm test's batches")
    for name in (*CONSTANTS.get(method, ("n_samples",)), "lipschitz", "gap", "tol"):
        if name not in given:
            raise BadSetting(name, f"is needed to plan {method}")
    asked = choose(method, given, () if method == "dynamic" else LEFT_OPEN)
    if (best := _best(asked)) is None:
        return Plan(asked, None, notes)
    return Plan(asked, best, notes, **_numbers(_option("", best)))


def _best(asked: Choice) -> Check | None:
    if asked.sampling == "reshuffle":
        return None
    candidates: set[Choice | None] = {asked}
    if asked.method not in ("gd", "dynamic"):
        by = theorems_for(asked)[-1]
        candidates = {cheapest(by, asked, shortfall) for shortfall in (0, DECIMAL_SHORTFALL)}
    checks = [_confirmed(each, asked) for each in sorted(filter(None, candidates))]
    reaching = [each for each in checks if each.guarantee.gradient_calls is not None]
    return min(reaching, key=_calls, default=None)


def _confirmed(choice: Choice, asked: Choice) -> Check:
    if asked.rho is None:
        return _longest_step(choice)
    check = checked(choice)
    for name in LEFT_OPEN:  # floats may have let in a choice just outside the region
        if getattr(asked, name) is None and check.repairs[name]:
            return checked(choice._replace(**{name: check.repairs[name]}))
    return check


def _longest_step(choice: Choice) -> Check:
    """With as few digits as can be had at no real cost."""
    by, lipschitz = theorems_for(choice)[-1], choice.lipschitz or Fraction(1)
    steps = (Fraction(repr(by.largest(choice, lipschitz, digits))) for digits in (6, 9, 12, 15))
    checks = [checked(choice.at_step(step)) for step in steps]
    return next(each for each in checks if _calls(each) <= _calls(checks[-1]) * (1 + NEGLIGIBLE))


def _calls(check: Check) -> int:
    return check.guarantee.gradient_calls or 0


def _option(name: str, check: Check) -> Option:
    return Option(name, theorems_for(check.choice)[-1], check.choice, check.guarantee)


def _numbers(option: Option) -> dict[str, Any]:
    choice, found = option.choice, option.guarantee
    return {
        "claim": option.by.name,
        "step_size": at_most(choice.step_size or Fraction(0)),
        "rho": down(choice.rho or 0.0, DIGITS_SAVED),
        "batch_size": choice.batch_size,
        "epoch_length": choice.epoch_length,
        "growth": float(choice.growth) if choice.growth else None,
        "n_steps": found.n_steps,
        "n_stages": found.n_stages if choice.method in ("svrg", "saga") else None,
        "gradient_calls": found.gradient_calls,
        "prox_calls": found.n_steps,
    }


def _most_lenient(asked: Choice) -> Choice:
    """The choice that comes closest, which shows what stands in the way."""
    if asked.method == "gd":
        return asked
    batch = asked.batch_size or asked.n_samples or 1
    epoch = (asked.epoch_length or 1) if asked.method == "svrg" else None
    return asked._replace(batch_size=batch, epoch_length=epoch)


def _summary(found: Plan, alternatives: list[dict[str, Any]]) -> list[str]:
    measure = "the expected gap" if found.asked.mu else "E‖G‖²"
    calls = f"{shown(found.gradient_calls or 0)} gradient calls"
    lines = [f"By {found.claim}, {measure} ≤ {float(found.asked.tol or 0):g} after {calls}."]
    if found.n_stages and found.n_steps:
        stages = f"{found.n_stages} stages of {shown(found.n_steps // found.n_stages)} steps"
        lines.append(f"Run {stages}, each from a uniformly drawn iterate of the last.")
    for other in alternatives:
        if other["ratio"] and other["ratio"] < 1:
            lines.append(f"The guarantee of {other['name']} is cheaper than this plan.")
    return lines


def _obstacle(asked: Choice, nearest: Results) -> list[str]:
    if asked.sampling == "reshuffle":
        return ["No plan.", words.RESHUFFLING]
    if asked.rho and not nearest["covered"]:
        largest = f"{down(nearest['max_step_size']):g}"
        return [f"No plan: this step is not covered. Leave it open, or take at most {largest}."]
    if asked.method == "sgd":
        return ["No plan: at the batch sizes allowed, the noise floor is not below the tolerance."]
    if asked.n_samples is None:
        return ["No plan: the batches would grow past any count. Give the number of samples."]
    return ["No plan: the rate is too slow for its steps to be counted."]
