"""`proxlemma replay`."""

import argparse

from .apart import set_apart
from .output import add_output_arguments, deliver
from .terminal import say, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("results", metavar="RESULTS.json", help="saved by verify or report")
    parser.add_argument(
        "files", nargs="*", metavar="FILE.py", help="where your own claims are defined"
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..verify.replay import replay_witnesses

    with set_apart():
        outcome = replay_witnesses(args.results, *args.files)

    def show() -> None:
        rows = [
            (each.claim, "reproduced" if each.reproduced else "failed", each.reason)
            for each in outcome.witnesses
        ]
        if rows:
            table(("claim", "witness", ""), rows)
            say()
        reproduced = sum(each.reproduced for each in outcome.witnesses)
        say(
            f"{reproduced} of {len(rows)} witnesses reproduced." if rows else "No witnesses stored."
        )

    deliver(outcome.to_dict(), args, show)
    return 0 if outcome.reproduced else 1
