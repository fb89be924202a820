"""Whole-process times of `proxlemma check` and `proxlemma plan`: the least of a few runs."""

import csv
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from openpyxl import Workbook

from proxlemma.verify import plan

RUNS = 5
ONE = "svrg --n-samples 60000 --batch-size 256 --epoch-length 234 --lr 0.1 --lipschitz 1"
TARGET = "--gap 1 --tol 1e-4"


def random_rows(count):
    """No two rows are alike, so caches do not help, and about half need repairs."""
    rng = random.Random(0)
    yield ["n", "batch size", "epoch length", "lr", "L"]
    for _ in range(count):
        counts = [round(10 ** rng.uniform(*ends)) for ends in ((3, 9), (0, 3), (0, 3))]
        yield [*counts, round(10 ** rng.uniform(-3, 0), 6), round(rng.uniform(0.5, 4), 3)]


def write_table(path, count):
    if path.suffix == ".csv":
        with path.open("w", newline="") as file:
            csv.writer(file).writerows(random_rows(count))
    else:
        book = Workbook()
        for row in random_rows(count):
            book.active.append(row)
        book.save(path)


def whole_process(words, folder):
    """Wall and CPU seconds."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    command = [sys.executable, "-m", "proxlemma", *words.split()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1) or not done.stdout:
        sys.exit(done.stderr)
    return time.perf_counter() - start, cpu() - used


def search_alone(method, n):
    start, used = time.perf_counter(), time.process_time()
    plan(method, n_samples=n, lipschitz=1, gap=1, tol=1e-4)
    return time.perf_counter() - start, time.process_time() - used


def show(job, measure, *arguments, runs=RUNS):
    wall, cpu = map(min, zip(*(measure(*arguments) for _ in range(runs)), strict=True))
    print(f"| {job} | {wall:.2f} | {cpu:.2f} |", flush=True)


def main():
    print("| job | wall, s | CPU, s |\n|---|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, count in (("10k.csv", 10**4), ("10k.xlsx", 10**4), ("100k.csv", 10**5)):
            write_table(Path(folder, name), count)
        jobs = {
            "one check": f"check {ONE} {TARGET}",
            "one plan, n = 1e12": f"plan svrg --n-samples 1e12 --lipschitz 1 {TARGET}",
            "10,000 rows": "check svrg --table 10k.csv",
            "10,000 rows, as JSON": "check svrg --table 10k.csv --json",
            "10,000 rows, with calls, to CSV": f"check svrg --table 10k.csv {TARGET} -o out.csv",
            "10,000 rows of saga": "check saga --table 10k.csv",
            "10,000 rows of xlsx": "check svrg --table 10k.xlsx",
        }
        for job, words in jobs.items():
            show(job, whole_process, words, folder, runs=3 if "rows" in job else RUNS)
        show("100,000 rows", whole_process, "check svrg --table 100k.csv", folder, runs=1)
    for method, n in (("svrg", 6e4), ("svrg", 1e12), ("saga", 1e12)):
        show(f"`plan` in Python, {method}, n = {n:.0e}", search_alone, method, n)


if __name__ == "__main__":
    main()
