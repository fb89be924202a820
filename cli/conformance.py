"""What check-prox and check-solver share."""

import argparse
from dataclasses import replace
from typing import TYPE_CHECKING

from .options import add_seed_argument
from .output import add_output_arguments, deliver
from .terminal import say

if TYPE_CHECKING:
    from ..verify.conformance.outcome import Outcome

STATUS = {"passed": 0, "failed": 1, "inconclusive": 3}


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    add_seed_argument(parser)
    add_output_arguments(parser)


def conclude(outcome: "Outcome", reference: str, args: argparse.Namespace) -> int:
    outcome = replace(outcome, name=reference.rpartition(":")[2])
    deliver(outcome.to_dict(), args, lambda: say(str(outcome)))
    return STATUS[outcome.verdict]
