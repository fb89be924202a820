import copy
import html
import io
import json
import os
import re
import shutil
import subprocess
import sys
from base64 import b64decode
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import pytest
from pypdf import PdfReader

from proxlemma.cli import report as report_command
from proxlemma.reports import render, write_figures, write_report
from proxlemma.reports.document import text_of
from proxlemma.reports.files import document_of
from proxlemma.solvers.errors import BadInput
from proxlemma.verify.results import load

# One small result of every kind. It is never made again: later versions must still draw it.
SAVED = Path(__file__).with_name("results_format_1.json")
MARKUP = '<script>x</script> & "q" #panic("x") $x^$ *b* _i_ @ref <label> \\ `r` {{ 7*7 }} ]'
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def saved(kind):
    return next(each for each in load(SAVED)["results"] if each["kind"] == kind)


def answer_of(*results):
    (answer,) = document_of(results).answers
    return text_of(answer.text), answer.tone


@cache
def pdf_text(content, pages=None):
    return " ".join(
        " ".join(p.extract_text() for p in PdfReader(io.BytesIO(content)).pages[:pages]).split()
    )


def visible(page):
    return " ".join(
        html.unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", page, flags=re.S)).split()
    )


@pytest.fixture(scope="module")
def page():
    return render([load(SAVED)], ".html").decode()


@pytest.fixture(scope="module")
def pdf():
    return render([load(SAVED)], ".pdf")


@pytest.mark.parametrize(
    "words",
    [
        "All as expected",
        "As printed in our copy",
        "9/64 > 1/64",
        "proxlemma verify svrg-variance-printed --seed 0 --effort quick",
        "over every path of the sample tree",
        "Table 1, corrected",
        "The admissible region",
        "The cheapest covered choice",
        "Line 4: n must be",
        "index 2 was drawn 3 times",
        "Versions, seed and effort",
    ],
)
def test_both_formats_draw_a_saved_file_of_format_1(page, pdf, words):
    assert words in visible(page)
    assert words in pdf_text(pdf)


def test_the_html_is_one_file_whose_links_all_lead_somewhere(page):
    anchors = re.findall(r' id="([^"]*)"', page)
    assert len(anchors) == len(set(anchors))
    assert (
        {"#claim-svrg-variance"}
        < set(re.findall(r'href="([^"]*)"', page))
        <= {f"#{a}" for a in anchors}
    )
    assert set(re.findall(r'(?:src="|url\()(\w+)', page)) == {"data"}
    assert "<script" not in page


def test_the_pdf_opens_with_the_answer_and_has_bookmarks_and_page_numbers(pdf):
    reader = PdfReader(io.BytesIO(pdf))
    first = pdf_text(pdf, 1)
    assert re.search(r"2 proved 1 held 1 refuted 0 unexpected", first)
    assert f"1 / {len(reader.pages)}" in first
    assert {"Verdicts", "Claims"} <= {
        each.title for each in reader.outline if not isinstance(each, list)
    }
    assert not any(each.images for each in reader.pages)


