"""Charts of the tables, by Matplotlib. Titles, keys and users' text are left to the page."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from io import StringIO
from typing import Any, TypeAlias

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from ._tables import SIDES, Row

Plot: TypeAlias = Callable[[Axes], None]

# Blue and orange stay apart in every common kind of colour blindness; dashes say it again. In a
# page, each colour gives way to the CSS variable of its name, so one chart serves light and dark.
COLOURS = {"controller": "#0072b2", "baseline": "#c96a00", "muted": "#66707f", "rule": "#d9dee6"}
DASHES = {"controller": "-", "baseline": "--", "muted": ":"}
STYLE: dict[Any, Any] = {
    "font.size": 11,
    "svg.fonttype": "none",
    "svg.hashsalt": "rewardsmith",  # the same run gives the same page
    "axes.spines.left": False,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.grid": True,
    "axes.grid.axis": "y",
    "axes.axisbelow": True,
    "axes.xmargin": 0.01,
    "axes.edgecolor": COLOURS["rule"],
    "grid.color": COLOURS["rule"],
    "axes.labelcolor": COLOURS["muted"],
    "xtick.color": COLOURS["muted"],
    "ytick.color": COLOURS["muted"],
    "xtick.major.size": 0,
    "ytick.major.size": 0,
    "xtick.major.pad": 6,
    "lines.linewidth": 2,
}
WIDTH = 5.2  # inches, as are the margins; setting them spares Matplotlib a second drawing
RIGHT, TOP, BOTTOM = 0.16, 0.12, 0.56
DIGIT = 0.09
MIN_DIGITS = 6  # of room on the left, so that most charts line up

_RESTYLING = threading.Lock()


@contextmanager
def _styled() -> Iterator[None]:
    """Matplotlib has one style for the whole program, so threads take turns with it."""
    with _RESTYLING, matplotlib.style.context(STYLE, after_reset=True):
        yield


def to_svg(plot: Plot, height: float = 3.0) -> Markup:
    """Return a chart as an element to put in a page."""
    file = StringIO()
    with _styled():
        figure = Figure((WIDTH, height))
        plot(axes := figure.add_subplot())
        left = DIGIT * (2 + max(MIN_DIGITS, *(len(_tick(y)) for y in axes.get_yticks())))
        figure.subplots_adjust(left / WIDTH, BOTTOM / height, 1 - RIGHT / WIDTH, 1 - TOP / height)
        unsigned = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(file, format="svg", transparent=True, metadata=unsigned)
    svg = file.getvalue()
    svg = re.sub(
        r'<g id="[^"]*"', "<g", svg[svg.index("<svg") :]
    )  # they repeat from chart to chart
    for name, colour in COLOURS.items():
        svg = svg.replace(colour, f"var(--{name}, {colour})")
    return Markup(svg)


def learning_figure(rows: Sequence[Row], title: str) -> Figure:
    """Return the learning curves as a figure that stands alone, with a title and a key."""
    with _styled():
        figure = Figure((8, 3.4), layout="constrained")
        axes = figure.add_subplot()
        learning(rows, axes)
        axes.set_title(title, loc="left", size="medium")
        axes.legend(axes.lines, SIDES, framealpha=1, edgecolor="none")
        figure.draw_without_rendering()  # ticks take their style when they are first drawn
    return figure


def learning(rows: Sequence[Row], axes: Axes) -> None:
    _curves(rows, "mean", axes)


def clears(rows: Sequence[Row], axes: Axes) -> None:
    _curves(rows, "share", axes)
    axes.set_ylim(-0.02, 1.02)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def differences(rows: Sequence[Row], axes: Axes) -> None:
    margins = np.sort(_column(rows, "margin"))
    edges = np.arange(len(margins) + 1)
    for side, bound in zip(SIDES, (np.maximum, np.minimum), strict=True):
        axes.stairs(bound(margins, 0), edges, fill=True, color=COLOURS[side], alpha=0.75)
    axes.axhline(margins.mean(), **_line("muted"))
    axes.use_sticky_edges = False
    _label(axes, "test seeds, from the controller's worst to its best")


def schedule(rows: Sequence[Row], generations: int, axes: Axes) -> None:
    """Draw one reward's rows."""
    edges = [*_column(rows, "generation"), generations]
    low, median, high = (_column([*rows, rows[-1]], name) for name in ("low", "median", "high"))
    axes.fill_between(edges, low, high, step="post", **_band("controller"))
    axes.axhline(rows[0]["hand_tuned"], **_line("baseline"))
    axes.axhline(rows[0]["average"], **_line("muted"))
    axes.step(edges, median, where="post", **_line("controller"))
    axes.margins(y=0.12)
    _label(axes, "generation")


def search(rows: Sequence[Row], axes: Axes) -> None:
    for column, role in (("best", "controller"), ("baseline", "baseline"), ("mean", "muted")):
        axes.plot(_column(rows, "meta_gen"), _column(rows, column), **_line(role, len(rows)))
    _label(axes, "meta-generation")


def _curves(rows: Sequence[Row], column: str, axes: Axes) -> None:
    for side in SIDES:  # dashes go on top, so that two equal curves both show
        own = [row for row in rows if row["side"] == side]
        generations = _column(own, "generation")
        axes.fill_between(generations, _column(own, "low"), _column(own, "high"), **_band(side))
        axes.plot(generations, _column(own, column), **_line(side, len(own)))
    _label(axes, "generation")


def _column(rows: Sequence[Row], name: str) -> NDArray[np.float64]:
    return np.array([row[name] for row in rows], dtype=np.float64)


def _line(role: str, n_points: int = 2) -> dict[str, Any]:
    marker = "o" if n_points == 1 else ""
    return {"color": COLOURS[role], "linestyle": DASHES[role], "marker": marker}


def _band(role: str) -> dict[str, Any]:
    return {"color": COLOURS[role], "alpha": 0.2, "linewidth": 0}


def _label(axes: Axes, across: str) -> None:
    axes.set_xlabel(across)
    axes.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(lambda value, _: _tick(value))


def _tick(value: float) -> str:
    return f"{value + 0.0:,.9g}".replace("-", "−")
