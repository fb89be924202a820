"""Time per check, and wrong verdicts, on the solvers and prox operators that the tests use.

python benchmarks/conformance.py                 every case on 3 seeds
python benchmarks/conformance.py --seeds 200     the full soak
"""

import argparse
import importlib
import statistics
import sys
import time
from pathlib import Path

from joblib import Parallel, delayed

from proxlemma.verify import check_prox, check_solver

TESTS = str(Path(__file__).resolve().parents[1] / "tests")
IMPORTED_ON_FIRST_USE = ("scipy.spatial", "proxlemma.verify.claims")
GROUPS = ("correct solvers", "faulty solvers", "correct operators", "faulty operators")


def cases(group):
    if TESTS not in sys.path:
        sys.path.insert(0, TESTS)
    import solver_cases
    import user_proxes

    module = solver_cases if group.endswith("solvers") else user_proxes
    return module.CORRECT if group.startswith("correct") else module.FAULTY


def check(group, name, seed):
    """The result, and whether it names the variant or the cause that it should."""
    if group.endswith("solvers"):
        method, solver, options, words = cases(group)[name]
        result = check_solver(solver, method, seed=seed, **options)
        return result, words in result.reason
    prox, value, options, *fault = cases(group)[name]
    result = check_prox(prox, value, seed=seed, **options)
    return result, result.fault == (fault[0] if fault else None)


def timed(group, name, seed):
    for module in IMPORTED_ON_FIRST_USE:
        importlib.import_module(module)
    start = time.process_time()
    result, is_named = check(group, name, seed)
    is_right = result.verdict == ("passed" if group.startswith("correct") else "failed")
    if not (is_right and is_named):
        print(f"{name}, seed {seed}: {result.verdict}: {result.reason}", file=sys.stderr)
    return time.process_time() - start, is_right, is_named


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seeds", type=int, default=3, help="per case")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--only", default="", help="run the groups whose name holds this word")
    args = parser.parse_args()
    print("| code | cases | checks | wrong verdicts | misnamed | median CPU s | most CPU s |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for group in (group for group in GROUPS if args.only in group):
        names = list(cases(group))
        # No two checks share a seed, so that a short run already tries many problems.
        runs = (delayed(timed)(group, name, k) for k, name in enumerate(names * args.seeds))
        times, right, named = zip(*Parallel(args.jobs)(runs), strict=True)
        print(
            f"| {group} | {len(names)} | {len(times)} | {right.count(False)} "
            f"| {named.count(False)} | {statistics.median(times):.2f} | {max(times):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
