"""Whatever a user's strategy draws, packed into a Case and unpacked again for the measure.

The numbers come out by name, so that they can be made exact, shown and stored. A form, in plain
data, says where each belongs: it is a name, None, or [kind, {key: form}].
"""

import dataclasses
from collections import namedtuple
from collections.abc import Mapping
from fractions import Fraction
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from ..solvers import penalties
from ..solvers.errors import BadInput
from ..solvers.problem import Problem
from .case import Case

FORM = "(form)"
PENALTIES = {
    name: kind
    for name, kind in vars(penalties).items()
    if dataclasses.is_dataclass(kind) and isinstance(kind, type)
}
# A problem is stored as the case that made it, since its L must be worked out exactly again.
ORIGINS: WeakKeyDictionary[Problem, Case] = WeakKeyDictionary()


class Record(dict[str, Any]):
    """A dict or a dataclass as it was drawn: read a part as `record.x` or `record["x"]`."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(f"the case has no {name!r}; it has {', '.join(self)}")
        return self[name]


def packed(example: Any) -> Case:
    """A case whose numbers stay as they were drawn, since nothing says where else they may go."""
    if isinstance(example, Case):
        return dataclasses.replace(example, layout=None)
    settings: dict[str, Any] = {}
    numbers: dict[str, Any] = {}

    def form_of(value: Any, path: str) -> Any:
        name = path or "case"
        if value is None:
            return None
        if isinstance(value, Case | Problem):
            inner = value if isinstance(value, Case) else _origin(value, name)
            settings.update({f"{name}.{key}": each for key, each in inner.settings.items()})
            numbers.update({f"{name}.{key}": each for key, each in inner.numbers.items()})
            return ["case" if inner is value else "problem", name]
        if (array := _as_array(value)) is None:
            kind, parts = _parts(value, name)
            return [kind, {key: form_of(parts[key], _joined(path, key, kind)) for key in parts}]
        if array.dtype.kind in "iubU" or isinstance(value, int):
            settings[name] = array.tolist()
        else:
            numbers[name] = array.astype(object)[()]
        return name

    settings[FORM] = form_of(example, "")
    return Case(settings, numbers)


def known_case(example: Any) -> Case:
    """A hard case. As a dict, it may also name a family and a penalty."""
    case = packed(example)
    if isinstance(example, Mapping) and example.keys() <= case.keys():
        return Case({k: v for k, v in case.settings.items() if k != FORM}, case.numbers)
    return case


def unpacked(case: Case) -> Any:
    """What the strategy drew, with the case's numbers in it."""

    def value_of(form: Any) -> Any:
        if not isinstance(form, list):
            return None if form is None else case[form]
        kind, inside = form
        if kind in ("case", "problem"):
            inner = part_of(case, inside)
            return inner if kind == "case" else inner.problem
        parts = {key: value_of(each) for key, each in inside.items()}
        if kind in PENALTIES:
            return PENALTIES[kind](**parts)
        if kind == "named tuple":
            return namedtuple("Drawn", list(parts))(**parts)
        if kind == "record":
            return Record(parts)
        return tuple(parts.values()) if kind == "tuple" else list(parts.values())

    return value_of(case.settings[FORM]) if FORM in case.settings else case


def part_of(case: Case, name: str) -> Case:
    def inside(values: Mapping[str, Any]) -> dict[str, Any]:
        return {k[len(name) + 1 :]: v for k, v in values.items() if k.startswith(f"{name}.")}

    return Case(inside(case.settings), inside(case.numbers))


def _origin(problem: Problem, name: str) -> Case:
    if problem not in ORIGINS:
        raise BadInput(
            f"{name} is a problem that finite_sums() did not draw: draw its numbers, and build it "
            "in the measure"
        )
    return ORIGINS[problem]


def _as_array(value: Any) -> Any:
    """A word, a number, or a block of either; None for anything else."""
    if isinstance(value, tuple | Mapping):
        return None
    entries = np.array(value, dtype=object).ravel()
    for kind in (str, int | float | Fraction | np.integer | np.floating | np.bool_):
        if all(isinstance(entry, kind) for entry in entries):
            return np.asarray(value)
    return None


def _parts(value: Any, name: str) -> tuple[str, Mapping[str, Any]]:
    kind = type(value)
    if isinstance(value, Mapping) and all(isinstance(key, str) for key in value):
        return "record", value
    if hasattr(value, "_asdict"):
        return "named tuple", value._asdict()
    if kind in (tuple, list):
        return kind.__name__, {str(i): part for i, part in enumerate(value)}
    if dataclasses.is_dataclass(value):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return kind.__name__ if kind in PENALTIES.values() else "record", fields
    raise BadInput(
        f"{name} is of type {kind.__name__}; a case may hold real numbers, arrays, words, tuples, "
        "dicts, dataclasses, and our problems and penalties"
    )


def _joined(path: str, key: str, kind: str) -> str:
    if kind in ("tuple", "list"):
        return f"{path or 'case'}[{key}]"
    return ".".join(filter(None, [path, kind if kind in PENALTIES else "", key]))
