"""What a report is made of. Both templates read this as data, so no text can become markup."""

from collections.abc import Sequence
from typing import Literal

from msgspec import Struct

from .plots import Plot

Tone = Literal["good", "fair", "bad", "open", "plain"]
NOTHING = "–"


class Node(Struct, tag=str.lower, frozen=True):
    pass


class Sign(Struct, frozen=True):
    """A piece of a formula. `tag` is one of the few that formulas.py lets through."""

    tag: str
    text: str = ""
    parts: Sequence["Sign"] = ()


class Math(Node, frozen=True):
    text: str
    pieces: Sequence[Sign]  # a line may break between them; with none, `text` is shown
    large: bool = False  # fractions keep their full size, even in a line of text


class Styled(Node, frozen=True):
    style: Literal["strong", "code", "muted", "sub", "sup"]
    text: str


class Link(Node, frozen=True):
    anchor: str  # if the report has no such section, the body is shown without a link
    body: "Inline"


class Badge(Node, frozen=True):
    text: str
    tone: Tone


class Meter(Node, frozen=True):
    share: float
    tone: Tone


Inline = str | Math | Styled | Link | Badge | Meter | Sequence["Inline"]


class Paragraph(Node, frozen=True):
    body: Inline
    small: bool = False


class Items(Node, frozen=True):
    items: Sequence[Inline]
    marker: Literal["none", "bullet", "number"] = "none"


class Display(Node, frozen=True):
    formulas: Sequence[Math]


class Code(Node, frozen=True):
    text: str


class Column(Struct, frozen=True):
    name: str
    right: bool = False
    wide: bool = False  # takes the spare width, and wraps
    minor: bool = False  # left out on a phone


class Table(Node, frozen=True):
    columns: Sequence[Column]
    rows: Sequence[Sequence[Inline]]


class Facts(Node, frozen=True):
    rows: Sequence[tuple[str, Sequence["Block"]]]


class Panel(Struct, frozen=True):
    title: Inline
    tone: Tone
    blocks: Sequence["Block"]


class Panels(Node, frozen=True):
    """Side by side, where there is room."""

    panels: Sequence[Panel]


class Counts(Node, frozen=True):
    counts: Sequence[tuple[int, Badge]]


class Figure(Struct, frozen=True):
    name: str  # of its own file
    plot: Plot
    title: str
    caption: Inline


class Figures(Node, frozen=True):
    figures: Sequence[Figure]


Block = Paragraph | Items | Display | Code | Table | Facts | Panels | Counts | Figures


class Section(Struct, frozen=True):
    anchor: str
    title: Inline
    blocks: Sequence[Block]
    sections: Sequence["Section"] = ()
    name: str = ""  # of a claim: shown under the title, and in the contents
    badges: Sequence[Badge] = ()
    source: str = ""


class Answer(Struct, frozen=True):
    text: Inline
    tone: Tone


class Chapter(Struct, frozen=True):
    """What one results file adds to a report. Appendices come after the sections of all files."""

    title: str
    answer: Answer | None
    sections: Sequence[Section]
    appendices: Sequence[Section] = ()


class Document(Struct, frozen=True):
    title: str
    subtitle: str
    answers: Sequence[Answer]
    sections: Sequence[Section]

    def every_section(self) -> list[Section]:
        return [each for section in self.sections for each in (section, *section.sections)]

    def figures(self) -> list[Figure]:
        blocks = (block for section in self.every_section() for block in section.blocks)
        return [each for block in blocks if isinstance(block, Figures) for each in block.figures]


def facts(*rows: tuple[str, Sequence[Block]]) -> Facts:
    """The rows that have something to say."""
    return Facts([(label, blocks) for label, blocks in rows if blocks])


def filled(columns: Sequence[Column], rows: Sequence[Sequence[Inline]]) -> Table:
    """The table without the columns that hold nothing."""
    kept = [k for k in range(len(columns)) if not rows or any(row[k] != NOTHING for row in rows)]
    return Table([columns[k] for k in kept], [[row[k] for k in kept] for row in rows])


def lines(items: Sequence[Inline], marker: Literal["none", "bullet"] = "none") -> list[Block]:
    return [Items(items, marker if len(items) > 1 else "none")] if items else []


def notes(items: Sequence[Inline]) -> list[Block]:
    return [Paragraph(each, small=True) for each in items]


def joined(separator: str, items: Sequence[Inline]) -> list[Inline]:
    return [part for item in items for part in (separator, item)][1:]


def text_of(inline: Inline) -> str:
    if isinstance(inline, str):
        return inline
    if isinstance(inline, Sequence):
        return "".join(map(text_of, inline))
    return text_of(inline.body) if isinstance(inline, Link) else getattr(inline, "text", "")
