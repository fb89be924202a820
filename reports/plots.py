"""A plot as plain data, and its drawing in matplotlib."""

import io
import math
import warnings
from functools import lru_cache
from typing import Any, Literal

from msgspec import Struct

# Okabe and Ito's palette. Dashes and markers differ too, so that colour is never the only cue.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#444444")
BLUE, RED, GREEN, PINK, ORANGE, SKY, INK = range(7)
MARKERS = "os^DvP*"
DASHES = ((5, 2), (1.2, 1.4), (6, 1.6, 1.2, 1.6))
SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
STYLE: Any = {
    "font.size": 7.5,
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "proxlemma",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.grid": True,
    "axes.axisbelow": True,
    "grid.color": "black",
    "grid.alpha": 0.1,
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.3,
    "legend.handlelength": 1.8,
    "legend.handletextpad": 0.5,
    "lines.markersize": 3.4,
    "legend.frameon": False,
    "legend.fontsize": 7,
    "legend.labelspacing": 0.35,
    "legend.columnspacing": 1.2,
    **{
        f"{axis}tick.major.{key}": value
        for axis in "xy"
        for key, value in (("size", 2.5), ("width", 0.6))
    },
}
# In inches: a plot fills one column of a two-column page.
WIDTH, HEIGHT, ROW, LETTER, MARGIN = 3.3, 1.7, 0.135, 0.056, 0.6
LONGEST_LABEL = 44

Style = Literal["line", "points", "bound", "area", "band", "dot", "cross"]


class Axis(Struct, frozen=True):
    label: str
    log: bool = False
    limits: tuple[float, float] | None = None
    names: tuple[str, ...] = ()  # of the rows 0, 1, 2, … of a chart of named things


class Series(Struct, frozen=True):
    label: str
    x: tuple[float, ...]
    y: tuple[float, ...]
    style: Style = "line"
    colour: int = BLUE

    def __post_init__(self) -> None:
        if len(self.x) != len(self.y):
            raise ValueError(
                f"{self.label!r} has {len(self.x)} x values and {len(self.y)} y values"
            )


class Plot(Struct, frozen=True):
    x: Axis
    y: Axis
    series: tuple[Series, ...]


@lru_cache(maxsize=64)
def draw(plot: Plot, file_format: str = "svg") -> bytes:
    from matplotlib import style

    content = io.BytesIO()
    undated = {"Date" if file_format == "svg" else "CreationDate": None}
    with style.context(STYLE, after_reset=True), warnings.catch_warnings():
        # A missing glyph or an empty log axis is plain to see, and the fault of no reader.
        warnings.simplefilter("ignore")
        _figure(plot).savefig(content, format=file_format, transparent=True, metadata=undated)
    return content.getvalue()


def _figure(plot: Plot) -> Any:
    """Laid out by arithmetic, which is twice as fast and aligns neighbouring plots."""
    from matplotlib.figure import Figure

    names = [cut(name) for name in plot.y.names]
    labels = [cut(each.label) for each in plot.series if each.label]
    left = max([MARGIN, *(0.4 + LETTER * len(name) for name in names)])
    width, height = (left + 2.2, ROW * (len(names) + 1)) if names else (WIDTH, HEIGHT)
    columns = max(1, int(width / (LETTER * max(map(len, labels), default=0) + 0.3)))
    below = 0.45 + ROW * math.ceil(len(labels) / columns)
    total = height + below + 0.08

    figure = Figure(figsize=(width, total))
    axes = figure.add_axes((left / width, below / total, 1 - (left + 0.14) / width, height / total))
    bounds = [each for each in plot.series if each.style == "bound"]
    drawn = [
        _series(axes, each, DASHES[bounds.index(each) % len(DASHES)] if each in bounds else ())
        for each in plot.series
    ]
    _scale(axes, "x", plot.x)
    _scale(axes, "y", plot.y)
    if names:
        axes.set_yticks(range(len(names)), names)
        axes.set_ylim(len(names) - 0.3, -0.7)
    handles = [handle for handle, each in zip(drawn, plot.series, strict=True) if each.label]
    figure.legend(handles, labels, loc="lower center", ncols=columns, borderaxespad=0)
    return figure


def _series(axes: Any, series: Series, dashes: tuple[float, ...]) -> Any:
    from matplotlib.colors import to_rgb

    colour, marker = COLOURS[series.colour % len(COLOURS)], MARKERS[series.colour % len(MARKERS)]
    if series.style == "band":
        return axes.fill(series.x, series.y, color=colour, alpha=0.15, linewidth=0)[0]
    if series.style == "area":
        tint = tuple(0.8 + 0.2 * part for part in to_rgb(colour))
        edge = {"edgecolor": colour, "linestyle": "-" if series.colour == BLUE else "--"}
        return axes.fill_between(series.x, series.y, 0, facecolor=tint, zorder=0.4, **edge)
    every = 1 + len(series.x) // 10
    looks: dict[str, dict[str, Any]] = {
        "line": {"marker": marker, "markevery": (series.colour % every, every)},
        "bound": {"dashes": dashes, "linewidth": 1.1, "zorder": 1.9},
        "points": {"marker": marker, "linestyle": "", "markersize": 4},
        "dot": {"marker": "o", "linestyle": "", "markersize": 4.5},
        "cross": {"marker": "x", "linestyle": "", "markersize": 5, "markeredgewidth": 1.4},
    }
    return axes.plot(series.x, series.y, color=colour, **looks[series.style])[0]


def _scale(axes: Any, which: str, axis: Axis) -> None:
    from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

    ruler = getattr(axes, f"{which}axis")
    axes.set(**{f"{which}label": axis.label, f"{which}scale": "log" if axis.log else "linear"})
    if axis.limits:
        axes.set(**{f"{which}lim": axis.limits})
    if not axis.log:
        ruler.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
        return
    low, high = sorted(ruler.get_view_interval())
    narrow = high < 200 * low
    ruler.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,), numticks=8))
    ruler.set_minor_locator(NullLocator())
    ruler.set_major_formatter(lambda value, _: _tick(value, 1e-3 < low and high < 2e4))


def _tick(value: float, in_full: bool) -> str:
    if in_full or not 0 < value < math.inf:
        return f"{value:g}"
    digit, exponent = f"{value:.0e}".split("e")
    return ("" if digit == "1" else f"{digit}·") + "10" + str(int(exponent)).translate(SUPERSCRIPTS)


def cut(text: str, longest: int = LONGEST_LABEL) -> str:
    return text if len(text) <= longest else text[: longest - 1] + "…"
