"""A method and its settings, as exact numbers that have passed every check."""

from collections.abc import Mapping
from fractions import Fraction
from operator import attrgetter
from typing import Any, NamedTuple

from ...solvers.errors import BadInput, one_of
from ...solvers.minimize import OPTIONS
from ...solvers.sampling import SAMPLINGS
from .. import symbols as s
from ..claims import slides
from .decimals import fraction

LARGEST_COUNT = 10**15
SCALE = 10**50
COUNTS = ("n_samples", "batch_size", "epoch_length", "n_steps", "index_sets")
MAY_BE_ZERO = ("variance", "theta", "ridge")
COMMON = ("n_samples", "step_size", "rho", "lipschitz", "gap", "tol", "n_steps")
CONSTANTS = {"sgd": ("variance",), "dynamic": ("mu", "variance")}
SETTINGS = {
    method: frozenset((*COMMON, *options, *CONSTANTS.get(method, ("mu",))))
    for method, options in OPTIONS.items()
}
ANY_SETTING = frozenset().union(*SETTINGS.values())
DEFAULTS: dict[str, Any] = {"batch_size": 1, "sampling": "with-replacement", "index_sets": 1}


class BadSetting(BadInput):
    """Keeps the name apart, so that the command line can say the flag and a table the column."""

    def __init__(self, name: str, fault: str) -> None:
        super().__init__(name, fault)
        self.name, self.fault = name, fault

    def __str__(self) -> str:
        return f"{self.name} {self.fault}"


class Choice(NamedTuple):
    """None is a setting that was not given. Any two of step_size, rho and L give the third."""

    method: str
    n_samples: int | None = None
    batch_size: int | None = None
    epoch_length: int | None = None
    step_size: Fraction | None = None
    rho: Fraction | None = None
    lipschitz: Fraction | None = None
    sampling: str | None = None
    index_sets: int | None = None
    growth: Fraction | None = None
    theta: Fraction | None = None
    gap: Fraction | None = None
    tol: Fraction | None = None
    mu: Fraction | None = None
    variance: Fraction | None = None
    n_steps: int | None = None

    @property
    def largest_batch(self) -> int:
        repeats = self.sampling == "with-replacement" or self.n_samples is None
        return LARGEST_COUNT if repeats else self.n_samples or 1

    def at_step(self, step_size: Fraction) -> "Choice":
        rho = step_size * self.lipschitz if self.lipschitz else None
        return self._replace(step_size=step_size, rho=rho)

    def values(self) -> dict[s.Expr, Any]:
        """The symbols of the claims whose values are known."""
        pairs = zip(SYMBOLS, _settings_with_symbols(self), strict=True)
        values = {symbol: value for symbol, value in pairs if value is not None}
        values[s.with_replacement] = int(self.sampling != "without-replacement")
        values[s.two_sets] = int(self.index_sets == 2)
        return values

    def plain(self) -> dict[str, Any]:
        return {k: float(v) if type(v) is Fraction else v for k, v in self._asdict().items()}


tolerance = s.parameter("tolerance", "ε", r"\varepsilon", "the target accuracy", "positive")
SYMBOLS = {
    tolerance: "tol",
    s.n: "n_samples",
    s.m: "batch_size",
    s.m1: "epoch_length",
    s.eta: "step_size",
    s.rho: "rho",
    s.L: "lipschitz",
    slides.a: "growth",
    s.theta: "theta",
    s.Delta: "gap",
    s.mu: "mu",
    s.lam: "mu",
    s.sigma2: "variance",
    slides.omega: "variance",
    s.T: "n_steps",
}
_settings_with_symbols = attrgetter(*SYMBOLS.values())


def read_settings(method: str | None, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Each setting that is given, checked by itself. With no method, any method's may be."""
    usable = ANY_SETTING if method is None else SETTINGS[method]
    given = {name: value for name, value in settings.items() if value is not None}
    if "lr" in given and "step_size" in given:
        raise BadSetting("lr", "is another name for step_size, so give only one of the two")
    given = {"step_size" if name == "lr" else name: value for name, value in given.items()}
    for name in sorted(given.keys() - usable):
        raise BadSetting(one_of("setting", name, Choice._fields[1:]), f"is of no use to {method}")
    return {name: read_setting(name, value) for name, value in given.items()}


def read_setting(name: str, value: Any) -> Any:
    if name == "sampling":
        if not isinstance(value, str) or value not in SAMPLINGS:
            raise BadSetting(name, f"must be one of {', '.join(SAMPLINGS)}, not {value!r:.40}")
        return value
    number = fraction(value)
    if need := _unmet_need(name, number):
        quoted = repr(value[:40]) if isinstance(value, str) else _brief(value, number)
        raise BadSetting(name, f"must be {need}, not {quoted}")
    return number.numerator if name in COUNTS and number else number


def _brief(value: Any, number: Fraction | None) -> str:
    huge = number is not None and max(abs(number.numerator), number.denominator) > SCALE**7
    return "a number of that size" if huge else repr(value)[:40]


def _unmet_need(name: str, number: Fraction | None) -> str | None:
    top, bottom = (-1, 1) if number is None else number.as_integer_ratio()
    if name == "index_sets":
        return None if bottom == 1 and top in (1, 2) else "1 or 2"
    if name in COUNTS:
        whole = bottom == 1 and 1 <= top <= LARGEST_COUNT
        return None if whole else "a whole number from 1 to 1e15"
    if top < 0 or (top == 0 and name not in MAY_BE_ZERO):
        sign = "non-negative" if name in MAY_BE_ZERO else "positive"
        return f"a finite {sign} number, such as 0.1, 1e-1 or 1/10"
    if top and (top > SCALE * bottom or bottom > SCALE * top):
        return "between 1e-50 and 1e50"
    if name == "growth" and top <= bottom:
        return "above 1"
    return "below 1" if name == "theta" and top >= bottom else None


def choose(method: str, settings: Mapping[str, Any], left_open: tuple[str, ...] = ()) -> Choice:
    """The choice that checked settings make together. Those `left_open` get no default."""
    usable = SETTINGS[method].difference(left_open)
    given = {name: value for name, value in DEFAULTS.items() if name in usable} | dict(settings)
    step, rho, lipschitz = given.get("step_size"), given.get("rho"), given.get("lipschitz")
    if step and rho:
        raise BadSetting("rho", "stands for the step size times L, so give only one of the two")
    if lipschitz and step:
        given["rho"] = step * lipschitz
    elif lipschitz and rho:
        given["step_size"] = rho / lipschitz
    choice = Choice(method, **given)
    if "epoch_length" in usable and choice.epoch_length is None:
        raise BadSetting("epoch_length", "is needed: the number of steps between two snapshots")
    _check_together(choice)
    return choice


def _check_together(choice: Choice) -> None:
    if choice.n_samples is None and choice.method == "saga":
        raise BadSetting("n_samples", "is needed for saga")
    if choice.n_samples is None and choice.sampling == "without-replacement":
        raise BadSetting("n_samples", "is needed to sample without replacement")
    if (choice.batch_size or 1) > choice.largest_batch:
        excess = f"{choice.batch_size} exceeds the {choice.n_samples} samples"
        raise BadSetting("batch_size", f"{excess}, and sampling is {choice.sampling}")
    if choice.mu and choice.lipschitz and choice.mu > choice.lipschitz:
        raise BadSetting("mu", f"cannot exceed L, which is {float(choice.lipschitz):g}")
    if choice.theta is not None:
        for name in ("growth", "variance"):
            if getattr(choice, name) is not None:
                raise BadSetting(name, "is of no use to the norm test, which θ selects")
