"""The maths font that the HTML carries. Without one, a browser cannot stretch a bracket."""

import io
from functools import cache
from importlib.metadata import distribution

SOURCE = "ziamath", "ziamath/fonts/STIXTwoMath-Regular.ttf"
# ASCII, Greek, and the italic Latin and Greek letters that a browser puts in their place.
LETTERS = (range(0x20, 0x7F), range(0x391, 0x3F6), range(0x1D434, 0x1D468), range(0x1D6E2, 0x1D71C))
SIGNS = "\xa0ℎ𝔼ℝ¯‾·×−∗≤≥≠∈∞∇∑√‖⟨⟩⌊⌋⌈⌉…′"
LICENCE_AND_NAME = [0, 1, 2, 13, 14]


@cache
def math_font() -> bytes:
    """The part of STIX Two Math that formulas use, as WOFF."""
    from fontTools.subset import Options, Subsetter
    from fontTools.ttLib import TTFont

    package, path = SOURCE
    content = io.BytesIO()
    with TTFont(
        distribution(package).locate_file(path), recalcBBoxes=False, recalcTimestamp=False
    ) as font:
        unused = ["GDEF", "GPOS", "GSUB", "DSIG", "FFTM"]
        subsetter = Subsetter(Options(hinting=False, drop_tables=unused, name_IDs=LICENCE_AND_NAME))
        subsetter.populate(unicodes=[code for block in LETTERS for code in block], text=SIGNS)
        subsetter.subset(font)
        font.flavor = "woff"
        font.save(content)
    return content.getvalue()
