"""A finding in a few plain lines, for a terminal or a failed test."""

from collections.abc import Mapping
from typing import Any

from .phrases import short, violation


def finding_in_words(finding: Mapping[str, Any]) -> list[str]:
    witness = finding["witness"]
    if witness is None:
        return [finding["reason"]]
    values = ", ".join(f"{each['text']} = {short(each['value'])}" for each in witness["values"])
    return [
        f"claimed: {witness['violates']['text']}",
        f"found:   {violation(witness['lhs'], witness['rhs'])}, {finding['reason']}",
        *(f"{'' if i else 'on:':9}{line}" for i, line in enumerate(witness["instance"])),
        f"where:   {values}",
    ]
