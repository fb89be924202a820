"""The non-negative PCA comparison."""

from typing import Annotated

from msgspec import Meta, Struct

from ...verify.phrases import counted
from ..document import (
    Block,
    Chapter,
    Column,
    Figure,
    Figures,
    Inline,
    Paragraph,
    Section,
    Table,
    notes,
)
from ..plots import Axis, Plot, Series
from ..words import Count, Real, Saved, badge, claim_link, largest, number, prose, sentence

Values = Annotated[tuple[Real, ...], Meta(min_length=1)]
TUNED = (
    Column("method"),
    Column("tuned step", right=True),
    Column("theory"),
    Column("last F − F*", right=True),
)
COVERED = (
    Column("method"),
    Column("largest covered step", right=True),
    Column("by", minor=True),
    Column("E‖G‖²", right=True),
    Column("its bound", right=True),
    Column("last F − F*", right=True, minor=True),
)


class Curve(Struct):
    step_size: Real
    decay: Real
    passes: Values
    suboptimality: Values
    lowest: Values
    highest: Values

    def drawn(self, label: str, colour: int) -> list[Series]:
        around, edge = self.passes + self.passes[::-1], self.lowest + self.highest[::-1]
        line = Series(label, self.passes, self.suboptimality, "line", colour)
        return [Series("", around, edge, "band", colour), line]


class Covered(Curve):
    claim: str
    measured: Real
    bound: Real


class Tuned(Curve):
    title: str
    covered: bool
    longest_tried: bool
    largest_covered: Covered | None


class Dataset(Struct):
    name: str
    n_samples: Count
    n_features: Count
    dropped_rows: Count
    optimum: Real
    optimum_kind: str
    curves: dict[str, Tuned]
    notes: list[str]


class Experiment(Saved):
    passes: Count
    seeds: Count
    datasets: list[Dataset]
    notes: list[str]


def chapter(saved: Experiment, prefix: str) -> Chapter:
    parts = [_part(data, saved, f"{prefix}pca-{i}") for i, data in enumerate(saved.datasets, 1)]
    setup = notes([prose(note) for note in saved.notes])
    section = Section(f"{prefix}experiment", "Non-negative PCA", setup, parts)
    return Chapter("Experiment", None, [section])


def _part(data: Dataset, saved: Experiment, anchor: str) -> Section:
    said = [
        f"{counted(data.n_samples, 'sample')} of {counted(data.n_features, 'feature')}; "
        f"F* = {number(data.optimum, 12)} ({data.optimum_kind}).",
        *map(sentence, data.notes),
        *[f"Dropped: {counted(data.dropped_rows, 'all-zero row')}."] * bool(data.dropped_rows),
    ]
    curves = list(data.curves.values())
    spread = f"Median and range of {counted(saved.seeds, 'seed')}."
    tuned = [s for i, each in enumerate(curves) for s in each.drawn(each.title, i)]
    covered = [
        series
        for i, each in enumerate(curves)
        if each.largest_covered
        for series in each.largest_covered.drawn(each.title, i)
    ]
    figures = [
        Figure(f"{anchor}-tuned", _plot(tuned), "At the tuned steps", spread),
        Figure(f"{anchor}-covered", _plot(covered), "At the largest covered steps", spread),
    ]
    rows = [_covered_row(c.title, c.largest_covered) for c in curves if c.largest_covered]
    tables = Table(TUNED, list(map(_tuned_row, curves))), Table(COVERED, rows)
    blocks: list[Block] = [Paragraph(" ".join(said)), Figures(figures), *tables]
    return Section(anchor, data.name, blocks)


def _plot(series: list[Series]) -> Plot:
    return Plot(Axis("passes: gradient calls / n"), Axis("F − F*", log=True), tuple(series))


def _tuned_row(curve: Tuned) -> list[Inline]:
    step = number(curve.step_size) + f"/(1 + {number(curve.decay)}⌊t/n⌋)" * bool(curve.decay)
    return [
        curve.title,
        step + " (longest tried)" * curve.longest_tried,
        badge("covered" if curve.covered else "not covered"),
        number(curve.suboptimality[-1], 2),
    ]


def _covered_row(title: str, curve: Covered) -> list[Inline]:
    numbers = (number(each, 2) for each in (curve.measured, curve.bound, curve.suboptimality[-1]))
    return [title, largest(curve.step_size), claim_link(curve.claim), *numbers]
