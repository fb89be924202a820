"""The flags that `check` and `plan` share, and how both show their results."""

import argparse
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from .output import Results, add_output_arguments, deliver
from .terminal import say

METHODS = ("gd", "sgd", "svrg", "saga", "dynamic")
FLAGS = {
    "the method (numbers may be typed as 0.1, 1e-1 or 1/10)": {
        "step_size": ("ETA", "the step size"),
        "rho": ("RHO", "the step size times L, in place of the step size"),
        "batch_size": ("M", "samples in a batch; for dynamic, in the first one"),
        "epoch_length": ("M1", "svrg: steps from one snapshot to the next"),
        "sampling": ("HOW", "with-replacement (default), without-replacement or reshuffle"),
        "index_sets": ("1|2", "saga: 1 refreshes the table at the batch (default), 2 draws anew"),
        "growth": ("A", "dynamic: each batch is this many times the last"),
        "theta": ("THETA", "dynamic: the norm test's relative error, in place of --growth"),
        "n_steps": ("T", "check: give the bound after this many steps"),
    },
    "the problem": {
        "n_samples": ("N", "the number of components f_j"),
        "lipschitz": ("L", "the smoothness constant of every single f_j, not of their mean"),
        "gap": ("GAP", "an upper bound on F(start) - min F"),
        "tol": ("TOL", "the target for E||G||^2 or, with --mu, for the gap"),
        "mu": ("MU", "the proximal PL constant; for dynamic, that of strong convexity"),
        "variance": ("VAR", "sgd, dynamic: a bound on the variance of one sample's gradient"),
    },
    "from files": {
        "data": ("FILE", "work out n, L and the gap from LIBSVM, CSV, .npy or .npz"),
        "loss": ("NAME", "squared, logistic, sigmoid or nnpca"),
        "ridge": ("X", "adds X*||x||^2/2 to each f_j"),
        "label_column": ("NAME", "the label's heading or position in a CSV data file"),
        "normalize": ("", "scale each row of the data to length 1"),
        "table": ("FILE", "one choice per row of a CSV, TSV or xlsx file; flags fill in the rest"),
    },
}
STATUS = {"covered": 0, "inconclusive": 3, "not covered": 1, "bad row": 2}  # from best to worst


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s METHOD [settings] [--json] [-o PATH]"
    parser.add_argument(
        "method",
        nargs="?",
        type=str.lower,
        choices=METHODS,
        metavar="METHOD",
        help=f"{', '.join(METHODS)}; a table may have a method column instead",
    )
    for title, flags in FLAGS.items():
        group = parser.add_argument_group(title)
        for name, (metavar, meaning) in flags.items():
            kind: dict[str, Any] = {"metavar": metavar} if metavar else {"action": "store_true"}
            group.add_argument(flag(name), *["--lr"] * (name == "step_size"), help=meaning, **kind)
    add_output_arguments(parser, ".csv")


def run(args: argparse.Namespace, kind: str, show: Callable[[Results], None]) -> int:
    """`kind` is check or plan, and `show` prints the results for a single choice."""
    from .. import verify
    from ..solvers.errors import BadInput

    settings = {name: getattr(args, name) for flags in FLAGS.values() for name in flags}
    if (table := settings.pop("table")) is not None:
        from .sweep import deliver_sweep

        with _naming_flags():
            sweep = getattr(verify, f"{kind}_table")(args.method, table, **settings)
        verdicts = deliver_sweep(sweep, args)["counts"]
        return next(STATUS[each] for each in reversed(STATUS) if each in verdicts)
    if args.method is None:
        raise BadInput(f"METHOD is needed: {', '.join(METHODS)}")
    if any(path.suffix.lower() == ".csv" for path in args.output):
        raise BadInput("-o takes a .csv file only with --table")
    with _naming_flags():
        job = verify.check_parameters if kind == "check" else verify.plan
        results = job(args.method, **settings).to_dict()
    deliver(results, args, lambda: show(results))
    return STATUS[results["verdict"]]


@contextmanager
def _naming_flags() -> Iterator[None]:
    from ..solvers.errors import BadInput
    from ..verify.parameters.choice import BadSetting

    try:
        yield
    except BadSetting as error:
        alias = " (--lr)" * (error.name == "step_size")
        raise BadInput(f"{flag(error.name)}{alias} {error.fault}") from error


def show_heading(results: Results) -> None:
    say(results["headline"])
    for note in results["notes"]:
        say(note, indent=2)
    say()


def show_ending(results: Results) -> None:
    say()
    say("\n".join(results["summary"]))
    if results["assumptions"]:
        say()
        say("Assumed")
        say("\n".join(f"- {each}" for each in results["assumptions"]), indent=2)
        say("\n".join(results["caveats"]))