def test_drawing_needs_no_claim_and_no_sympy():
    script = (
        "import sys, proxlemma.reports.files as f; f.document_of(sys.argv[1]); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, SAVED], text=True).split()
    assert {"proxlemma.verify.claims", "sympy", "hypothesis"}.isdisjoint(loaded)


def test_the_answer_never_hides_a_surprise():
    results = saved("verify")
    assert answer_of(results)[1] == "good"
    results["missing"] = [{"claim": "slow", "reason": "interrupted"}]
    assert answer_of(results) == ("1 not checked among 5 statements.", "open")
    results["findings"][0] |= {"verdict": "refuted", "expected": False, "reason": "a surprise"}
    assert answer_of(results) == (
        "1 unexpected verdict and 1 not checked among 5 statements.",
        "bad",
    )
    first = pdf_text(render([results], ".pdf"), 1)
    assert "a surprise" in first
    assert "interrupted" in first


def test_a_claim_from_a_file_is_reproduced_from_that_file():
    results = saved("verify")
    results["findings"] = [results["findings"][0] | {"file": "my lemma.py"}]
    assert "proxlemma verify 'my lemma.py' --seed 0" in visible(render([results], ".html").decode())


def test_the_region_shows_both_theorems_and_the_choice():
    check = saved("check")
    (figure,) = document_of(check).figures()
    sharp, paper, choice = figure.plot.series
    assert [paper.y, sharp.y] == [tuple(curve["largest"]) for curve in check["region"]["curves"]]
    assert (choice.x, choice.y, choice.label) == ((2,), (0.3,), "your choice: covered")


def test_an_erratum_and_its_correction_show_only_how_they_differ():
    (section,) = (s for s in document_of(saved("verify")).every_section() if "printed" in s.name)
    panels, below = section.blocks
    rows = [panel.blocks[0].rows[0] for panel in panels.panels] + [below.rows[0]]
    assert [(label, text_of(items.items)[:13]) for label, (items,) in rows] == [
        ("Assumes", "f is L-smooth"),
        ("Assumes", "each fj is L-"),
        ("Both assume", "batches are d"),
    ]


@pytest.mark.parametrize("suffix", [".html", ".pdf"])
def test_users_text_stays_text(suffix):
    results, sweep, study = saved("verify"), load(SAVED)["results"][6], saved("studies")
    finding = results["findings"][0]
    finding |= {"claim": MARKUP, "source": "\x1b[31m\ud800"}
    finding["statement"]["then"] = [
        {"text": MARKUP, "latex": r"\text{<img src=x> #panic()} \href{u}{y}"}
    ]
    sweep["rows"][0]["cells"][0] = "<b>#panic()</b>"
    study["studies"][0]["x"]["label"] = "</text>$x^$"
    content = render([results, sweep, study], suffix)
    text = pdf_text(content) if suffix == ".pdf" else visible(content.decode())
    for words in (MARKUP, r"\x1b[31m\ud800", "<b>#panic()</b>", "<img src=x> #panic()"):
        assert words.replace(" ", "") in text.replace(" ", "")
    if suffix == ".html":
        assert not re.search(rb'<script|<b>#|<img src|href="u"', content)
        for picture in re.findall(rb"svg\+xml;base64,([^\"]*)", content):
            text += "".join(ElementTree.fromstring(b64decode(picture)).itertext())
    assert "</text>$x^$" in text


def places(value, path=()):
    """Every key and list, with one path for each shape."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 2)):
            yield (*path, key)
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("position", range(12))
def test_a_missing_or_mistyped_key_is_refused_unless_it_is_not_drawn(position):
    whole = load(SAVED)["results"][position]
    expected, refused = document_of(whole), 0
    # These hold whatever a command put there, or keys that only some rows have.
    free = {"versions", "engines", "columns", "curves", "rows"} | {"witness"} & {*whole}
    for *path, key in places(whole):
        for damage in ("missing", "mistyped")[isinstance(key, int) :]:
            results = parent = copy.deepcopy(whole)
            for step in path:
                parent = parent[step]
            if damage == "missing":
                del parent[key]
            else:
                parent[key] = "7" if isinstance(parent[key], list | dict) else [[7]]
            try:
                assert document_of(results) == expected or free & {*path}, (damage, path, key)
            except BadInput:
                refused += 1
    assert refused > 10


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged or is not JSON"),
        (lambda text: text.replace('"format": 1', '"format": 2', 1), "upgrade proxlemma"),
        (lambda text: text.replace('1, "kind": "costs"', '2, "kind": "costs"'), "has format 2"),
        (lambda text: text.replace('"kind": "costs"', '"kind": "prices"'), "'prices'"),
        (
            lambda text: text.replace('"verdict": "held"', '"verdict": "true"'),
            "findings[2].verdict",
        ),
        (lambda text: text.replace('"lhs": "9/64"', '"lhs": "1e999999999"'), "witness.lhs"),
        (lambda text: text.replace('"lhs": "9/64"', '"lhs": "1/0"'), "witness.lhs"),
        (lambda text: text.replace('"seed": 0', '"seed": 0, "x": 1e999'), "out of range"),
        (lambda text: text.replace('"x": [1.0,', '"x": ['), "8 x values and 9 y values"),
        (lambda text: text.replace('"name": "variance"', '"name": "../variance"'), "name"),
    ],
)
def test_a_damaged_file_gets_one_message_and_leaves_the_old_report(command, edit, message):
    Path("saved.json").write_text(edit(SAVED.read_text("utf-8")), "utf-8")
    Path("old.html").write_text("the old report")
    status, _, errors = command("report", "saved.json", "-o", "old.html")
    assert (status, errors.count("\n")) == (2, 1)
    assert "saved.json" in errors
    assert message in errors
    assert Path("old.html").read_text() == "the old report"


def test_several_files_make_one_report_that_can_be_drawn_again(command):
    for kind in ("verify", "check-prox"):
        Path(f"{kind}.json").write_text(json.dumps(saved(kind)))
    status, said, _ = command("report", "verify.json", "check-prox.json", "--figures", "figures")
    assert status == 0
    assert "faulty failed" in said
    assert load("out/report.json")["results"] == [saved("verify"), saved("check-prox")]
    assert sorted(os.listdir("figures")) == ["tightness.pdf", "tightness.svg"]
    first = [Path("out", name).read_bytes() for name in ("report.html", "report.pdf")]
    assert "report.json" not in command("report", "out/report.json")[2]
    assert [Path("out", name).read_bytes() for name in ("report.html", "report.pdf")] == first
    assert command("replay", "out/report.json")[0] == 0


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({}, 0),
        ({"missing": [{"claim": "a", "reason": "it raised"}]}, 3),
        ({"missing": [{"claim": "a", "reason": "interrupted"}]}, 130),
    ],
)
def test_with_no_files_everything_is_run(command, monkeypatch, change, status):
    # Each of these takes seconds, and has tests of its own.
    monkeypatch.setattr(report_command, "verified", lambda _: saved("verify") | change)
    monkeypatch.setattr(report_command, "experimented", lambda _: saved("experiment"))
    monkeypatch.setattr("proxlemma.verify.costs.cost_table", lambda: saved("costs"))
    monkeypatch.setattr("proxlemma.verify.studies.run_studies", lambda _: saved("studies"))
    assert command("report", "-o", "all.json")[0] == status
    if status == 130:
        assert not Path("all.json").exists()
    else:
        kinds = [each["kind"] for each in load("all.json")["results"]]
        assert kinds == ["verify", "studies", "costs", "experiment"]


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("verify young-step", "No violation|The certificate checks"),
        ("claims svrg-rate", "Theorem 1"),
        ("claims --costs", "Gradient calls against n"),
        ("check-prox examples/own_prox.py:fixed", "fixed passed"),
        ("check-solver examples/faulty_saga.py:faulty --method saga", "faulty failed"),
        ("experiment rows.csv --passes 3 --seeds 1 --jobs 1", "At the tuned steps"),
        ("check saga --n-samples 99 --lr 1", "Inconclusive"),
        ("check sgd --n-samples 9 --sampling reshuffle --rho 1", "Reshuffling"),
        ("plan svrg --n-samples 99 --lipschitz 1 --gap 1 --tol 1", "this plan"),
        ("plan gd --n-samples 9 --lipschitz 1 --gap 1 --tol 1 --lr 3", "No plan"),
        ("check sgd --table t.csv --n-samples 99 --lipschitz 1", "admissible region"),
        ("plan sgd --table t.csv --variance 1 --lipschitz 1 --gap 1 --tol 1", "gradient calls"),
    ],
)
def test_what_the_commands_save_today_can_be_drawn(command, words, expected):
    Path("t.csv").write_text("batch size,lr\n4,0.5\n8,2\n")
    Path("rows.csv").write_text("1,2\n3,1\n2,2\n")
    shutil.copytree(SAVED.parents[1] / "examples", "examples")
    assert command(*words.split(), "-o", "x.html")[0] != 2
    assert re.search(expected, visible(Path("x.html").read_text("utf-8")))


def test_python_writes_all_of_the_reports_or_none(tmp_path):
    with pytest.raises(BadInput, match="unknown report format"):
        write_report(saved("replay"), tmp_path / "a.html", tmp_path / "a.docx")
    with pytest.raises(BadInput, match="no results"):
        write_report([], tmp_path / "a.html")
    assert list(tmp_path.iterdir()) == []
    write_report([saved("replay")], tmp_path / "a.HTML")
    assert "1 of 1 witness reproduced" in (tmp_path / "a.HTML").read_text("utf-8")
    pdf, svg = write_figures(saved("check"), tmp_path)
    assert "batch size m" in pdf_text(pdf.read_bytes())
    assert "batch size m" in svg.read_text("utf-8")


MEASURE = """<script>onload = () => { document.body.textContent = JSON.stringify(
  [...document.querySelectorAll("iframe")].map(({contentDocument: page}) => ({
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    paper: getComputedStyle(page.body).backgroundColor,
    pictures: [...page.images].every(image => image.naturalWidth > 0),
    contents: [...page.querySelectorAll("nav, summary")].filter(x => x.offsetHeight).length,
    font: [...page.fonts].map(font => font.status),
    fractions: [...page.querySelectorAll("mfrac")].every(({children: [above, below]}) =>
      above.getBoundingClientRect().top < below.getBoundingClientRect().top),
  }))) }</script>"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium on the PATH")
