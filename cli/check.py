"""`proxlemma check`."""

import argparse
from typing import Any

from . import settings
from .output import Results
from .terminal import say, table

add_arguments = settings.add_arguments


def run(args: argparse.Namespace) -> int:
    return settings.run(args, "check", show)


def show(results: Results) -> None:
    settings.show_heading(results)
    key, heading = "max_rho", "largest ρ"
    if results["lipschitz"]:
        key, heading = "max_step_size", "largest step"
    elif results["step_size"]:
        key, heading = "max_lipschitz", "largest L"
    certificates = results["certificates"]
    rows = [row for each in certificates for row in _rows(each, key)]
    table(("claim", "verdict", heading, "condition", "here"), rows)
    for each in certificates:
        if each["buys"]:
            say(f"\n{each['claim']} guarantees")
            say("\n".join(each["buys"]), indent=2)
    settings.show_ending(results)


def _rows(certificate: dict[str, Any], key: str) -> list[list[str]]:
    from ..verify.parameters.decimals import limit_shown

    source = certificate["source"]
    name = certificate["claim"] + f" ({source})" * source.startswith("Theorem")
    first = [name, certificate["verdict"], limit_shown(certificate[key])]
    return [
        [*(["", "", ""] if k else first), condition["text"], condition["reads"]]
        for k, condition in enumerate(certificate["conditions"])
    ]
