"""Results as text, on standard output."""

import json
import textwrap
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs
from rich.console import Console
from rich.text import Text

from rewardsmith.evidence import ALPHA, MIN_SEEDS, Interval, Verdict, detectable_gain, number, span
from rewardsmith.runs import CONTROLLER, Result
from rewardsmith.search import VERDICT_BUDGET, MetaGenStats, Plan, advice_for

from ._display import tick_rate
from ._options import print_json

WIDTH = 100  # when piped, and at most
LABEL_WIDTH = 14
MAX_REWARDS_SHOWN = 8
MAX_ROWS_SHOWN = 8
STYLES = {"better": "bold green", "worse": "bold red", "inconclusive": "bold", "refuted": "red"}


def _line(label: str, text: str, style: str = "", *, wraps: bool = True) -> None:
    """Print a labelled line. One that is meant to be copied is never wrapped."""
    console = Console(soft_wrap=True)
    width = min(console.width, WIDTH) if console.is_terminal else WIDTH
    if wraps:
        room = max(width - LABEL_WIDTH, LABEL_WIDTH)
        lines = textwrap.wrap(text, room, break_long_words=False, break_on_hyphens=False)
        text = f"\n{'':<{LABEL_WIDTH}}".join(lines)
    console.print(Text.assemble((f"{label:<{LABEL_WIDTH}}", "dim"), (text, style)))


def _share(share: Interval) -> str:
    return f"{share.estimate:.0%} ({share.low:.0%} to {share.high:.0%})"


def _rewards(values: Mapping[str, float]) -> str:
    if len(values) > MAX_REWARDS_SHOWN:
        return f"{len(values)} rewards, too many for this screen: see --json"
    return _pasteable(values)


def _pasteable(values: Mapping[str, float]) -> str:
    return json.dumps(
        {name: float(f"{value:.4g}") for name, value in values.items()}, ensure_ascii=False
    )


def _cost(count: int, unit: str, ticks: int, seconds: float) -> str:
    cost = f"{count:,} {unit} in {number(seconds)} s"
    return f"{cost}: {ticks:,} ticks, {tick_rate(ticks, seconds)} a second" if ticks else cost


def print_verdict(verdict: Verdict, hand_tuned: Mapping[str, float]) -> None:
    margin = Interval(verdict.margin, verdict.low, verdict.high, verdict.seeds)
    _line("Verdict", verdict.outcome, STYLES[verdict.outcome])
    _line(
        "Margin",
        f"{span(margin)}: a {100 * (1 - verdict.alpha):g}% interval on {verdict.seeds} seeds",
    )
    _line(
        "Objective",
        f"{number(verdict.mean)} against the baseline's {number(verdict.baseline_mean)}",
    )
    _line("Baseline", _rewards(hand_tuned), wraps=False)
    _line("Seeds won", f"{verdict.won:.0%}, and {verdict.tied:.0%} tied")
    if verdict.clears and verdict.baseline_clears:
        _line("Clear rate", f"{_share(verdict.clears)} against {_share(verdict.baseline_clears)}")
    if verdict.failures or verdict.baseline_failures:
        _line("Failed", f"{verdict.failures:.0%} against {verdict.baseline_failures:.0%}")
    for name, check in structs.asdict(verdict.checks).items():
        _line(name.capitalize(), f"{check.status}: {check.detail}", STYLES.get(check.status, ""))
    _line("Advice", verdict.advice, "bold")


def _print_meta_generations(series: Sequence[MetaGenStats]) -> None:
    row = "{:>8} {:>9} {:>8} {:>8} {:>8} {:>8}  {}"
    print(
        row.format("meta-gen", "baseline", "best", "mean", "margin", "species", "champion (since)")
    )
    for each in series:
        scores = map(number, (each.baseline_fitness, each.best_fitness, each.mean_fitness))
        champion = (
            f"{number(each.best_meta_fitness)} against {number(each.champion_baseline_fitness)} "
            f"({each.champion_meta_gen})"
        )
        print(row.format(each.meta_gen, *scores, number(each.margin, "+"), each.species, champion))
    print()


