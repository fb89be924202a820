"""The results of `verify`: the answer, the verdict table, and a section for each claim."""

from collections import Counter

from msgspec import Struct

from ...verify.phrases import counted
from ..document import (
    Answer,
    Badge,
    Block,
    Chapter,
    Column,
    Counts,
    Figure,
    Figures,
    Inline,
    Items,
    Meter,
    Paragraph,
    Section,
    Styled,
    Table,
    joined,
)
from ..plots import BLUE, GREEN, INK, RED, Axis, Plot, Series, cut
from ..words import Saved, badge, claim_link, command, number
from . import findings
from .catalogue import refuse_repeats
from .findings import Finding

COLUMNS = (
    Column("claim"),
    Column("source", wide=True, minor=True),
    Column("verdict"),
    Column("cases", right=True, minor=True),
    Column("tightness", right=True),
    Column("", minor=True),
)
KEY: Inline = [
    *(
        Styled("strong", "Proved"),
        ": a symbolic certificate checks and the search found no violation. ",
    ),
    *(Styled("strong", "Held"), ": the search found none, which is not a proof. "),
    *(Styled("strong", "Refuted"), ": a confirmed witness violates it. "),
    *(Styled("strong", "Tightness"), ": 1 is a bound attained, above 1 a bound broken."),
]
MOST_PLOTTED, FEWEST_PLOTTED = 48, 4
COLOURS = {"proved": GREEN, "held": BLUE, "refuted": RED}


class Missing(Struct):
    claim: str
    reason: str


class Verification(Saved):
    effort: str
    findings: list[Finding]
    missing: list[Missing]


def chapter(saved: Verification, prefix: str) -> Chapter:
    refuse_repeats(saved.findings)
    by_name = {finding.claim: finding for finding in saved.findings}
    options = ("--seed", saved.seed or 0, "--effort", saved.effort)
    entries = [
        findings.section(
            each, by_name, command("verify", each.file or each.claim, *options), prefix
        )
        for each in saved.findings
    ]
    table = Table(COLUMNS, [_row(finding, prefix) for finding in saved.findings])
    summary = [_counts(saved), *_surprises(saved, prefix), table, Paragraph(KEY, small=True)]
    sections = [Section(f"{prefix}verdicts", "Verdicts", summary), *_tightness(saved, prefix)]
    claims = Section(f"{prefix}claims", "Claims", [], entries)
    return Chapter("Verification report", _answer(saved), sections, [claims] * bool(entries))


def _answer(saved: Verification) -> Answer:
    total = counted(len(saved.findings) + len(saved.missing), "statement")
    verdicts = [finding.verdict for finding in saved.findings if not finding.expected]
    troubles = [counted(len(verdicts), "unexpected verdict")] * bool(verdicts)
    troubles += [f"{len(saved.missing):,} not checked"] * bool(saved.missing)
    if troubles:
        tone = badge("failed" if set(verdicts) - {"inconclusive"} else "inconclusive").tone
        return Answer([Styled("strong", " and ".join(troubles)), f" among {total}."], tone)
    if not saved.findings:
        return Answer("No statement was checked.", "open")
    errata = any(finding.verdict == "refuted" for finding in saved.findings)
    rest = " Each refuted one is a known erratum." * errata
    return Answer([Styled("strong", "All as expected"), f": {total} checked.{rest}"], "good")


def _counts(saved: Verification) -> Counts:
    counts: Counter[str] = Counter({"proved": 0, "held": 0, "refuted": 0})
    counts.update(finding.verdict for finding in saved.findings)
    counts.update("missing" for _ in saved.missing)
    unexpected = sum(not finding.expected for finding in saved.findings)
    last = badge("unexpected") if unexpected else Badge("unexpected", "plain")
    return Counts([*((count, badge(name)) for name, count in counts.items()), (unexpected, last)])


def _surprises(saved: Verification, prefix: str) -> list[Block]:
    surprises = [(f.claim, str(f.verdict), f.reason) for f in saved.findings if not f.expected]
    surprises += [(each.claim, "missing", each.reason) for each in saved.missing]
    items = [
        joined(" ", [claim_link(name, prefix), badge(verdict), reason])
        for name, verdict, reason in surprises
    ]
    return [Items(items, "bullet")] if items else []


def _row(finding: Finding, prefix: str) -> list[Inline]:
    verdict, tightness = badge(finding.verdict), finding.tightness
    remark: Inline = Styled("muted", "erratum") if finding.statement.corrected_by else ""
    if not finding.expected:
        remark = Styled("strong", "unexpected")
    elif tightness is not None and finding.verdict != "refuted":
        remark = Meter(round(min(max(tightness, 0), 1), 3), verdict.tone)
    link, source = claim_link(finding.claim, prefix), cut(finding.source, 40)
    return [link, source, verdict, number(finding.cases), finding.tightness_text(), remark]


def _tightness(saved: Verification, prefix: str) -> list[Section]:
    ranked = [(f.tightness, f) for f in saved.findings if f.tightness and f.tightness > 0]
    ranked.sort(key=lambda each: -round(each[0], 4))
    if len(ranked) < FEWEST_PLOTTED:
        return []
    shown = ranked[:MOST_PLOTTED]
    series = [Series("bound attained", (1, 1), (-1, len(shown)), "bound", INK)]
    for verdict, colour in COLOURS.items():
        if points := [(x, row) for row, (x, f) in enumerate(shown) if f.verdict == verdict]:
            x, y = zip(*points, strict=True)
            series.append(Series(verdict, x, y, "points", colour))
    names = tuple(finding.claim for _, finding in shown)
    plot = Plot(Axis("tightness", log=True), Axis("claim", names=names), tuple(series))
    caption = (
        "A true bound that reaches 1 cannot be scaled down; for one short of 1, "
        "the search found no harder case. A refuted claim is shown at its witness, which was "
        "chosen to be simple. Identities have no tightness."
    )
    if len(ranked) > len(shown):
        caption += f" These are the {len(shown)} tightest of {len(ranked):,}."
    figure = Figure(f"{prefix}tightness", plot, "Tightness across claims", caption)
    return [Section(f"{prefix}tightness", "Tightness", [Figures([figure])])]
