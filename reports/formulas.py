"""LaTeX as a tree of signs, which becomes MathML in one template and Typst maths in the other.

The LaTeX comes from a file, so only known shapes pass. Anything else is shown as its plain text.
"""

import html
import re
from functools import lru_cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from msgspec import Struct

from .document import Math, Sign

LONGEST, DEEPEST = 4000, 16
DEFINES_A_MACRO = re.compile(r"\\(def|newcommand|newenvironment|DeclareMathOperator)")
ROWS, BRACKETS = ("math", "mrow", "mtd"), ("prefix", "postfix")
ARITY = {"msqrt": 1, "mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2}
BREAK_AFTER, OPENING, CLOSING = set("=<>≤≥≠+−"), set("([⟨"), set(")]⟩")
UPRIGHT = set("∇ΓΔΘΛΞΠΣΦΨΩ/…")


class Formula(Struct):
    text: str
    latex: str

    def math(self, large: bool = False) -> Math:
        return Math(self.text, _pieces(self.latex), large)


@lru_cache(maxsize=1024)
def _pieces(latex: str) -> tuple[Sign, ...]:
    if len(latex) > LONGEST or DEFINES_A_MACRO.search(latex):
        return ()
    try:
        whole = _sign(convert_to_element(latex), 0)
    except Exception:  # the converter's errors have no common base
        return ()
    pieces: list[list[Sign]] = [[]]
    depth = 0
    for sign in whole.parts if whole.tag == "mrow" else [whole]:
        pieces[-1].append(sign)
        depth += (sign.text in OPENING) - (sign.text in CLOSING)
        if sign.tag == "mo" and sign.text in BREAK_AFTER and not depth and len(pieces[-1]) > 1:
            pieces.append([])
    return tuple(Sign("mrow", parts=piece) for piece in pieces if piece)


def _sign(element: Element, depth: int) -> Sign:
    tag = element.tag
    if tag in ("mi", "mn", "mo", "mtext", "mspace"):
        return _token(element)
    if depth > DEEPEST:
        raise ValueError("too deep")
    if tag in ROWS and len(element) == 1:
        return _sign(element[0], depth)
    if [child.tag for child in element] == ["mo", "mtable"] and _token(element[0]).text == "{":
        rows = ([_sign(each, depth + 1) for each in (value, when)] for value, when in element[1])
        return Sign("cases", parts=[Sign("mtr", parts=row) for row in rows])
    parts = [_sign(child, depth + 1) for child in element]
    if tag in ROWS and parts and (element[0].get("form"), element[-1].get("form")) == BRACKETS:
        return Sign("fenced" if element.find(".//mfrac") is None else "tall", parts=parts)
    if tag in ROWS:
        return Sign("mrow", parts=parts)
    if ARITY.get(tag) != len(parts) or (tag == "mover" and parts[1].text != "¯"):
        raise ValueError(f"an unknown {tag}")
    return Sign(tag, parts=parts)


def _token(element: Element) -> Sign:
    tag, text = element.tag, html.unescape(element.text or "")
    if "\\" in text or not text.replace("\xa0", " ").isprintable():
        raise ValueError("an unknown command")
    if tag in ("mi", "mo") and len(text) != 1:
        return Sign("word", text)
    if text in UPRIGHT or element.get("mathvariant") == "normal":
        return Sign("upright", text)
    return Sign(tag, "∗" if text == "*" else text)
