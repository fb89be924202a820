"""`--json` and `-o`, which every command with results shares."""

import argparse
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

Results = dict[str, Any]


def add_output_arguments(parser: argparse.ArgumentParser, *more_suffixes: str) -> None:
    suffixes = (".json", ".html", ".pdf", *more_suffixes)

    def output_path(text: str) -> Path:
        path = Path(text)
        if path.suffix.lower() not in suffixes:
            raise argparse.ArgumentTypeError(f"{text!r} must end in one of {', '.join(suffixes)}")
        return path

    parser.add_argument("--json", action="store_true", help="print the results as JSON, alone")
    parser.add_argument(
        "-o",
        "--output",
        action="append",
        default=[],
        type=output_path,
        metavar="PATH",
        help=f"save the results ({', '.join(suffixes)}); may be repeated",
    )


def deliver(
    results: Results,
    args: argparse.Namespace,
    show: Callable[[], None],
    writers: Mapping[str, Callable[[], bytes]] | None = None,
) -> None:
    """Save the results and print them. `writers` makes the files of a command's own suffixes."""
    from ..verify.results import to_json, write_whole
    from .terminal import plain

    try:
        for path in args.output:
            suffix = path.suffix.lower()
            own = (writers or {}).get(suffix)
            write_whole(path, own() if own else encode(results, suffix))
            print(plain(f"wrote {path}", sys.stderr), file=sys.stderr)
    finally:
        # A file that cannot be written must not cost the user the results of a long run.
        if args.json:
            sys.stdout.write(to_json(results))
        else:
            show()


def encode(results: Results, suffix: str) -> bytes:
    if suffix == ".json":
        from ..verify.results import to_json

        return to_json(results).encode()
    from ..reports import render

    return render([results], suffix)
