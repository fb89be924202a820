"""Numbers, names and sentences, as a report shows them."""

import re
import shlex
from decimal import ROUND_DOWN, Context
from typing import Annotated
from urllib.parse import quote

from msgspec import Meta, Struct

from .document import NOTHING, Badge, Code, Inline, Link, Styled, Tone
from .plots import cut

Real = Annotated[float, Meta(ge=-1e300, le=1e300)]
Positive = Annotated[float, Meta(gt=0, le=1e300)]
Count = Annotated[int, Meta(ge=0)]

TONES: dict[str, Tone] = {
    **dict.fromkeys(("proved", "passed", "covered", "reproduced", "holds"), "good"),
    **dict.fromkeys(("refuted", "failed", "not covered", "unexpected", "fails"), "bad"),
    **dict.fromkeys(("inconclusive", "missing", "bad row"), "open"),
    "held": "fair",
}
METHODS = {"gd": "ProxGD", "sgd": "ProxSGD", "svrg": "ProxSVRG", "saga": "ProxSAGA"}
METHODS["dynamic"] = "Dynamic sampling"
SCRIPT = re.compile(
    r"((?<=[^\W\d_])(?<![a-z]{2})_|(?<=prox)_|(?<=\S)\^)(?:\(([^()]{1,20})\)|([^\W_]{1,3})\b)"
)


class Saved(Struct, kw_only=True):
    """What every kind of results carries."""

    kind: str
    versions: dict[str, str]
    seed: int | None


def badge(verdict: str) -> Badge:
    return Badge(verdict, TONES.get(verdict, "plain"))


def prose(text: str) -> Inline:
    """With the j of f_j lowered, and the 2/3 of n^(2/3) raised."""
    parts: list[Inline] = []
    position, text = 0, text.replace(" = ", "\xa0=\xa0")
    for match in SCRIPT.finditer(text):
        script = Styled("sub" if match[1] == "_" else "sup", match[2] or match[3])
        parts += [text[position : match.start()], script]
        position = match.end()
    return [*parts, text[position:]] if parts else text


def sentence(text: str) -> str:
    """With a capital and a full stop, unless it starts with a symbol or a name such as grad()."""
    start = text[0].upper() if re.match(r"(a|[a-z]{2,}),? ", text) else text[:1]
    return start + text[1:] + ("" if text.endswith((".", "?", "!")) or not text else ".")


def number(value: float | None, digits: int = 4) -> str:
    if value is None:
        return NOTHING
    if value == int(value) and (abs(value) < 1e9 or (isinstance(value, int) and value < 10**15)):
        return f"{int(value):,}".replace("-", "−")
    return re.sub(r"e\+?(-?)0*", r"e\1", f"{value:.{digits}g}").replace("-", "−")


def largest(value: float | None) -> str:
    """Rounded down, since a largest step that is rounded up is no longer covered."""
    return number(value and float(Context(6, ROUND_DOWN).create_decimal(repr(value))), 6)


def claim_anchor(name: str, prefix: str = "") -> str:
    return f"{prefix}claim-{quote(name, safe='').replace('_', '%5F').replace('%', '_')}"


def claim_link(name: str, prefix: str = "") -> Link:
    return Link(claim_anchor(name, prefix), Styled("code", cut(name)))


def command(*words: object) -> Code:
    return Code(shlex.join(["proxlemma", *map(str, words)]))
