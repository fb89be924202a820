"""Flags that several commands share."""

import argparse
from collections.abc import Callable


def whole_number(least: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not text.isdecimal() or len(text) > 40 or int(text) < least:
            raise argparse.ArgumentTypeError(f"needs a whole number from {least}, not {text!r}")
        return int(text)

    return parse


def add_seed_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=whole_number(0), default=0, help="fixes the run (default 0)")


def add_run_arguments(parser: argparse.ArgumentParser) -> None:
    add_seed_argument(parser)
    parser.add_argument(
        "--jobs",
        type=whole_number(1),
        help="processes to use (default: one per core); the results do not depend on it",
    )
    parser.add_argument("--scheduler", metavar="ADDRESS", help="run on this Dask cluster")


def add_effort_argument(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--effort",
        choices=("quick", "thorough"),
        default="quick",
        help="thorough searches about ten times as much (default quick)",
    )