def test_a_browser_shows_the_page_on_a_desktop_and_on_a_dark_phone(page, tmp_path):
    # The sandbox lets the test look into the frames, and lets no script run inside them.
    source = html.escape(page)
    frames = "".join(
        f'<iframe sandbox="allow-same-origin" style="{style}" srcdoc="{source}"></iframe>'
        for style in ("width:1280px", "width:360px;color-scheme:dark")
    )
    (tmp_path / "frames.html").write_text(
        f"<!DOCTYPE html><meta charset=utf-8>{MEASURE}{frames}", "utf-8"
    )
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-sync --dump-dom"
    flags += " --disable-background-networking --disable-component-update"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    words = [
        CHROMIUM,
        *flags.split(),
        f"--user-data-dir={tmp_path}",
        (tmp_path / "frames.html").as_uri(),
    ]
    shown = subprocess.run(words, capture_output=True, text=True, timeout=120, check=True).stdout
    desktop, phone = json.loads(re.search(r"<body>(.*)</body>", shown, re.S)[1])
    sound = {"overflow": 0, "pictures": True, "contents": 1, "font": ["loaded"], "fractions": True}
    assert desktop == sound | {"paper": "rgb(255, 255, 255)"}
    assert phone == sound | {"paper": "rgb(22, 24, 28)"}