def _print_constants(result: Result, write: Callable[[Mapping[str, float]], str]) -> None:
    for kind, values in result.constants_by_kind.items():
        _line("Settings" if kind == "settings" else "Constants", write(values), wraps=False)


def _print_answer(result: Result) -> None:
    if result.settings.search == "constants":
        _print_constants(result, _pasteable)
        _line("", "are the whole answer, to four digits: paste them into your code.")
        return
    if result.controller.timetable and len(result.constants) <= MAX_REWARDS_SHOWN:
        starts = range(0, result.settings.task.generations, result.controller.period)
        shown = starts if len(starts) <= MAX_ROWS_SHOWN else starts[: MAX_ROWS_SHOWN - 1]
        for start in shown:
            row = _rewards(result.table.rows[start])
            _line("" if start else "Timetable", f"from {start}: {row}", wraps=False)
        if shown != starts:
            _line("", f"and {len(starts) - len(shown)} more rows, which export prints.")
    if result.verdict:
        _print_constants(result, _rewards)
        if control := result.verdict.against_constants:
            _line("", f"are its average. Against them: {span(control)} on {control.seeds} seeds.")
            if control.low > 0:
                _line("", "They do worse than the schedule, so they are no stand-in for it.")


def print_result(result: Result, report: Path | None = None) -> None:
    verdict = result.verdict
    if verdict is None:
        _print_meta_generations(result.stats)
    else:
        rewards = result.settings.task.rewards
        print_verdict(verdict, {name: reward.value for name, reward in rewards.items()})
    _print_answer(result)
    for note in result.notes:
        _line("Note", note)
    _line("Spent", _cost(result.trainings, "trainings", result.ticks, result.seconds))
    if result.path:
        _line("Controller", str(result.path / CONTROLLER), wraps=False)
    if report:
        _line("Report", str(report), wraps=False)


def print_training(facts: Mapping[str, Any]) -> None:
    if facts["objective"] is None:
        _line("Failed", "a score was not finite")
    else:
        _line("Objective", number(facts["objective"]))
        unit = "" if facts["best_max_px"] is None else " px"
        _line("Best score", number(facts["best_score"]) + unit)
    first = facts["first_clear_generation"]
    _line("First clear", "none" if first is None else f"generation {first}")
    _line("Spent", _cost(facts["generations"], "generations", facts["ticks"], facts["seconds"]))
    if gif := facts.get("gif"):
        _line("Replay", str(gif), wraps=False)


def print_plan(plan: Plan, search: str, as_json: bool) -> None:
    gain = detectable_gain(plan.test_seeds, ALPHA) if plan.test_seeds >= MIN_SEEDS else None
    advice = advice_for(search, plan)
    if as_json:
        print_json(
            {
                "trainings": plan.trainings,
                "costs": plan.costs,
                "plan": plan,
                "detectable_gain": gain,
                "advice": advice,
            }
        )
        return
    rounds = ", ".join(f"{controllers} × {seeds}" for controllers, seeds in plan.rounds)
    entrants = {"neat": "controllers", "constants": "sets of constants", "pbt": "learners"}[search]
    pilot = "find the scale of the scores" if search == "neat" else "see that it follows its seed"
    details = {
        "pilot": f"of the baseline, to {pilot}",
        "search": f"{plan.meta_gens} meta-generations of {entrants} × seeds: {rounds}",
        "validation": f"{plan.finalists} finalists × {plan.validation_seeds} seeds",
        "persistence": f"controller and baseline × {plan.persistence_seeds} later search seeds",
        "test": f"controller and baseline × {plan.test_seeds} seeds",
        "control": f"the controller's average × {plan.control_seeds} of the test seeds",
    }
    for phase, cost in plan.costs.items():
        if cost:
            _line(phase.capitalize(), f"{cost:>7,}  {details[phase]}")
    _line("Total", f"{plan.trainings:>7,}  trainings at most")
    if gain is None:
        _line("Detects", f"nothing: an outcome needs a budget of at least {VERDICT_BUDGET}")
    else:
        _line(
            "Detects",
            f"a gain of {gain:.2f} standard deviations of the per-seed difference, 4 times in 5",
        )
    if advice:
        _line("Advice", advice)
