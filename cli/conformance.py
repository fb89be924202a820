"""What check-prox and check-solver share."""

import argparse
import sys
from contextlib import AbstractContextManager, redirect_stdout
from dataclasses import replace
from typing import TYPE_CHECKING

from .output import add_output_arguments, deliver
from .terminal import say

if TYPE_CHECKING:
    from ..verify.conformance.outcome import Outcome

STATUS = {"passed": 0, "failed": 1, "inconclusive": 3}


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, default=0, help="of the test's inputs (default: 0)")
    add_output_arguments(parser)


def user_output_to_stderr() -> AbstractContextManager[object]:
    """Whatever the user's code prints must not end up in the JSON."""
    return redirect_stdout(sys.stderr)


def conclude(outcome: "Outcome", reference: str, args: argparse.Namespace) -> int:
    outcome = replace(outcome, name=reference.rpartition(":")[2])
    deliver(outcome.to_dict(), args, lambda: say(str(outcome)))
    return STATUS[outcome.verdict]
