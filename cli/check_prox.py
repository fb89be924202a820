"""`proxlemma check-prox FILE.py:NAME`."""

import argparse
import math
import re

from .apart import set_apart
from .conformance import add_common_arguments, conclude


def shape(text: str) -> tuple[int, ...]:
    lengths = re.split(r"\s*[,xX×]\s*|\s+", text.strip("()[], "))
    if not all(map(str.isdecimal, lengths)):
        raise argparse.ArgumentTypeError(f"needs lengths such as 6 or 3x4, not {text!r}")
    return tuple(map(int, lengths))


def number(text: str) -> float:
    above, _, below = text.partition("/")
    return float(above) / (float(below or 1) or math.nan)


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
        "--tol", type=number, help="the error allowed to an iterative prox (default: rounding only)"
    )
    add_common_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..verify.conformance import check_prox
    from ..verify.user_code import load_object

    with set_apart():
        prox = load_object(args.prox)
        value = None if args.value is None else load_object(args.value)
        result = check_prox(prox, value, args.shape, tol=args.tol, seed=args.seed)
    return conclude(result, args.prox, args)
