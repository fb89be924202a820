"""Statements, with or without a verdict."""

from collections.abc import Sequence

from msgspec import Struct

from ..document import (
    Badge,
    Block,
    Chapter,
    Column,
    Display,
    Inline,
    Paragraph,
    Section,
    Table,
    facts,
    joined,
    lines,
)
from ..formulas import Formula
from ..plots import cut
from ..words import Saved, claim_anchor, claim_link, prose

Row = tuple[str, Sequence[Block]]
ERRATUM = Badge("erratum", "plain")


class Symbol(Formula):
    meaning: str


class Statement(Struct):
    title: str
    assumes: list[str]
    given: list[Formula]
    then: list[Formula]
    where: list[Formula]
    symbols: list[Symbol]
    notes: list[str]
    corrected_by: str | None

    def rows(self) -> list[Row]:
        def shown(formulas: list[Formula]) -> list[Block]:
            return [Display([each.math() for each in formulas])] if formulas else []

        return [
            ("Assumes", lines([prose(each) for each in self.assumes], "bullet")),
            ("If", shown(self.given)),
            ("Then", shown(self.then)),
            ("Where", shown(self.where)),
        ]

    def glossary(self) -> Row:
        meanings: list[Inline] = [[s.math(), ": ", prose(s.meaning)] for s in self.symbols]
        return "Symbols", [Paragraph(joined(";  ", meanings), small=True)] if meanings else []

    def remarks(self) -> Row:
        return "Notes", lines([prose(note) for note in self.notes], "bullet")


class Stated(Struct):
    claim: str
    source: str
    statement: Statement

    def section(self, prefix: str, blocks: Sequence[Block], *badges: Badge) -> Section:
        title = prose(self.statement.title or self.claim)
        badges += (ERRATUM,) * bool(self.statement.corrected_by)
        anchor = claim_anchor(self.claim, prefix)
        return Section(anchor, title, blocks, name=self.claim, badges=badges, source=self.source)


class Listed(Stated):
    errata: list[str]


class Catalogue(Saved):
    claims: list[Listed]


def refuse_repeats(claims: Sequence[Stated]) -> None:
    if len({each.claim for each in claims}) < len(claims):
        raise ValueError("two claims have the same name")


def links(label: str, names: Sequence[str | None], prefix: str) -> Row:
    found = [claim_link(name, prefix) for name in names if name]
    return label, [Paragraph(joined(", ", found))] if found else []


def chapter(saved: Catalogue, prefix: str) -> Chapter:
    refuse_repeats(saved.claims)
    columns = [Column("claim"), Column("source", minor=True), Column("says", wide=True)]
    rows = [
        [claim_link(each.claim, prefix), cut(each.source, 24), prose(each.statement.title)]
        for each in saved.claims
    ]
    note = Paragraph("These are the statements as claimed. None of them was tested for this list.")
    blocks: list[Block] = [note, Table(columns, rows)] if len(rows) > 1 else [note]
    entries = [_entry(each, prefix) for each in saved.claims]
    return Chapter(
        "Statements", None, [Section(f"{prefix}catalogue", "Catalogue", blocks, entries)]
    )


def _entry(listed: Listed, prefix: str) -> Section:
    statement = listed.statement
    body = facts(
        *statement.rows(),
        statement.glossary(),
        links("Corrected by", [statement.corrected_by], prefix),
        links("Errata", listed.errata, prefix),
        statement.remarks(),
    )
    return listed.section(prefix, [body])
