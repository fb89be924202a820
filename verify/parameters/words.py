"""The sentences of a check. They are saved with it, so the terminal and a report agree."""

from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ..evaluate import Exactly
from ..symbols import Expr, S, stage_gap
from ..typeset import SIGNS, definition, typeset
from .choice import Choice
from .decimals import DIGITS_SAVED, DIGITS_SHOWN, down, shown, up
from .theorems import FIXED_RHO, NORM_TEST, Theorem, theorems_for

Facts = Mapping[str, Any]

NAMES = {"gd": "ProxGD", "sgd": "ProxSGD", "svrg": "ProxSVRG", "saga": "ProxSAGA"}
NAMES["dynamic"] = "Dynamic sampling"
LABELS = {"n_samples": "n", "batch_size": "batch", "epoch_length": "epoch", "step_size": "step"}
LABELS |= {"lipschitz": "L", "rho": "ρ", "growth": "growth", "theta": "θ", "gap": "gap"}
LABELS |= {"tol": "tol", "mu": "μ", "variance": "variance", "n_steps": "steps"}
VERDICTS = {True: "covered", False: "not covered", None: "inconclusive"}
NOT_DIVERGENCE = '"Not covered" does not mean that it diverges: the conditions are only sufficient.'
WORST_CASE = "These are worst-case guarantees, not forecasts: a real run usually needs far less."
DEFAULT_BATCH = "no batch size was given, so it is taken as 1"
RESHUFFLING = (
    "Reshuffling is covered by nothing here: every theorem needs each batch drawn afresh, "
    "with or without replacement."
)
ESTIMATED_TEST = (
    "The norm test is assumed to hold for the true error. A sample variance only estimates that "
    "error, and nothing bounds the batches, so no number of gradient calls is promised."
)


def headline(choice: Choice) -> str:
    parts = [
        f"{label} = {shown(value if isinstance(value, int) else _safe(name, value))}"
        for name, label in LABELS.items()
        if (value := getattr(choice, name)) is not None
    ]
    parts += [choice.sampling.replace("-", " ")] if choice.sampling else []
    parts += {1: ["one index set"], 2: ["two index sets"]}.get(choice.index_sets or 0, [])
    return f"{NAMES[choice.method]}: {', '.join(parts)}".removesuffix(": ")


def _safe(name: str, value: Fraction) -> float:
    """Rounded to the side on which the verdict still holds, since it may be pasted back."""
    if name in ("step_size", "growth"):
        return down(value, 15)
    return (up if name in ("lipschitz", "gap", "variance") else down)(value, 9)


def defaults_taken(choice: Choice, given: Facts) -> list[str]:
    notes = []
    if choice.method != "dynamic" and choice.batch_size and "batch_size" not in given:
        notes.append(DEFAULT_BATCH)
    if choice.method == "dynamic" and choice.theta is None and choice.growth is None:
        notes.append("no growth was given, so it is taken as the least that gives the best rate")
    return notes


def of_check(choice: Choice, facts: Facts) -> dict[str, Any]:
    return {
        "headline": headline(choice),
        "verdict": VERDICTS[facts["covered"]],
        "summary": _summary(choice, facts),
        "assumptions": assumptions(choice),
        "caveats": caveats(choice, facts["covered"]),
    }


def _summary(choice: Choice, facts: Facts) -> list[str]:
    if choice.sampling == "reshuffle":
        return ["Not covered.", RESHUFFLING]
    if facts["covered"] is None:
        return [f"Inconclusive: {_open_question(facts)}."]
    if facts["covered"]:
        covering = [each["claim"] for each in facts["certificates"] if each["covered"]]
        return [f"Covered by {' and '.join(covering)}."]
    repairs = facts["repairs"]
    step = repairs["step_size"]
    changes = [f"step {down(step):g}" if step else f"ρ = {down(facts['max_rho']):g}"]
    hopeless = []
    for name in ("batch_size", "epoch_length"):
        if repairs[name]:
            changes.append(f"{LABELS[name]} {repairs[name]}")
        elif getattr(choice, name) and choice.method != "dynamic":
            hopeless.append(LABELS[name])
    lines = [f"Not covered. Nearest repair, with the rest unchanged: {', or '.join(changes)}."]
    return lines + [f"No change of {' or '.join(hopeless)} alone is enough."] * bool(hopeless)


def _open_question(facts: Facts) -> str:
    if facts["step_size"]:
        return f"L was not given. This choice is covered if L ≤ {down(facts['max_lipschitz']):g}"
    if facts["lipschitz"]:
        return f"no step was given. Steps up to {down(facts['max_step_size']):g} are covered"
    return f"no step or L was given. Steps up to {down(facts['max_rho']):g}/L are covered"


def assumptions(choice: Choice) -> list[str]:
    theorems = theorems_for(choice)
    said = [words for each in theorems for words in each.claim.assumes]
    said += [typeset(c).text + " at each step" for each in theorems for c in each.taken_on_trust]
    if choice.method == "dynamic":
        said += ["J is the mean loss, and there is no penalty"]
        said += ["a shorter step is read as this step for a larger L"]
    else:
        said += ["the loss is a mean over the samples, not a sum"]
        said += ["E‖G‖² is taken at a uniformly drawn iterate, not at the last one"]
    return list(dict.fromkeys(said))


