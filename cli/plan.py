"""`proxlemma plan`."""

import argparse
from typing import Any

from . import settings
from .output import Results
from .terminal import table

ROWS = {
    "claim": "by",
    "step_size": "step size",
    "batch_size": "batch size",
    "epoch_length": "epoch length",
    "growth": "growth",
    "n_steps": "steps (prox calls)",
    "n_stages": "stages",
    "gradient_calls": "gradient calls",
}

add_arguments = settings.add_arguments


def run(args: argparse.Namespace) -> int:
    return settings.run(args, "plan", show)


def show(results: Results) -> None:
    settings.show_heading(results)
    ours = [results | {"name": "this plan", "ratio": 1}] * results["covered"]
    if options := ours + results["alternatives"]:
        rows = [
            [label, *(_cell(each, key) for each in options)]
            for key, label in ROWS.items()
            if any(each[key] is not None for each in options)
        ]
        if ours and len(options) > 1 and results["gradient_calls"]:
            rows.append(["times this plan", *(f"{each['ratio']:.3g}" for each in options)])
        names = [each["name"] for each in options]
        table(("", *names), rows, right=names)
    settings.show_ending(results)


def _cell(option: dict[str, Any], key: str) -> str:
    from ..verify.parameters.decimals import limit_shown, shown

    value = option[key]
    if value is None or isinstance(value, str):
        return value or "-"
    if key == "step_size" and option["name"] != "this plan":
        return limit_shown(value)
    return str(value).removesuffix(".0") if key.endswith(("size", "length")) else shown(value)
