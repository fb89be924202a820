"""`proxlemma check-solver FILE.py:NAME --method METHOD`."""

import argparse

from .apart import set_apart
from .conformance import add_common_arguments, conclude


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "solver", metavar="FILE.py:NAME", help="a function solver(problem, x0, config)"
    )
    parser.add_argument("--method", required=True, help="gd, sgd, svrg or saga")
    parser.add_argument(
        "--batch-size", type=int, metavar="1", help="for code that takes one sample at a time"
    )
    parser.add_argument("--no-prox", action="store_true", help="for code that has no prox")
    add_common_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..verify.conformance import check_solver
    from ..verify.user_code import load_object

    options = {"batch_size": args.batch_size, "prox": not args.no_prox, "seed": args.seed}
    with set_apart():
        result = check_solver(load_object(args.solver), args.method, **options)
    return conclude(result, args.solver, args)
