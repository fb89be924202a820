"""What check-prox and check-solver share."""

import argparse
import os
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager, redirect_stdout
from dataclasses import replace
from typing import TYPE_CHECKING

from .options import whole_number
from .output import add_output_arguments, deliver
from .terminal import say

if TYPE_CHECKING:
    from ..verify.conformance.outcome import Outcome

STATUS = {"passed": 0, "failed": 1, "inconclusive": 3}


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--seed", type=whole_number(0), default=0, help="of the inputs (default: 0)"
    )
    add_output_arguments(parser)


@contextmanager
def set_apart() -> Iterator[None]:
    """The user's code must not print into the JSON, parse our flags, or move our output files."""
    arguments, real_stdout, descriptor = sys.argv, sys.stdout, os.dup(1)
    sys.argv = sys.argv[:1]
    os.dup2(2, 1)
    try:
        with chdir("."), redirect_stdout(sys.stderr):
            yield
        real_stdout.flush()
    finally:
        os.dup2(descriptor, 1)
        os.close(descriptor)
        sys.argv = arguments


def conclude(outcome: "Outcome", reference: str, args: argparse.Namespace) -> int:
    outcome = replace(outcome, name=reference.rpartition(":")[2])
    deliver(outcome.to_dict(), args, lambda: say(str(outcome)))
    return STATUS[outcome.verdict]
