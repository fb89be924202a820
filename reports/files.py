"""A document as HTML, as PDF, and as one file per figure."""

from base64 import b64encode
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from ..solvers.errors import BadInput, one_of
from ..verify.results import Results, load, write_whole
from .assemble import assemble
from .document import Document
from .font import math_font
from .plots import Plot, draw

TEMPLATES = Path(__file__).parent / "templates"
FIGURE_FORMATS = ("pdf", "svg")


def render(results: Sequence[Results], suffix: str) -> bytes:
    """One report of all the results, as the content of an .html or a .pdf file."""
    return encode(document_of(results), suffix)


def write_report(results: Any, *paths: str | Path) -> None:
    """Write one report to each path, which ends in .html or .pdf.

    `results` is a result object, its dict, the path of a saved one, or a list of these.
    """
    if not paths:
        raise BadInput("write_report needs a path that ends in .html or .pdf")
    document = document_of(results)
    for path, content in [(path, encode(document, path.suffix)) for path in map(Path, paths)]:
        write_whole(path, content)


def write_figures(results: Any, folder: str | Path) -> list[Path]:
    """Write each figure of the report to `folder`, as PDF and as SVG. Returns the paths."""
    files = {
        Path(folder, f"{figure.name}.{kind}"): _drawn(figure.plot, kind)
        for figure in document_of(results).figures()
        for kind in FIGURE_FORMATS
    }
    for path, content in files.items():
        write_whole(path, content)
    return list(files)


def document_of(results: Any) -> Document:
    return assemble(
        [_named(each) for each in (results if isinstance(results, list | tuple) else [results])]
    )


def encode(document: Document, suffix: str) -> bytes:
    encoder = ENCODERS[one_of("report format", suffix.lower(), ENCODERS)]
    pictures = {figure.name: _drawn(figure.plot, "svg") for figure in document.figures()}
    anchors = {section.anchor: True for section in document.every_section()}
    return encoder({**msgspec.to_builtins(document), "anchors": anchors}, pictures)


def _named(results: Any) -> tuple[str, Results]:
    if isinstance(results, str | Path):
        return str(results), load(results)
    return "the result", results.to_dict() if hasattr(results, "to_dict") else results


def _drawn(plot: Plot, file_format: str) -> bytes:
    try:
        return draw(plot, file_format)
    except (ValueError, ArithmeticError) as error:
        raise BadInput(f"the results hold numbers that cannot be plotted: {error}") from error


def _html(document: dict[str, Any], pictures: dict[str, bytes]) -> bytes:
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    encoded = {name: b64encode(picture).decode() for name, picture in pictures.items()}
    font = b64encode(math_font()).decode()
    return (
        environment.get_template("report.html")
        .render(document, pictures=encoded, font=font)
        .encode()
    )


def _pdf(document: dict[str, Any], pictures: dict[str, bytes]) -> bytes:
    import typst

    fonts = []
    if pictures:
        from matplotlib import get_data_path

        fonts = [Path(get_data_path(), "fonts", "ttf")]
    data = {**document, "pictures": {name: svg.decode() for name, svg in pictures.items()}}
    inputs = {"document": msgspec.json.encode(data).decode()}
    return typst.compile(TEMPLATES / "report.typ", sys_inputs=inputs, font_paths=fonts)


ENCODERS = {".html": _html, ".pdf": _pdf}
