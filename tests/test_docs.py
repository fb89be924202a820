"""The examples in the manual and in examples/ are run."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import pytest

from proxlemma.verify import CATALOGUE

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_page(page, command, tmp_path):
    text = page.read_text(encoding="utf-8")
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    namespace = {"__name__": "__main__"}
    for language, block in re.findall(r"^```(\w*)\n(.*?)^```", text, re.M | re.S):
        if language == "python":
            exec(compile(block, page.name, "exec"), namespace)
        if language == "console":
            for line in re.findall(r"^\$ proxlemma (.*)", block.replace("\\\n", " "), re.M):
                status, _, err = command(*shlex.split(line, comments=True))
                assert status != 2, f"{line}: {err}"
    for target in re.findall(r"\]\((?!https?:)([^)#]+)", text):
        assert (page.parent / target).exists(), target


def test_the_catalogue_page_names_every_claim():
    text = (ROOT / "docs" / "theory.md").read_text(encoding="utf-8")
    assert [name for name in CATALOGUE if f"`{name}`" not in text] == []


def test_own_estimator_example(capsys):
    runpy.run_path(ROOT / "examples" / "own_estimator.py", run_name="__main__")
    loopless, sarah = capsys.readouterr().out.split("SARAH")
    assert "no bias found" in loopless
    assert "c ≥ 1\n" in loopless
    assert "biased" in sarah
    assert "minimiser: [1.]" in sarah


def test_own_lemma_example(command):
    status, out, _ = command("verify", ROOT / "examples" / "own_lemma.py")
    assert status == 1
    assert "cocoercive: refuted" in out
    assert "1 held, 1 refuted" in out
