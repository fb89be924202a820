"""The admissible region of each theorem, with the user's choices on it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from msgspec import Struct

from ..document import Block, Figure, Figures
from ..plots import BLUE, GREEN, INK, ORANGE, PINK, RED, Axis, Plot, Series, Style
from ..words import Positive, Real

QUANTITIES = {"step_size": "step size η", "rho": "ρ = ηL"}
MARKS: dict[bool | None, tuple[str, Style, int]] = {
    True: ("covered", "dot", INK),
    False: ("not covered", "cross", RED),
    None: ("undecided", "points", PINK),
}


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
    point: Point
    covered: bool | None


def figure(region: Region | None, marks: Sequence[Mark], whose: str, name: str) -> list[Block]:
    if region is None:
        return []
    series = _areas(region)
    for covered, (verdict, style, colour) in MARKS.items():
        points = [mark.point for mark in marks if mark.covered is covered]
        x, y = tuple(p.batch_size for p in points), tuple(p.value for p in points)
        series += [Series(f"{whose}: {verdict}", x, y, style, colour)] * bool(points)
    heights = [y for each in series for y in each.y if y]
    if not any(each.style == "area" for each in series):
        return []
    limits = min(heights) / 3, max(heights) * 2
    y_axis = Axis(QUANTITIES[region.quantity], log=True, limits=limits)
    plot = Plot(Axis("batch size m", log=True), y_axis, tuple(series))
    caption = (
        "Each theorem covers the steps under its curve, with the other settings unchanged. "
        "Above the curves nothing is claimed."
    )
    return [Figures([Figure(name, plot, "The admissible region", caption)])]


def _areas(region: Region) -> list[Series]:
    """The sharpest first, so that the paper's smaller region lies on top of it."""
    areas: dict[tuple[tuple[float, float], ...], str] = {}
    for curve in reversed(region.curves):
        edge = zip(region.batch_sizes, curve.largest, strict=True)
        if covered := tuple((size, step) for size, step in edge if step and step > 0):
            areas.setdefault(covered, f"{curve.claim} ({curve.source})")
    colours = BLUE, ORANGE, GREEN
    return [
        Series(label, tuple(x for x, _ in edge), tuple(y for _, y in edge), "area", colours[i % 3])
        for i, (edge, label) in enumerate(areas.items())
    ]
