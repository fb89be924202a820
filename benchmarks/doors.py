"""Every feature through every door, at its usual size and at ten times that.

Each cell is a whole process: the least wall time of a few runs, and the peak memory of its
largest process. Inputs are random, and the kernels are compiled beforehand.

    python benchmarks/doors.py [WORD]     only the features whose name holds WORD
"""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from multiprocessing import Process
from pathlib import Path

ROOT = Path(__file__).parents[1]
CHOICE = "svrg --batch-size 256 --epoch-length 234 --lr 0.1"
CHOSEN = "'svrg', batch_size=256, epoch_length=234, step_size=0.1"
PROX = "examples/own_prox.py:fixed --value examples/own_prox.py:elastic_net"
TARGET = "--lipschitz 1 --gap 1 --tol 1e-4"
MINIMIZE = (
    "X, y = load_svmlight_file('rows{}.svm'); problem = LinearProblem(X, y, 'logistic', L1(1e-4)); "
    "minimize(problem, 'saga', step_size=0.01, n_steps=30 * len(y))"
)
IMPORTS = {
    "load_svmlight_file": "sklearn.datasets",
    **dict.fromkeys(("LinearProblem", "L1", "minimize"), "proxlemma.solvers"),
    "write_report": "proxlemma.reports",
    **dict.fromkeys(("elastic_net", "fixed"), "examples.own_prox"),
    "faulty": "examples.faulty_saga",
    "lipschitz_claim": "own",
    "LooplessSVRG": "examples.own_estimator",
}
# feature: (command line, Python, pytest), each with the values of {} at the two sizes
FEATURES = {
    "--help": ([""], "--help", None, None),
    "verify, one claim": (
        ["quick", "thorough"],
        "verify svrg-rate --effort {}",
        "v.verify_claims('svrg-rate', effort='{}')",
        f"{ROOT}/tests/test_claims.py::test_claim[svrg-rate] --effort {{}}",
    ),
    "verify, the catalogue": (
        [""],
        "verify -o verify.json",
        "v.verify_claims()",
        f"{ROOT}/tests/test_claims.py -n 2",
    ),
    "replay": ([""], "replay verify.json", "v.replay_witnesses('verify.json')", None),
    "your lemma": (
        ["quick", "thorough"],
        "verify own.py --effort {}",
        "v.assert_claim(lipschitz_claim, effort='{}')",
        "same",
    ),
    "your estimator": ([""], None, "v.assert_estimator(LooplessSVRG())", "same"),
    "check": (
        [60_000, 10**12],
        f"check {CHOICE} --lipschitz 1 --n-samples {{}}",
        f"v.check_parameters({CHOSEN}, lipschitz=1, n_samples={{}})",
        "same",
    ),
    "check, rows of data": (
        [20_000, 200_000],
        f"check {CHOICE} --data rows{{}}.svm --loss logistic",
        f"v.check_parameters({CHOSEN}, data='rows{{}}.svm', loss='logistic')",
        None,
    ),
    "check, rows of a table": (
        [10_000, 100_000],
        "check svrg --table sweep{}.csv",
        "v.check_table('svrg', 'sweep{}.csv')",
        None,
    ),
    "plan": (
        [60_000, 10**12],
        f"plan svrg {TARGET} --n-samples {{}}",
        "v.plan('svrg', lipschitz=1, gap=1, tol=1e-4, n_samples={})",
        None,
    ),
    "check-prox, entries": (
        [4, 40],
        f"check-prox {PROX} --shape {{}}",
        "v.assert_prox(fixed, elastic_net, shape=({},))",
        "same",
    ),
    "check-solver": (
        [""],
        "check-solver examples/faulty_saga.py:faulty --method saga",
        "v.check_solver(faulty, 'saga')",
        "same",
    ),
    "minimize, 30 passes, rows": ([20_000, 200_000], None, MINIMIZE, None),
    "experiment, digits": ([""], "experiment", "v.run_experiment()", None),
    "experiment, rows": (
        [2_000, 20_000],
        "experiment rows{}.svm",
        "v.run_experiment('rows{}.svm')",
        None,
    ),
    "report, running everything": ([""], "report", None, None),
    "report, from saved results": (
        [""],
        "report out/report.json -o a.html -o a.pdf",
        "write_report(['out/report.json'], 'a.html', 'a.pdf')",
        None,
    ),
}


def prepare(folder):
    import numpy as np
    from scipy import sparse
    from sklearn.datasets import dump_svmlight_file

    rng = np.random.default_rng(2)
    shutil.copytree(ROOT / "examples", folder / "examples")
    (folder / "own.py").write_text("from examples.own_lemma import lipschitz as lipschitz_claim")
    for rows in (2_000, 20_000, 200_000):
        X = sparse.random_array((rows, 300), density=0.04, format="csr", rng=rng)
        dump_svmlight_file(X, rng.choice([-1, 1], rows), str(folder / f"rows{rows}.svm"))
    for rows in (10_000, 100_000):
        table = 10 ** rng.uniform([3, 0, 0, -3, 0], [9, 3, 3, 0, 1], (rows, 5))
        formats, header = ["%d"] * 3 + ["%.4g"] * 2, "n,batch size,epoch length,lr,L"
        np.savetxt(folder / f"sweep{rows}.csv", table, formats, ",", header=header, comments="")


def commands(cli, python, pytest, folder):
    used = [
        f"from {module} import {name}" for name, module in IMPORTS.items() if name in (python or "")
    ]
    script = "; ".join(["import proxlemma.verify as v", *used, python or ""])
    if pytest == "same":
        (folder / "test_it.py").write_text(f"def test_it():\n    {script}\n")
        pytest = "test_it.py"
    yield cli and ["-m", "proxlemma", *shlex.split(cli)]
    yield python and ["-c", script]
    yield pytest and ["-m", "pytest", "-q", "-p", "no:cacheprovider", *shlex.split(pytest)]


def once(arguments, folder):
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        child = subprocess.Popen([sys.executable, *arguments], cwd=folder, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        elapsed = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    allowed = (0, 1) if arguments[1] == "proxlemma" and "Traceback" not in output else (0,)
    if os.waitstatus_to_exitcode(status) not in allowed:
        sys.exit(f"{arguments} failed:\n{output[-2000:]}")
    return elapsed, usage.ru_maxrss / 1024


def cell(arguments, folder):
    if not arguments:
        return ""
    runs = [once(arguments, folder)]
    runs += [once(arguments, folder) for _ in range(2 if runs[0][0] < 5 else 0)]
    return "{:.2f} s, {:.0f} MB".format(*min(runs))


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    print("| feature | size | command line | Python | pytest |\n|---|---|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        # Apart, because a child's peak memory is never reported below that of its parent.
        maker = Process(target=prepare, args=[folder := Path(name)])
        maker.start()
        maker.join()
        for warm_up in commands("experiment", MINIMIZE.format(2000), None, folder):
            cell(warm_up, folder)
        once(["-m", "proxlemma", "experiment", "rows2000.svm"], folder)
        for feature, (sizes, *doors) in FEATURES.items():
            for size in sizes if "".join(sys.argv[1:]) in feature else ():
                filled = (door and door.replace("{}", str(size)) for door in doors)
                cells = [cell(arguments, folder) for arguments in commands(*filled, folder)]
                label = f"{size:,}" if isinstance(size, int) else size
                print(f"| {feature} | {label} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
