"""The table and the chart of docs/searches.md."""

import re
from pathlib import Path
from statistics import fmean

from matplotlib.figure import Figure
from scipy import stats

from .measure import BUDGETS, CASES
from .peers import OUR_AXES

DOCS = Path(__file__).parents[3] / "docs"
COLOURS = {"neat": "#0072b2", "constants": "#009e73", "pbt": "#cc79a7"}
PEER_COLOURS = {"TPE": "#d55e00", "random": "#777777"}


def interval(values):
    """Return the mean, and the half-width of its 95% interval."""
    return fmean(values), stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)


def best_of(gains, case, family, budget):
    """Return a peer's gains in whichever set-up did best with this budget, or else None."""
    setups = [
        own
        for (name, method, spent), own in gains.items()
        if (name, spent) == (case, budget) and method.startswith(family) and method != OUR_AXES
    ]
    return max(setups, key=lambda own: fmean(own.values()), default=None)


def cell(case, values, sign=""):
    mean, reach = interval(list(values))
    return f"{mean:{sign},.{CASES[case].digits}f} ± {reach:,.{CASES[case].digits}f}".replace(
        "-", "−"
    )


def gain_rows(gains):
    yield "task", "search", "repeats", *(f"{each:,}" for each in BUDGETS)
    for case, about in CASES.items():
        for place, method in enumerate(about.methods):
            found = [gains.get((case, method, budget)) for budget in BUDGETS]
            cells = [cell(case, own.values()) if own else "" for own in found]
            name = f"`{method}`" if method in COLOURS else method
            yield "" if place else about.title, name, str(len(found[0])), *cells


def target_rows(gains):
    yield "task", "`neat` with 720, less the best TPE with 1,440", "less `constants` with 720"
    for case, about in CASES.items():
        ours = gains[case, "neat", 720]
        rivals = best_of(gains, case, "TPE", 1440), gains[case, "constants", 720]
        leads = [[ours[at] - theirs[at] for at in ours.keys() & theirs] for theirs in rivals]
        yield about.title, *(cell(case, each, "+") for each in leads)


def draw(gains):
    figure = Figure(figsize=(9, 6), layout="constrained")
    for (case, about), axes in zip(CASES.items(), figure.subplots(2, 2).flat, strict=True):
        for place, (family, colour) in enumerate((COLOURS | PEER_COLOURS).items()):
            found = {x: own for x in BUDGETS if (own := best_of(gains, case, family, x))}
            means, reaches = zip(*(interval(list(x.values())) for x in found.values()), strict=True)
            apart = [budget * 1.03 ** (place - 2) for budget in found]  # so that the bars show
            style = "-o" if family in COLOURS else "--s"
            axes.errorbar(
                apart, means, reaches, fmt=style, color=colour, markersize=4, label=family
            )
        axes.set(title=about.title, xscale="log", xlabel="trainings", ylabel="gain")
        axes.set_xticks(BUDGETS, [f"{each:,}" for each in BUDGETS])
        axes.minorticks_off()
        axes.spines[["top", "right"]].set_visible(False)
        axes.axhline(0, color="black", linewidth=0.5)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=5)
    figure.savefig(DOCS / "media" / "economy.png", dpi=130)


def publish(gains):
    draw(gains)
    page = DOCS / "searches.md"
    text = page.read_text("utf-8")
    for name, rows in {"gains": gain_rows(gains), "targets": target_rows(gains)}.items():
        heading, *body = rows
        lines = "".join(f"| {' | '.join(x)} |\n" for x in [heading, ["---"] * len(heading), *body])
        text = re.sub(rf"(?s)(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", lines, text, count=1)
    page.write_text(text, "utf-8")
