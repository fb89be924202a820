"""Measurements beside the bounds that the claims give for them."""

from typing import Annotated

from msgspec import Meta, Struct

from ..document import Chapter, Figure, Figures, Inline, Paragraph, Section, joined
from ..plots import BLUE, GREEN, INK, ORANGE, PINK, RED, Axis, Plot, Series
from ..words import Real, Saved, claim_link, prose

MEASURED, BOUNDS = (BLUE, RED, GREEN, ORANGE), (INK, PINK)


class Scale(Struct):
    label: str
    log: bool


class Curve(Struct):
    label: str
    x: tuple[Real, ...]
    y: tuple[Real, ...]


class Bound(Curve):
    claim: str


class Study(Struct):
    name: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9-]{0,60}\Z")]  # it becomes a file's name
    title: str
    caption: str
    x: Scale
    y: Scale
    measured: list[Curve]
    bounds: list[Bound]


class Studies(Saved):
    studies: list[Study]


def chapter(saved: Studies, prefix: str) -> Chapter:
    if len({study.name for study in saved.studies}) < len(saved.studies):
        raise ValueError("two studies have the same name")
    note = Paragraph(
        "Solid lines are measured; broken lines are the claims' right sides for the same runs. "
        "E‖G‖² is taken at an iterate drawn uniformly from the first T."
    )
    figures = Figures([_figure(study, prefix) for study in saved.studies])
    section = Section(f"{prefix}studies", "Measurements against the bounds", [note, figures])
    return Chapter("Measurements", None, [section])


def _figure(study: Study, prefix: str) -> Figure:
    series = [
        Series(each.label, each.x, each.y, "line", MEASURED[i % len(MEASURED)])
        for i, each in enumerate(study.measured)
    ] + [
        Series(each.label, each.x, each.y, "bound", BOUNDS[i % len(BOUNDS)])
        for i, each in enumerate(study.bounds)
    ]
    plot = Plot(Axis(study.x.label, study.x.log), Axis(study.y.label, study.y.log), tuple(series))
    claims = [claim_link(name) for name in dict.fromkeys(bound.claim for bound in study.bounds)]
    sources: Inline = [" Claims: ", joined(", ", claims), "."] if claims else ""
    return Figure(prefix + study.name, plot, study.title, [prose(study.caption), sources])
