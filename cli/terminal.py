"""Text, tables and progress. Whatever is shown is plain text: never markup or control codes."""

import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TextIO

COLOURS = {
    **dict.fromkeys(("proved", "held", "passed", "covered", "reproduced"), "green"),
    **dict.fromkeys(("refuted", "failed", "not covered"), "red"),
    "inconclusive": "yellow",
}
ASCII_SIGNS = {
    **{"≤": "<=", "≥": ">=", "≠": "!=", "≈": "~", "−": "-", "–": "-", "·": "*", "×": "x"},
    **{"‖": "||", "⟨": "<", "⟩": ">", "∇": "grad ", "√": "sqrt", "∞": "inf", "→": "->", "←": "<-"},
    **{
        "⌊": "floor(",
        "⌋": ")",
        "⌈": "ceil(",
        "⌉": ")",
        "²": "^2",
        "³": "^3",
        "…": "...",
        "Σ": "sum ",
    },
}


def plain(text: str, stream: TextIO | None = None) -> str:
    """`text` without control characters, and spelt in ASCII if the stream needs that."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c == "\n" else ascii(c)[1:-1] for c in text)
    try:
        text.encode((stream or sys.stdout).encoding or "utf-8")
    except UnicodeEncodeError:
        return "".join(map(_in_ascii, text))
    return text


def _in_ascii(character: str) -> str:
    name = unicodedata.name(character, "")
    if character in ASCII_SIGNS or not name.startswith("GREEK"):
        simple = unicodedata.normalize("NFKD", character).encode("ascii", "ignore").decode()
        return ASCII_SIGNS.get(character, simple or "?")
    letter = name.split()[-1].replace("LAMDA", "LAMBDA")
    return letter.title() if "CAPITAL" in name else letter.lower()


def say(text: str = "", indent: int = 0) -> None:
    """Print, wrapping long lines at the terminal's width."""
    width = max(shutil.get_terminal_size((100, 24)).columns, 40)
    for line in plain(text).split("\n"):
        wrapped = textwrap.fill(
            line,
            width,
            initial_indent=" " * indent,
            subsequent_indent=" " * (indent + len(line) - len(line.lstrip()) + 2),
            break_long_words=False,
            break_on_hyphens=False,
        )
        print(wrapped)


def table(header: Sequence[str], rows: Iterable[Sequence[str]], right: Sequence[str] = ()) -> None:
    """Print aligned columns, uncut; those named in `right` are aligned to the right."""
    lines = [[plain(cell.replace("\n", " ")) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, cells)) for cells in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    for line in lines:
        cells = (
            _coloured(cell.rjust(width) if name in right else cell.ljust(width))
            for cell, width, name in zip(line, widths, header, strict=True)
        )
        print("  ".join(cells).rstrip())


def _coloured(cell: str) -> str:
    if cell.strip() not in COLOURS or not sys.stdout.isatty():
        return cell
    return _styled(cell)


@cache
def _styled(cell: str) -> str:
    from rich.console import Console

    console = Console(markup=False, highlight=False)
    with console.capture() as capture:
        console.print(cell, style=COLOURS[cell.strip()], end="", soft_wrap=True)
    return capture.get()


@contextmanager
def progress(total: int) -> Iterator[Callable[[str], None]]:
    """Yields `done(label)`. Progress goes to stderr: a bar on a terminal, else a line each."""
    if not sys.stderr.isatty():
        count = iter(range(1, sys.maxsize))
        yield lambda label: print(
            plain(f"[{next(count)}/{total}] {label}", sys.stderr), file=sys.stderr
        )
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda label: bar.update(task, advance=1, description=plain(label, sys.stderr))
