"""From results to one document. Their shape is checked here, before anything is drawn."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from ..solvers.errors import BadInput
from ..verify.results import FORMAT, Results
from .document import Answer, Chapter, Column, Document, Link, Paragraph, Section, Table
from .kinds import (
    catalogue,
    conformance,
    costs,
    experiment,
    parameters,
    replay,
    studies,
    sweep,
    verify,
)
from .words import Saved

Author = Callable[[Any, str], Chapter]  # takes the results, and a prefix for its anchors
KINDS: dict[str, tuple[type[Saved], Author]] = {
    "verify": (verify.Verification, verify.chapter),
    "claims": (catalogue.Catalogue, catalogue.chapter),
    "replay": (replay.Replay, replay.chapter),
    "studies": (studies.Studies, studies.chapter),
    "costs": (costs.Costs, costs.chapter),
    "experiment": (experiment.Experiment, experiment.chapter),
    "check": (parameters.Check, parameters.check_chapter),
    "plan": (parameters.Plan, parameters.plan_chapter),
    "check-prox": (conformance.Outcome, conformance.chapter),
    "check-solver": (conformance.Outcome, conformance.chapter),
    "check-estimator": (conformance.EstimatorCheck, conformance.estimator_chapter),
}
MOST_RESULTS = 200
# Past the check of types, what is left is lists of unequal length and numbers out of range.
DAMAGE = (msgspec.ValidationError, ValueError, IndexError, ArithmeticError, RecursionError)


class Header(msgspec.Struct):
    format: int
    kind: str


class Bundle(Saved):
    results: list[dict[str, Any]]


def assemble(named: Sequence[tuple[str, Results]]) -> Document:
    """Each of the results comes with the name by which an error calls it."""
    read: list[tuple[Saved, Chapter]] = []
    for name, results in named:
        try:
            for saved, chapter_of in _checked(name, _printable(results)):
                if len(read) == MOST_RESULTS:
                    raise BadInput(f"one report takes at most {MOST_RESULTS} results")
                taken = any(_family(other) == _family(saved) for other, _ in read)
                prefix = f"r{len(read) + 1}-" if taken else ""
                read.append((saved, chapter_of(saved, prefix)))
        except BadInput:
            raise
        except DAMAGE as error:
            raise BadInput(f"{name} is damaged: {error}") from error
    if not read:
        raise BadInput("there are no results to draw")

    chapters = [chapter for _, chapter in read]
    sections = [section for chapter in chapters for section in chapter.sections]
    sections += [section for chapter in chapters for section in chapter.appendices]
    title = chapters[0].title if len(read) == 1 or read[0][0].kind == "verify" else "Report"
    return Document(title, _subtitle(read), _answers(chapters), [*sections, _origin(read)])


def _family(saved: Saved) -> str:
    """Kinds of one family use the same names for anchors and figures, so they need prefixes."""
    return {"claims": "verify", "check-estimator": "verify", "plan": "check"}.get(
        saved.kind, saved.kind
    )


def _checked(name: str, results: Any, outermost: bool = True) -> Iterator[tuple[Saved, Author]]:
    header = msgspec.convert(results, Header)
    if header.format != FORMAT:
        raise BadInput(f"{name} has format {header.format}; this proxlemma reads format {FORMAT}")
    if header.kind == "report" and outermost:
        for part in msgspec.convert(results, Bundle).results:
            yield from _checked(name, part, outermost=False)
    elif header.kind in ("check", "plan") and "rows" in results:
        yield msgspec.convert(results, sweep.Sweep), sweep.chapter
    elif header.kind in KINDS:
        shape, chapter_of = KINDS[header.kind]
        yield msgspec.convert(results, shape), chapter_of
    else:
        raise BadInput(f"{name} is of kind {header.kind[:60]!r}, which this proxlemma cannot draw")


def _printable(value: Any) -> Any:
    """With control characters spelt out, since neither format can hold them."""
    if isinstance(value, dict):
        return {_printable(key): _printable(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_printable(each) for each in value]
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError("a number is out of range")
    if isinstance(value, str) and not value.isprintable():
        return "".join(c if c.isprintable() or c in "\n\xa0" else ascii(c)[1:-1] for c in value)
    return value


def _answers(chapters: Sequence[Chapter]) -> list[Answer]:
    """If there are several, each says whose it is."""
    given = [(chapter, chapter.answer) for chapter in chapters if chapter.answer]
    if len(given) == 1:
        return [given[0][1]]
    return [
        Answer([Link(chapter.sections[0].anchor, chapter.title), " – ", answer.text], answer.tone)
        for chapter, answer in given
    ]


def _subtitle(read: Sequence[tuple[Saved, Chapter]]) -> str:
    """What all the results agree on."""
    found: dict[str, set[Any]] = {
        "proxlemma {}": {saved.versions.get("proxlemma") for saved, _ in read},
        "seed {}": {saved.seed for saved, _ in read if saved.kind != "costs"},
        "{} effort": {getattr(saved, "effort", None) for saved, _ in read},
    }
    known = {words: values - {None} for words, values in found.items()}
    return " · ".join(words.format(*values) for words, values in known.items() if len(values) == 1)


def _origin(read: Sequence[tuple[Saved, Chapter]]) -> Section:
    rows = [
        [
            Link(chapter.sections[0].anchor, saved.kind),
            "–" if saved.seed is None else str(saved.seed),
            getattr(saved, "effort", "–"),
            ", ".join(f"{name} {version}" for name, version in saved.versions.items()),
        ]
        for saved, chapter in read
    ]
    columns = [Column("results"), Column("seed"), Column("effort"), Column("versions", wide=True)]
    note = Paragraph("The seed and the effort fix a run, whatever the number of cores.", small=True)
    return Section("versions", "Versions, seed and effort", [note, Table(columns, rows)])
