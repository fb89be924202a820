"""`proxlemma`: picks the command, and turns errors into one message and an exit status.

Each command is a module with `add_arguments(parser)` and `run(args) -> status`. Only the module
of the command in use is imported, so that `--help` is instant.
"""

import argparse
import atexit
import gc
import importlib
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

COMMANDS = {
    "claims": "list the catalogue, or show one statement",
    "verify": "test the catalogue, some of it, or the claims in your own file",
    "replay": "recompute every witness in saved results",
    "check": "is this parameter choice covered by a theorem?",
    "plan": "the cheapest covered choice for a target accuracy",
    "check-prox": "test your prox operator",
    "check-solver": "test your solver",
    "experiment": "the non-negative PCA comparison",
    "report": "draw saved results as HTML and PDF; with none, run everything first",
}
EXIT_STATUS = (
    "exit status: 0 as expected, passed or covered; 1 unexpected, failed or not covered; "
    "2 bad input; 3 inconclusive"
)
BAD_INPUT, INTERRUPTED, PIPE_CLOSED = 2, 130, 141


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(BAD_INPUT, f"{self.prog}: {message} (see {self.prog} --help)\n")


class ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> NoReturn:
        from importlib.metadata import version

        print("proxlemma", version("proxlemma"))
        parser.exit()


def build_parser(command: str | None) -> Parser:
    parser = Parser(
        prog="proxlemma",
        description="Checks the convergence theory of stochastic proximal methods.",
        epilog=EXIT_STATUS,
    )
    parser.add_argument("--version", action=ShowVersion, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, job in COMMANDS.items():
        subparser = commands.add_parser(name, help=job, description=job, epilog=EXIT_STATUS)
        if name == command:
            module = importlib.import_module(f".{name.replace('-', '_')}", __package__)
            module.add_arguments(subparser)
            subparser.set_defaults(run=module.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    if argv is None:
        # sympy's import and a table's rows make many objects to scan, and little garbage.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if argv is None else argv) or ["--help"]
    sys.stdout, sys.stderr = sys.stdout or io.StringIO(), sys.stderr or io.StringIO()  # if closed
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(build_parser(words[0]).parse_args(words), words[0])
    except KeyboardInterrupt:
        print("proxlemma: interrupted", file=sys.stderr)
        return INTERRUPTED
    except OSError as error:
        # Otherwise Python complains again when it flushes stdout on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            return PIPE_CLOSED
        print(f"proxlemma: {error}", file=sys.stderr)
        return BAD_INPUT


def _run(args: argparse.Namespace, command: str) -> int:
    from ..solvers.errors import BadInput
    from .terminal import plain

    try:
        status: int = args.run(args)
    except BadInput as error:
        print(plain(f"proxlemma {command}: {error}", sys.stderr), file=sys.stderr)
        return BAD_INPUT
    except MemoryError:
        print(f"proxlemma {command}: this input needs more memory than there is", file=sys.stderr)
        return BAD_INPUT
    sys.stdout.flush()
    return status
