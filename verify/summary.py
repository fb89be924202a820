"""A finding in a few plain lines, for a terminal or a failed test."""

from collections.abc import Mapping
from typing import Any

from .describe import short


def finding_in_words(finding: Mapping[str, Any]) -> list[str]:
    witness = finding["witness"]
    if witness is None:
        return [finding["reason"]]
    lhs, rhs = short(witness["lhs"]), short(witness["rhs"])
    if lhs == rhs:
        lhs, rhs = witness["lhs"], witness["rhs"]
    values = ", ".join(f"{each['text']} = {short(each['value'])}" for each in witness["values"])
    return [
        f"claimed: {witness['violates']['text']}",
        f"found:   {lhs} {'=' if lhs == rhs else '>'} {rhs}, {finding['reason']}",
        *(f"{'' if i else 'on:':9}{line}" for i, line in enumerate(witness["instance"])),
        f"where:   {values}",
    ]
