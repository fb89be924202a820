"""`proxlemma experiment`."""

import argparse
from typing import Any

from .options import add_run_arguments, whole_number
from .output import Results, add_output_arguments, deliver
from .terminal import progress, say, table

REACHED = 1e-10
TUNED = ("method", "tuned step", "theory", "last F − F*", f"passes to {REACHED:g}")
COVERED = ("method", "largest covered step", "by", "last F − F*", "E‖G‖²", "bound", "")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data",
        nargs="*",
        metavar="DATA",
        help="LIBSVM, CSV, TSV, .npy or .npz files (default: scikit-learn's digits)",
    )
    parser.add_argument(
        "--passes", type=whole_number(3), default=30, help="gradient calls over n (default 30)"
    )
    parser.add_argument(
        "--seeds", type=whole_number(1), default=5, help="runs of each method (default 5)"
    )
    parser.add_argument(
        "--label-column",
        metavar="NAME|NUMBER",
        help="a CSV column to leave out (default: one headed label, y, target or class)",
    )
    add_run_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    results = experimented(args, *args.data)
    deliver(results, args, lambda: show(results))
    return 0


def experimented(args: argparse.Namespace, *data: str) -> Results:
    """Flags that `args` lacks take their defaults."""
    from ..verify.experiment import run_experiment
    from ..verify.experiment_runs import METHODS

    names = ("passes", "seeds", "seed", "label_column", "jobs", "scheduler")
    options = {name: getattr(args, name) for name in names if hasattr(args, name)}
    with progress(max(len(data), 1) * (1 + len(METHODS))) as done:
        return run_experiment(*data, **options, on_done=done).to_dict()


def show(results: Results) -> None:
    for data in results["datasets"]:
        size = f"{data['n_samples']:,} samples of {data['n_features']:,} features"
        say(f"{data['name']}: {size}, F* = {data['optimum']:.12g} ({data['optimum_kind']})")
        dropped = f"all-zero rows dropped: {data['dropped_rows']:,}"
        for note in data["notes"] + [dropped] * bool(data["dropped_rows"]):
            say(note, indent=2)
        say()
        curves = data["curves"].items()
        table(TUNED, (_tuned_row(*each) for each in curves), right=TUNED[3:])
        say()
        rows = (
            _covered_row(name, each["largest_covered"])
            for name, each in curves
            if each["largest_covered"]
        )
        table(COVERED, rows, right=COVERED[3:])
        say()
    say(f"{results['passes']} passes, {results['seeds']} seeds from seed {results['seed']}.")
    say("\n".join(results["notes"][2:]))


def _tuned_row(name: str, curve: dict[str, Any]) -> list[str]:
    step = f"{curve['step_size']:g}" + f"/(1 + {curve['decay']:g}⌊t/n⌋)" * bool(curve["decay"])
    points = zip(curve["passes"], curve["suboptimality"], strict=True)
    return [
        name,
        step + " (longest tried)" * curve["longest_tried"],
        "covered" if curve["covered"] else "not covered",
        f"{curve['suboptimality'][-1]:.1e}",
        next((f"{passes:g}" for passes, gap in points if gap <= REACHED), "-"),
    ]


def _covered_row(name: str, curve: dict[str, Any]) -> list[str]:
    numbers = (curve["suboptimality"][-1], curve["measured"], curve["bound"])
    return [
        name,
        repr(curve["step_size"]),
        curve["claim"],
        *(f"{number:.1e}" for number in numbers),
        "estimate above the bound" if curve["measured"] > curve["bound"] else "",
    ]
