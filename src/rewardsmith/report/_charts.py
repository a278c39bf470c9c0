"""Charts of the tables, by Matplotlib. Titles, keys and users' text are left to the page."""

import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from io import StringIO
from typing import Any

import matplotlib.style
import numpy as np
from markupsafe import Markup
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from numpy.typing import NDArray

from rewardsmith.schedules import Reward

from ._effects import Effect
from ._tables import SIDES, Row

type Plot = Callable[[Axes], None]

# Blue and orange stay apart in every common kind of colour blindness; dashes say it again. In a
# page, each colour gives way to the CSS variable of its name, so one chart serves light and dark.
COLOURS = {"controller": "#0072b2", "baseline": "#c96a00", "muted": "#66707f", "rule": "#d9dee6"}
# For the terms of a reward: Okabe and Ito's, but for black.
SERIES = {
    f"series{at}": colour
    for at, colour in enumerate(
        ("#0071b1", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442")
    )
}
COLOURS |= SERIES | {"answer": "#00694d"}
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
        axes.legend(axes.lines, ("answer", "baseline"), framealpha=1, edgecolor="none")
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
    _label(axes, "test seeds, from the answer's worst to its best")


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


def trainings(rows: Sequence[Row], axes: Axes) -> None:
    numbers, objectives = _column(rows, "training") + 1, _column(rows, "objective")
    is_baseline = _column(rows, "candidate") == 0
    axes.step(numbers, _column(rows, "best"), where="post", **_line("muted"))
    for role, own in zip(SIDES, (~is_baseline, is_baseline), strict=True):
        _points(numbers[own], objectives[own], role, axes, len(rows))
    axes.set_xlim(0, 1.02 * numbers[-1] + 0.5)
    _label(axes, "training")


def effect(shown: Effect, reward: Reward, answer: float | None, axes: Axes) -> None:
    """The range is spread as the search sees it, with the hand-tuned value in the middle."""
    places, (mean, low, high) = shown.places, shown.curve
    axes.fill_between(places, low, high, **_band("controller"))
    axes.axvline(0, **_line("baseline"), linewidth=1.5)
    if answer is not None:
        axes.axvline(reward.answer_for(answer), color=COLOURS["answer"], linewidth=1.5)
    across, objectives = shown.trainings
    _points(across, objectives, "muted", axes, len(across))
    axes.plot(places, mean, **_line("controller"))
    _label(axes, "")
    ticks = np.linspace(places[0], places[-1], 5).tolist()
    axes.set_xticks(ticks, [_tick(float(f"{reward.at(each):.3g}")) for each in ticks])
    ends = places[0] - 0.07 * np.ptp(places), places[-1] + 0.07 * np.ptp(places)
    axes.set_xlim(*sorted(ends, reverse=reward.at(-1) > reward.at(1)))


def shares(generations: Sequence[int], layers: Mapping[str, list[float]], axes: Axes) -> None:
    """Stack the layers, each in the colour of its name."""
    edges, rows = [*generations, generations[-1] + 1], [[*x, x[-1]] for x in layers.values()]
    axes.stackplot(edges, rows, colors=[COLOURS[x] for x in layers], step="post", linewidth=0)
    _label(axes, "generation")
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def scores(generations: Sequence[int], values: Sequence[float | None], axes: Axes) -> None:
    known = [(at, x) for at, x in zip(generations, values, strict=True) if x is not None]
    axes.plot(*np.reshape(known, (-1, 2)).T, **_line("baseline", len(known)))
    _label(axes, "generation")


def _points(
    across: NDArray[np.float64], values: NDArray[np.float64], role: str, axes: Axes, count: int
) -> None:
    """A value that is NaN, as a failed training's, is a cross on the axis."""
    size, alpha = (6, 0.75) if count <= 100 else (3.5, 0.45)
    style: dict[str, Any] = {"color": COLOURS[role], "linestyle": "", "markersize": size}
    axes.plot(across, values, marker="o", alpha=alpha, markeredgewidth=0, **style)
    failed = across[np.isnan(values)]
    axes.plot(failed, 0 * failed + 0.025, marker="x", transform=axes.get_xaxis_transform(), **style)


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
