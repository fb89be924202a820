"""`proxlemma claims`."""

import argparse
from typing import Any

from .apart import set_apart
from .output import Results, add_output_arguments, deliver
from .terminal import say, table


def add_arguments(parser: argparse.ArgumentParser) -> None:
    what = parser.add_mutually_exclusive_group()
    what.add_argument("claim", nargs="?", metavar="CLAIM", help="a name, or a FILE.py of your own")
    what.add_argument(
        "--costs",
        action="store_true",
        help="derive the corollaries and Table 1, and compare them with counted calls",
    )
    add_output_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from ..verify.claims import CATALOGUE
    from ..verify.results import envelope
    from ..verify.run import select

    if args.costs:
        from ..verify.costs import cost_table

        costs = cost_table()
        deliver(costs, args, lambda: _show_costs(costs))
        return 0

    with set_apart():
        chosen = select([args.claim]) if args.claim else CATALOGUE
    claims = [
        {
            "claim": name,
            "source": claim.source,
            "statement": claim.statement(),
            "errata": [other.name for other in CATALOGUE.values() if other.corrected_by == name],
        }
        for name, claim in chosen.items()
    ]
    show = _show_in_full if args.claim else _show_list
    deliver(envelope("claims", None, {"claims": claims}), args, lambda: show(claims))
    return 0


def _show_list(claims: list[dict[str, Any]]) -> None:
    rows = [(each["claim"], each["source"], each["statement"]["title"]) for each in claims]
    table(("claim", "source", "says"), rows)
    say("\nNotes, and errata that cannot be run")
    shown = set()
    for each in claims:
        if notes := [note for note in each["statement"]["notes"] if note not in shown]:
            say(each["claim"], indent=2)
            say("\n".join(f"- {note}" for note in notes), indent=4)
            shown.update(notes)
    say("\n`proxlemma claims CLAIM` shows a statement; `proxlemma verify` gives the verdicts.")


def _show_in_full(claims: list[dict[str, Any]]) -> None:
    for each in claims:
        statement = each["statement"]
        source = f" ({each['source']})" if each["source"] else ""
        say(f"{each['claim']}{source}: {statement['title']}".removesuffix(": "))
        correction = statement["corrected_by"]
        sections = {
            "Erratum": [f"as printed in our copy; corrected by {correction}"] * bool(correction),
            "Assumes": statement["assumes"],
            "If": [formula["text"] for formula in statement["given"]],
            "Then": [formula["text"] for formula in statement["then"]],
            "Where": [formula["text"] for formula in statement["where"]],
            "Symbols": [f"{s['text']}: {s['meaning']}" for s in statement["symbols"]],
            "Errata": each["errata"],
            "Notes": statement["notes"],
        }
        for heading, lines in sections.items():
            if lines:
                say(f"\n{heading}")
                say("\n".join(lines), indent=2)


def _show_costs(costs: Results) -> None:
    def row(each: dict[str, Any]) -> list[str]:
        ratios = [run["gradient_calls"] / run["order"] for run in each["counted"]]
        orders = (f"O({each[kind]['text']})" for kind in ("gradient_calls", "prox_calls"))
        counted = f"{min(ratios):.3g} to {max(ratios):.3g}" if ratios else "-"
        return [each["method"], each["setting"], each["regime"], *orders, counted]

    header = ("method", "setting", "problem", "gradient calls", "prox calls", "counted/order")
    table(header, map(row, costs["rows"]))
    say()
    say("\n".join(costs["notes"]))
