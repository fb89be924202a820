"""Mutation testing of solvers/ and the claims, on a seeded sample of Cosmic Ray's mutants.

    pip install cosmic-ray
    python benchmarks/mutation.py [MUTANTS] [JOBS] [SURVIVORS.txt]

Each mutant is tested in a copy of the checkout, by the tests nearest to its file. With a file of
survivors from an earlier run's output, only those are tried again.
"""

import difflib
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from cosmic_ray import plugins
from cosmic_ray.ast import ast_nodes, get_ast
from cosmic_ray.mutating import mutate_code

ROOT = Path(__file__).parents[1]
# Slips that a person could make; not, say, a shift in place of a plus.
OPERATORS = re.compile(
    r"NumberReplacer|AndWithOr|OrWithAnd|Delete_USub|Delete_Not|"
    r"Operator_(Add_Sub|Sub_Add|Mul_Div|Div_Mul|Pow_Mul|Eq_NotEq|NotEq_Eq|Lt_GtE|LtE_Gt|Gt_LtE|GtE_Lt)$"
)
TESTS = {  # by the first pattern that matches
    r"compiled/": "compiled",
    r"(data|data_table|delimited)\.py": "data sweeps",
    r"methods/saga": "solvers engines compiled",
    r"(linear|losses|matrices)\.py": "linear compiled",
    r"penalties|known_optima|quadratics": "problems solvers engines claims",
    r"solvers/": "solvers problems sampling engines",
    r"claims/": "statements proofs engines costs planted_in_statements claims",
}
LIMITS = "ulimit -t 150; ulimit -v 8000000"  # CPU time, so that a busy machine kills no mutant


def mutants():
    files = sorted([*ROOT.glob("solvers/**/*.py"), *ROOT.glob("verify/claims/*.py")])
    for file in files:
        nodes = list(ast_nodes(get_ast(file.read_text())))
        for name in sorted(filter(OPERATORS.search, plugins.operator_names())):
            operator = plugins.get_operator(name)()
            count = sum(1 for node in nodes for _ in operator.mutation_positions(node))
            yield from ((file.relative_to(ROOT).as_posix(), name, i) for i in range(count))


def mutated(file, name, occurrence):
    """The new source, and the changed line."""
    source = (ROOT / file).read_text()
    changed = mutate_code(source, plugins.get_operator(name)(), occurrence)
    lines = difflib.unified_diff(source.splitlines(), changed.splitlines(), n=0)
    return changed, f"{file}: " + " ".join(" ".join(list(lines)[3:]).split())


def survives(file, source, names):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "proxlemma")
        shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "out", "*.nb[ic]"))
        (copy / file).write_text(source)
        tests = [f"tests/test_{name}.py" for name in names.split()]
        pytest = [sys.executable, "-m", "pytest", "-xq", "-p", "no:xdist", *tests]
        command = ["sh", "-c", f'{LIMITS}; exec "$@"', "sh", *pytest]
        environment = os.environ | {"PYTHONPATH": folder, "OMP_NUM_THREADS": "1"}
        done = subprocess.run(command, cwd=copy, env=environment, capture_output=True)
    return done.returncode == 0


def trial(mutant):
    source, change = mutated(*mutant)
    names = next(tests for pattern, tests in TESTS.items() if re.search(pattern, mutant[0]))
    if alive := survives(mutant[0], source, names):
        print(f"survived: {change}", flush=True)
    else:
        print(f"killed: {change}", file=sys.stderr, flush=True)
    return alive


count, jobs = (int(sys.argv[i]) if len(sys.argv) > i else k for i, k in ((1, 120), (2, 2)))
everything = list(mutants())
sample = random.Random(0).sample(everything, count)
if len(sys.argv) > 3:
    earlier = Path(sys.argv[3]).read_text()
    sample = [mutant for mutant in sample if mutated(*mutant)[1] in earlier]
every_test = " ".join(sorted(set(" ".join(TESTS.values()).split())))
if not survives("solvers/loop.py", (ROOT / "solvers/loop.py").read_text(), every_test):
    sys.exit("the tests fail without any mutation")
with ThreadPoolExecutor(jobs) as pool:
    survivors = sum(pool.map(trial, sample))
print(f"{len(sample) - survivors} of {len(sample)} killed, sampled from {len(everything)}")
