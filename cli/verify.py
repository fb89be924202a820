"""`proxlemma verify`."""

import argparse
from collections import Counter
from typing import Any

from .apart import set_apart
from .options import add_effort_argument, add_run_arguments
from .output import Results, add_output_arguments, deliver
from .terminal import progress, say, table

COLUMNS = ("claim", "source", "verdict", "cases", "tightness", "")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "claims", nargs="*", metavar="CLAIM|FILE.py", help="default: the whole catalogue"
    )
    add_effort_argument(parser)
    add_run_arguments(parser)
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    with set_apart():
        results = verified(args, *args.claims)
    deliver(results, args, lambda: show(results))
    return status(results)


def verified(args: argparse.Namespace, *wanted: str) -> Results:
    from ..verify.claims import CATALOGUE
    from ..verify.run import select, verify_claims

    claims = select(wanted) or CATALOGUE
    options = {name: getattr(args, name) for name in ("effort", "seed", "jobs", "scheduler")}
    with progress(len(claims)) as done:
        return verify_claims(*claims.values(), **options, on_done=done).to_dict()


def status(results: Results) -> int:
    surprises = {each["verdict"] for each in results["findings"] if not each["expected"]}
    if any(each.get("bad_input") for each in results["missing"]):
        return 2
    if surprises - {"inconclusive"}:
        return 1
    return 3 if surprises or results["missing"] else 0


def show(results: Results) -> None:
    from ..verify.summary import finding_in_words

    findings = results["findings"]
    # Details first, so that the table and the count are what stays on the screen.
    for finding in findings:
        if finding["witness"] or not finding["expected"]:
            correction = finding["statement"]["corrected_by"]
            note = f", as printed in our copy; corrected by {correction}" if correction else ""
            say(f"{finding['claim']}: {finding['verdict']}{note}")
            say("\n".join(finding_in_words(finding)), indent=2)
            say()
        elif finding["proof"] and len(findings) == 1:
            _show_proof(finding)
    table(COLUMNS, map(_row, findings), right=("cases", "tightness"))
    say()
    for each in results["missing"]:
        say(f"missing: {each['claim']} ({each['reason']})")
    say(_tally(results))
    if any(finding["verdict"] == "held" for finding in findings):
        say("held = no violation found, which is not a proof. Tightness 1 = the bound is attained.")


def _show_proof(finding: dict[str, Any]) -> None:
    say(f"{finding['claim']}: steps checked by sympy")
    for step in finding["proof"]["steps"]:
        say(f"- {step['name']}", indent=2)
    say("taken as given: " + "; ".join(finding["proof"]["givens"]))
    say()


def _row(finding: dict[str, Any]) -> list[str]:
    tightness, erratum = finding["tightness"], finding["statement"]["corrected_by"]
    return [
        finding["claim"],
        finding["source"],
        finding["verdict"],
        f"{finding['cases']:,}",
        "-" if tightness is None else f"{tightness:.4f}" if tightness < 1e4 else f"{tightness:.2e}",
        "UNEXPECTED" if not finding["expected"] else "erratum" if erratum else "",
    ]


def _tally(results: Results) -> str:
    counts = Counter(finding["verdict"] for finding in results["findings"])
    verdicts = ("proved", "held", "refuted", "inconclusive")
    parts = [f"{counts[verdict]} {verdict}" for verdict in verdicts if counts[verdict]]
    parts += [f"{len(results['missing'])} missing"] if results["missing"] else []
    unexpected = sum(not finding["expected"] for finding in results["findings"])
    outcome = f"{unexpected} unexpected" if unexpected else "all as expected"
    outcome = "incomplete" if results["missing"] and not unexpected else outcome
    return f"{', '.join(parts)}: {outcome} (seed {results['seed']}, {results['effort']} effort)."
