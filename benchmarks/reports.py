"""Whole-process times of `proxlemma report`: running everything, and redrawing what it saved."""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

JOBS = (
    ("run everything, and draw both formats", "-o all.json -o all.html -o all.pdf", 2, 60),
    ("redraw both formats", "all.json -o all.html -o all.pdf", 5, 5),
    ("redraw the HTML", "all.json -o all.html", 3, None),
    ("redraw the PDF", "all.json -o all.pdf", 3, None),
)


def seconds(words, folder):
    """Elapsed and CPU."""
    command = [sys.executable, "-m", "proxlemma", "report", *words.split()]
    before, start = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.perf_counter() - start, sum(after[:2]) - sum(before[:2])


def main():
    print("| job | least elapsed, s | least CPU, s | target, s |\n|---|---:|---:|---:|")
    with tempfile.TemporaryDirectory() as folder:
        for job, words, runs, target in JOBS:
            elapsed, cpu = map(
                min, zip(*(seconds(words, folder) for _ in range(runs)), strict=True)
            )
            print(f"| {job} | {elapsed:.1f} | {cpu:.1f} | {target or '–'} |", flush=True)
        sizes = (
            f"{f.suffix} {f.stat().st_size / 1e6:.2f} MB"
            for f in sorted(Path(folder).glob("all.*"))
        )
        print(f"\nFiles: {', '.join(sizes)}.")


if __name__ == "__main__":
    main()
