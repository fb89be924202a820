"""`proxlemma check-prox FILE.py:NAME`."""

import argparse
import re

from .conformance import add_common_arguments, conclude, user_output_to_stderr


def shape(text: str) -> tuple[int, ...]:
    return tuple(int(length) for length in re.split(r"\s*[,x×]\s*|\s+", text.strip("()[], ")))


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "prox", metavar="FILE.py:NAME", help="a function prox(v, step), or an object with .prox"
    )
    parser.add_argument(
        "--value", metavar="FILE.py:NAME", help="the function g(x), infinite outside its domain"
    )
    parser.add_argument(
        "--shape", type=shape, help="of v, such as 6 or 3x4 (default: 4, and other lengths)"
    )
    parser.add_argument(
        "--tol", type=float, help="the error allowed to an iterative prox (default: rounding only)"
    )
    add_common_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..verify.conformance import check_prox
    from ..verify.user_code import load_object

    with user_output_to_stderr():
        prox, value = load_object(args.prox), args.value and load_object(args.value)
        result = check_prox(prox, value, args.shape, tol=args.tol, seed=args.seed)
    return conclude(result, args.prox, args)
