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
ARITY = {"mfrac": 2, "msub": 2, "msup": 2, "msubsup": 3, "mover": 2}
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
    if tag in ("math", "mrow", "mtd") and len(element) == 1:
        return _sign(element[0], depth)
    if depth > DEEPEST:
        raise ValueError("too deep")
    parts = [_sign(child, depth + 1) for child in element]
    if tag in ("mrow", "mtd"):
        return _row(element, parts)
    if tag == "msqrt":
        return Sign(tag, parts=[Sign("mrow", parts=parts)])
    if tag == "mtable" and {len(row.parts) for row in parts} != {2}:
        raise ValueError("only a table of cases is known")
    if tag == "mover" and parts[-1].text != "¯":
        raise ValueError("only a bar is known")
    if tag not in ("mtable", "mtr") and ARITY[tag] != len(parts):
        raise ValueError("an argument is missing")
    return Sign(tag, parts=parts)


def _row(element: Element, parts: list[Sign]) -> Sign:
    if parts and element[0].get("form") == "prefix":
        if [part.tag for part in parts] == ["mo", "mtable"]:
            return Sign("cases", parts=parts[1].parts)
        if element[-1].get("form") == "postfix":
            tall = element.find(".//mfrac") is not None
            return Sign("tall" if tall else "fenced", parts=parts)
    return Sign("mrow", parts=parts)


def _token(element: Element) -> Sign:
    tag, text = element.tag, html.unescape(element.text or "")
    if "\\" in text or not text.replace("\xa0", " ").isprintable():
        raise ValueError("an unknown command")
    if tag in ("mi", "mo") and len(text) != 1:
        return Sign("word", text)
    if text in UPRIGHT or element.get("mathvariant") == "normal":
        return Sign("upright", text)
    return Sign(tag, "∗" if text == "*" else text)
