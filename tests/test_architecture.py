"""Imports run one way, and the heavy ones wait until they are needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
VOCABULARY = ["symbols", "typeset", "claim", "finding", "phrases", "results", "user_code"]
INSTRUMENTS = ["exact", "evaluate", "ranges", "families", "case", "strategies", "drawing"]
INSTRUMENTS += ["tree", "moments", "betting", "parallel", "packing"]
# The first prefix that matches decides; whatever else is in verify/ is a job.
LAYERS = {
    "solvers": 0,
    **{f"verify.{name}": 1 for name in VOCABULARY},
    **{f"verify.{name}": 2 for name in INSTRUMENTS},
    "verify.claims": 3,
    "verify": 4,
    "reports": 5,
    "cli": 6,
}


def layer(module):
    return next(rank for name, rank in LAYERS.items() if f"{module}.".startswith(f"{name}."))


def imports():
    for folder in ("solvers", "verify", "reports", "cli"):
        for file in (ROOT / folder).rglob("*.py"):
            parts = file.relative_to(ROOT).with_suffix("").parts
            for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.level:
                    base = [*parts[: -node.level], *filter(None, [node.module])]
                    for name in node.names:
                        yield ".".join(parts), ".".join([*base, name.name])


def test_imports_run_one_way():
    pairs = list(imports())
    assert len(pairs) > 100
    assert [pair for pair in pairs if layer(pair[1]) > layer(pair[0])] == []


def test_reports_run_no_check():
    used = {target for source, target in imports() if source.startswith("reports")}
    assert [target for target in used if 1 < layer(target) < 5] == []


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("from proxlemma.solvers import minimize", "numba scipy sklearn sympy"),
        ("from proxlemma.verify import check_parameters", "hypothesis matplotlib numba sklearn"),
        (
            "from proxlemma.cli.main import *\nfor name in COMMANDS: build_parser(name)",
            "numpy rich sympy",
        ),
    ],
)
def test_heavy_imports_wait(code, unwanted):
    script = f"{code}\nimport sys\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert set(loaded) & set(unwanted.split()) == set()
