"""The admissible region of each theorem, with the user's choices on it."""

from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from ..document import Block, Figure, Figures
from ..plots import BLUE, GREEN, INK, ORANGE, PINK, RED, Axis, Plot, Series, Style
from ..words import Positive, Real

Edge = list[tuple[float, float | None]]  # the largest step at each x; None if no step is covered
QUANTITIES = {"step_size": "step size η", "rho": "ρ = ηL"}
MARKS: dict[bool | None, tuple[str, Style, int]] = {
    True: ("covered", "dot", INK),
    False: ("not covered", "cross", RED),
    None: ("undecided", "points", PINK),
}
CORNERS = (-0.4, False), (-0.4, True), (0.4, True), (0.4, False)
AREAS = BLUE, ORANGE, GREEN, PINK


class Boundary(Struct):
    claim: str
    source: str
    largest: list[Real | None]


class Point(Struct):
    batch_size: Positive
    value: Positive


class Region(Struct):
    quantity: Literal["step_size", "rho"]
    batch_sizes: list[Positive]
    curves: list[Boundary]
    point: Point | None


class Mark(NamedTuple):
    x: float
    y: float
    covered: bool | None


def by_batch_size(
    region: Region | None, marks: Sequence[Mark], whose: str, name: str
) -> list[Block]:
    if region is None:
        return []
    edges = {
        f"{each.claim} ({each.source})": list(zip(region.batch_sizes, each.largest, strict=True))
        for each in region.curves
    }
    plot = _plot(edges, marks, whose, Axis("batch size m", log=True), QUANTITIES[region.quantity])
    caption = (
        "Each claim covers the steps under its curve, with the other settings unchanged. "
        "Above the curves nothing is claimed."
    )
    return [Figures([Figure(name, plot, "The admissible region", caption)])] if plot else []


def by_line(
    edges: Mapping[str, Edge], marks: Sequence[Mark], method: str, name: str
) -> list[Figure]:
    """For rows that differ in more than the batch size, and so share no one region."""
    bars = {
        claim: [(line + side, step if top else 0) for line, step in edge for side, top in CORNERS]
        for claim, edge in edges.items()
    }
    plot = _plot(bars, marks, "rows", Axis("line of the table"), QUANTITIES["step_size"])
    caption = "The steps that each claim covers at the other settings of each row."
    return [Figure(name, plot, f"The admissible steps of {method}", caption)] if plot else []


def _plot(
    edges: Mapping[str, Edge], marks: Sequence[Mark], whose: str, x: Axis, y: str
) -> Plot | None:
    series: list[Series] = []
    # The sharpest comes last, and is drawn first, so that the paper's region lies on top of it.
    for label, edge in reversed(list(edges.items())):
        sizes, steps = tuple(size for size, _ in edge), tuple(step or 0 for _, step in edge)
        if any(steps) and all(steps != drawn.y for drawn in series):
            series.append(Series(label, sizes, steps, "area", AREAS[len(series) % len(AREAS)]))
    if not series:
        return None
    for covered, (verdict, style, colour) in MARKS.items():
        if found := [mark for mark in marks if mark.covered is covered]:
            across, up = tuple(mark.x for mark in found), tuple(mark.y for mark in found)
            series.append(Series(f"{whose}: {verdict}", across, up, style, colour))
    heights = [height for each in series for height in each.y if height > 0]
    return Plot(x, Axis(y, log=True, limits=(min(heights) / 3, max(heights) * 2)), tuple(series))
