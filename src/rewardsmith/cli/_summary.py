"""Results as text, on standard output."""

import json
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs
from rich.console import Console
from rich.text import Text

from rewardsmith.evidence import Interval, Verdict, number, span
from rewardsmith.runs import CONTROLLER, Result, plain_zeros
from rewardsmith.schedules import Table
from rewardsmith.search import MetaGenStats, Plan
from rewardsmith.tasks import BaseTask

from ._display import tick_rate
from ._options import print_json

WIDTH = 100  # when piped, and at most
LABEL_WIDTH = 14
MAX_REWARDS_SHOWN = 8
MAX_ROWS_SHOWN = 8
STYLES = {
    "better": "bold green",
    "usually better": "bold green",
    "usually worse": "bold red",
    "worse": "bold red",
    "inconclusive": "bold",
    "refuted": "red",
}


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
    return json.dumps(values, ensure_ascii=False)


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


def _rounded(result: Result, values: Mapping[str, float]) -> dict[str, float]:
    return {name: result.settings.task.rewards[name].rounded(x) for name, x in values.items()}


def _print_answer(result: Result) -> None:
    rewards, constants = result.settings.task.rewards, _rounded(result, result.constants)
    is_recommended = bool(result.verdict and result.verdict.recommended)
    shown = list(constants.items())[:MAX_REWARDS_SHOWN] if result.verdict else []
    for at, (name, value) in enumerate(shown):
        times = f" ({value / rewards[name].value:.3g}×)" if rewards[name].value else ""
        label = "Tested" if result.controller.is_constant else "On average"
        _line("" if at else label, f"{name}: {value!r}{times}")
    if result.controller.is_constant and is_recommended:
        for kind, values in result.constants_by_kind.items():
            pasted = json.dumps(_rounded(result, values), ensure_ascii=False)
            _line("To paste", f"{kind} = {pasted}", wraps=False)
    if isinstance(result.controller, Table) and len(result.constants) <= MAX_REWARDS_SHOWN:
        starts = range(0, result.settings.task.generations, result.controller.period)
        rows = starts if len(starts) <= MAX_ROWS_SHOWN else starts[: MAX_ROWS_SHOWN - 1]
        for start in rows:
            row = _rewards(_rounded(result, result.table.rows[start]))
            _line("" if start else "Table", f"from {start}: {row}", wraps=False)
        if rows != starts:
            _line("", f"and {len(starts) - len(rows)} more rows, which export prints.")
    if control := result.verdict and result.verdict.against_constants:
        _line("", f"Against its average, held constant: {span(control)} on {control.seeds} seeds.")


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


def print_plan(plan: Plan, task: BaseTask, as_json: bool, command: str | None = None) -> None:
    gain = plan.design().detectable_gain() if plan.test_seeds else None
    search, notes = plan.search, list(plain_zeros(task.rewards))
    if as_json:
        print_json(
            {
                "trainings": plan.trainings,
                "costs": plan.costs,
                "plan": plan,
                "detectable_gain": gain,
                "notes": notes,
                "command": command,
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
        _line("Detects", "nothing: an outcome needs 6 test seeds")
    else:
        _line(
            "Detects",
            f"a gain of {gain:.2f} standard deviations of the per-seed difference, 4 times in 5",
        )
    for note in notes:
        _line("Note", note)
    if command:
        _line("First command", command, wraps=False)
