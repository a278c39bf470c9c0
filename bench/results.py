"""Rewrite the tables and the chart of docs/results.md from what the studies have stored.

python -m bench.results
"""

import re
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from scipy import stats

from .studies.economy import measure as economy
from .suite import HELD_OUT, PROBLEMS, ours, peers
from .suite.ours import Setup

DOCS = Path(__file__).parents[1] / "docs"
OUTSIDE = Path(__file__).parent / "studies" / "outside" / "results.md"
STYLES = {
    "rewardsmith, with terms": ("#0072b2", "-o"),
    "rewardsmith, without": ("#56b4e9", "-o"),
    "Optuna's TPE": ("#d55e00", "--s"),
    "Optuna's GPSampler": ("#e69f00", "--s"),
}
VARIANTS = {
    "with terms": Setup(30),
    "with half of the terms": Setup(30, "half"),
    "with each term under another's name": Setup(30, "shuffled"),
    "without terms": Setup(30, "none"),
    "a width of 4": Setup(30, width=4),
    "a width of 8": Setup(30, width=8),
    "a warm start from another run of 30": Setup(30, is_warm=True),
}


def interval(values):
    """Return the mean, and the half-width of its 95% interval."""
    return np.mean(values), stats.sem(values) * stats.t.ppf(0.975, len(values) - 1)


def cell(values, digits=2):
    return "{:,.{n}f} ± {:,.{n}f}".format(*interval(values), n=digits).replace("-", "−")


def by_repeat(by_task):
    """Return the mean over the tasks, for each repeat that all of them have."""
    count = min(map(len, by_task))
    return np.mean([each[:count] for each in by_task], axis=0)


def our_shares(setup, tasks):
    rows = [each for each in ours.read() if each.setup == setup]
    return by_repeat(
        [
            [x.share * x.best_gain / PROBLEMS[t].best_gain for x in rows if x.task == t]
            for t in tasks
        ]
    )


def peer_curve(peer, tasks):
    """Return a peer's shares by budget, at whichever number of seeds a trial did best there."""
    choices = peers.SEEDS_A_TRIAL[peer]
    setups = [by_repeat([peers.shares(task, peer, count) for task in tasks]) for count in choices]
    return {
        budget: max((each[:, at] for each in setups), key=np.mean)
        for at, budget in enumerate(peers.BUDGETS)
    }


def is_measured(peer):
    """Whether it has all its repeats, and so may be published."""
    last = peers.SEEDS_A_TRIAL[peer][-1]
    return all(len(peers.shares(task, peer, last)) == peers.N_REPEATS for task in HELD_OUT)


def curves(tasks):
    own = [
        {budget: our_shares(Setup(budget, terms), tasks) for budget in ours.BUDGETS}
        for terms in ("all", "none")
    ]
    others = [peer_curve(peer, tasks) if is_measured(peer) else {} for peer in peers.SAMPLERS]
    return {name: curve for name, curve in zip(STYLES, own + others, strict=True) if curve}


def gain_rows():
    yield "trainings", *map(str, peers.BUDGETS)
    for name, curve in curves(HELD_OUT).items():
        yield name, *(cell(curve[x]) if x in curve else "" for x in peers.BUDGETS)


def task_rows():
    yield "at 30 trainings", *HELD_OUT
    by_task = [curves([task]) for task in HELD_OUT]
    for name in by_task[0]:
        yield name, *(cell(each[name][30]) for each in by_task)


def variant_rows():
    yield "30 trainings", "share", "recommended"
    for name, setup in VARIANTS.items():
        flags = [x.recommended for x in ours.read() if x.setup == setup and x.task in HELD_OUT]
        yield name, cell(our_shares(setup, HELD_OUT)), f"{np.mean(flags):.0%}"


def large_budget_rows():
    gains, searches = economy.read(economy.GAINS), ("auto", "constants", "pbt")
    yield "gain", *(f"`{x}`" for x in searches), *(f"TPE, {x:,}" for x in economy.PEER_BUDGETS)
    for name, case in economy.CASES.items():
        found = [gains.get((name, search, economy.OUR_BUDGET)) for search in searches]
        for budget in economy.PEER_BUDGETS:
            setups = (gains[name, each, budget] for each in case.methods if each in economy.PEERS)
            found.append(max(setups, key=lambda own: np.mean([*own.values()])))
        if found[0]:
            yield case.title, *(cell([*x.values()], case.digits) if x else "" for x in found)


def draw():
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots(subplot_kw={"xscale": "log", "xlabel": "trainings"})
    for place, (name, curve) in enumerate(curves(HELD_OUT).items()):
        means, reaches = zip(*map(interval, curve.values()), strict=True)
        apart = [budget * 1.015 ** (place - 1.5) for budget in curve]  # so that the bars show
        colour, style = STYLES[name]
        axes.errorbar(apart, means, reaches, fmt=style, color=colour, markersize=4, label=name)
    axes.set_ylabel("share of the best known gain")
    axes.set_xticks(peers.BUDGETS, map(str, peers.BUDGETS))
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(DOCS / "media" / "gains.png", dpi=150)


def table(rows):
    heading, *body = rows
    return "".join(f"| {' | '.join(x)} |\n" for x in [heading, ["---"] * len(heading), *body])


def main():
    draw()
    tables = {
        "gains": table(gain_rows()),
        "tasks": table(task_rows()),
        "variants": table(variant_rows()),
        "large": table(large_budget_rows()),
        "outside": OUTSIDE.read_text("utf-8"),
    }
    page = DOCS / "results.md"
    pattern = r"(?s)(<!-- (\w+) -->\n).*?(<!-- end -->)"
    text = re.sub(pattern, lambda x: x[1] + tables[x[2]] + x[3], page.read_text("utf-8"))
    page.write_text(text, "utf-8")


if __name__ == "__main__":
    main()