def caveats(choice: Choice, covered: bool | None) -> list[str]:
    said = [ESTIMATED_TEST] * (choice.theta is not None)
    return [*said, WORST_CASE if covered else NOT_DIVERGENCE]


def statement(theorem: Theorem) -> dict[str, Any]:
    claim = theorem.claim
    return {
        "source": claim.source,
        "conditions": [typeset(each)._asdict() for each in theorem.conditions],
        "where": [definition(*pair)._asdict() for pair in claim.where.items()],
        "guarantee": typeset(claim.then)._asdict(),
    }


def of_certificate(theorem: Theorem, choice: Choice, facts: Facts) -> dict[str, Any]:
    said: dict[str, Any] = statement(theorem) | {"verdict": VERDICTS[facts["covered"]]}
    for entry, condition in zip(said["conditions"], theorem.conditions, strict=True):
        entry |= _weighed(theorem, condition, choice)
    said["buys"] = _buys(theorem, choice, facts) if facts["covered"] else []
    return said


def _weighed(theorem: Theorem, condition: Expr, choice: Choice) -> dict[str, Any]:
    """Whether a condition holds, its left side, and both in words; None if a setting is missing."""
    holds = None
    with suppress(KeyError):
        holds = theorem.holds(condition, choice)
    if holds is None or choice.sampling == "reshuffle":
        return {"holds": None, "value": None, "reads": ""}
    if not condition.is_Relational or condition.rel_op == "==":
        return {"holds": holds, "value": None, "reads": "yes" if holds else "no"}
    exactly = Exactly(choice.values(), theorem.claim.where)
    sides = [exactly(side).approximately() for side in condition.args]
    sign, _ = SIGNS[(condition if holds else condition.negated).rel_op]
    for digits in range(4, 17):
        left, right = (f"{side:.{digits}g}" if side % 1 else f"{side:.15g}" for side in sides)
        if left != right:
            break
    reads = f"{left} {sign} {right}"
    if left == right and sign in "<>":
        reads = f"just {'below' if sign == '<' else 'above'} {right}"
    return {"holds": holds, "value": sides[0], "reads": reads}


def _buys(theorem: Theorem, choice: Choice, facts: Facts) -> list[str]:
    measured = typeset(S).text if theorem.claim.then.lhs == S else "the expected gap"
    said = [_rate(theorem, facts)]
    if facts["bound"] is not None:
        said.append(
            f"after {shown(choice.n_steps or 0)} steps, {measured} ≤ {up(facts['bound']):g}"
        )
    if facts["n_steps"] is not None and choice.tol:
        cost = f"{shown(facts['n_steps'])} steps"
        cost += f" in {facts['n_stages']} stages" * (theorem.claim.then.lhs == stage_gap)
        if facts["gradient_calls"] is not None:
            at_most = "at most " * (theorem.name in FIXED_RHO)
            cost += f" and {at_most}{shown(facts['gradient_calls'])} gradient calls"
        said.append(f"{measured} ≤ {float(choice.tol):g} after {cost}")
    elif choice.tol and (facts["noise_floor"] or 0) >= choice.tol * (1 - 10.0**-DIGITS_SAVED):
        said.append(f"no number of steps is sure to reach {float(choice.tol):g}: raise the batch")
    elif choice.tol and theorem is theorems_for(choice)[-1]:
        missing = " and ".join(_missing(theorem, choice))
        said.append(f"the number of steps {f'needs {missing}' if missing else 'is past counting'}")
    return said


def _missing(theorem: Theorem, choice: Choice) -> list[str]:
    needs = {"lipschitz": "L", "gap": "the gap"}
    needs |= {"mu": "μ"} if choice.method == "dynamic" else {}
    if choice.method in ("sgd", "dynamic") and theorem.name != NORM_TEST:
        needs["variance"] = "the variance"
    return [words for name, words in needs.items() if getattr(choice, name) is None]


def _rate(theorem: Theorem, facts: Facts) -> str:
    formula = typeset(theorem.claim.then).text
    if facts["constant"] is not None:
        floor = facts["noise_floor"]
        if floor is None and theorem.claim.then.rhs.is_Add:
            return f"{formula}; the last term is a noise floor, whose value needs the variance"
        rest = "" if floor is None else f" + {up(floor):g}, the noise floor"
        return f"{formula} = {up(facts['constant'], 4):g}·LΔ/T{rest}"
    if facts["factor"] is None:
        return formula
    if theorem.claim.then.lhs == stage_gap:
        halves = f"each stage of {shown(facts['stage_steps'])} steps halves the gap"
        return f"{formula}: a linear rate; with restarts, {halves}"
    factor = up(facts["factor"], DIGITS_SHOWN if facts["factor"] < 0.999 else DIGITS_SAVED)
    return f"{formula}: a linear rate, by a factor of {shown(factor)} a step"
