"""`proxlemma report`."""

import argparse
import sys
from functools import partial
from pathlib import Path

from .experiment import experimented
from .options import add_effort_argument, add_run_arguments
from .output import Results, add_output_arguments, deliver
from .terminal import plain, say
from .verify import status, verified

DEFAULT_PATHS = [Path("out", f"report.{kind}") for kind in ("html", "pdf", "json")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        nargs="*",
        metavar="RESULTS.json",
        help="saved by any command (default: run the catalogue, the studies and the experiment)",
    )
    parser.add_argument(
        "--figures", type=Path, metavar="FOLDER", help="also write each figure, as PDF and SVG"
    )
    add_effort_argument(parser)
    add_run_arguments(parser)
    add_output_arguments(parser)
    parser.description = f"{parser.description}. Without -o it writes " + ", ".join(
        map(str, DEFAULT_PATHS)
    )


def run(args: argparse.Namespace) -> int:
    from ..reports.document import text_of
    from ..reports.files import document_of, encode, write_figures
    from ..verify.results import envelope, load

    if args.results:
        document = document_of(args.results)
        saved = [load(path) for path in args.results]
        parts = [p for s in saved for p in (s["results"] if s["kind"] == "report" else [s])]
    else:
        parts = _everything(args)
        document = document_of(parts)
    results = envelope("report", parts[0]["seed"], {"results": parts})
    # A saved report that is redrawn is never overwritten by default.
    read = {Path(path).resolve() for path in args.results}
    args.output = args.output or [path for path in DEFAULT_PATHS if path.resolve() not in read]

    def show() -> None:
        say("\n".join(text_of(answer.text) for answer in document.answers) or "Done.")

    deliver(
        results, args, show, {kind: partial(encode, document, kind) for kind in (".html", ".pdf")}
    )
    if args.figures:
        count = len(write_figures(parts, args.figures))
        print(plain(f"wrote {count} files in {args.figures}", sys.stderr), file=sys.stderr)
    return 0 if args.results else status(parts[0])


def _everything(args: argparse.Namespace) -> list[Results]:
    from ..verify.costs import cost_table
    from ..verify.studies import run_studies

    findings = verified(args)
    if any(each["reason"] == "interrupted" for each in findings["missing"]):
        raise KeyboardInterrupt  # a part must not replace a whole report
    return [findings, run_studies(args.seed), cost_table(), experimented(args)]
