"""The results of `replay`."""

from msgspec import Struct

from ...verify.phrases import counted
from ..document import Answer, Chapter, Column, Inline, Paragraph, Section, Table
from ..words import Saved, badge, claim_link, sentence


class Replayed(Struct):
    claim: str
    reproduced: bool
    reason: str


class Replay(Saved):
    witnesses: list[Replayed]


def chapter(saved: Replay, prefix: str) -> Chapter:
    rows: list[list[Inline]] = [
        [claim_link(w.claim), badge("reproduced" if w.reproduced else "failed"), sentence(w.reason)]
        for w in saved.witnesses
    ]
    good = sum(witness.reproduced for witness in saved.witnesses)
    text = f"{good:,} of {counted(len(rows), 'witness')} reproduced."
    answer = Answer(text, "good" if good == len(rows) else "bad")
    note = Paragraph(
        "Each stored instance was evaluated afresh, and compared with its stored values."
    )
    table = Table([Column("claim"), Column("witness"), Column("how", wide=True)], rows)
    section = Section(f"{prefix}replay", "Replay", [note, table])
    return Chapter(
        "Replay of witnesses",
        answer if rows else Answer("No witnesses are stored.", "plain"),
        [section],
    )
