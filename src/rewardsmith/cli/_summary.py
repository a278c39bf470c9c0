"""Results as text, on standard output."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec import structs

from rewardsmith.evidence import Interval, Verdict, number, span
from rewardsmith.runs import CONTROLLER, Result, in_words, to_paste
from rewardsmith.schedules import Table
from rewardsmith.search import MetaGenStats

from ._display import tick_rate
from ._lines import line

MAX_REWARDS_SHOWN = 8
MAX_EDITS_SHOWN = 20
MAX_ROWS_SHOWN = 8
STYLES = {
    "better": "bold green",
    "usually better": "bold green",
    "usually worse": "bold red",
    "worse": "bold red",
    "inconclusive": "bold",
}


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
    line("Verdict", verdict.outcome, STYLES[verdict.outcome])
    if verdict.seeds:
        _print_test(verdict)
    line("Baseline", _rewards(hand_tuned), wraps=False)
    line("Advice", verdict.advice, "bold")


def _print_test(verdict: Verdict) -> None:
    margin = Interval(verdict.margin, verdict.low, verdict.high, verdict.seeds)
    line(
        "Margin",
        f"{span(margin)}: a {100 * (1 - verdict.alpha):g}% interval on {verdict.seeds} seeds",
    )
    line(
        "Objective",
        f"{number(verdict.mean)} against the baseline's {number(verdict.baseline_mean)}",
    )
    line("Seeds won", f"{verdict.won:.0%}, and {verdict.tied:.0%} tied")
    if verdict.clears and verdict.baseline_clears:
        line("Clear rate", f"{_share(verdict.clears)} against {_share(verdict.baseline_clears)}")
    if verdict.failures or verdict.baseline_failures:
        line("Failed", f"{verdict.failures:.0%} against {verdict.baseline_failures:.0%}")
    for name, guard in verdict.guards.items():
        compared = f"{name}: {number(guard.mean)} against {number(guard.baseline_mean)}"
        line("Guard", compared + ", which is worse" * guard.is_worse, "red" * guard.is_worse)
    for name, check in structs.asdict(verdict.checks).items():
        if check.status == "refuted":  # the report has the others
            line(name.capitalize(), f"refuted: {check.detail}", "red")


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


def _print_edit(result: Result) -> None:
    spec = result.settings.task
    if (program := result.program) is not None:
        term = f"the potential {program}" if program.potential else str(program)
        if result.verdict and result.verdict.recommended:
            line("Program", f"add {term} to the reward", "bold")
            line("To paste", program.to_python(), wraps=False)
        else:
            line("Tested", f"adding {term} to the reward")
    elif result.edits:
        line("Edit", in_words(spec, result.edits), "bold")
        pasted = next(iter(to_paste(spec, result.edits).values()))
        if len(result.edits) > MAX_EDITS_SHOWN:
            pasted = f"{len(result.edits)} values, which the report and --json hold"
        line("To paste", pasted, wraps=False)
    elif result.changes:
        line("Tested", in_words(spec, result.changes))


def _print_schedule(result: Result) -> None:
    rewards, constants = result.settings.task.rewards, _rounded(result, result.constants)
    shown = list(constants.items())[:MAX_REWARDS_SHOWN] if result.verdict else []
    for at, (name, value) in enumerate(shown):
        times = f" ({value / rewards[name].value:.3g}×)" if rewards[name].value else ""
        line("" if at else "On average", f"{name}: {value!r}{times}")
    if isinstance(result.controller, Table) and len(result.constants) <= MAX_REWARDS_SHOWN:
        starts = range(0, result.settings.task.generations, result.controller.period)
        rows = starts if len(starts) <= MAX_ROWS_SHOWN else starts[: MAX_ROWS_SHOWN - 1]
        for start in rows:
            row = _rewards(_rounded(result, result.table.rows[start]))
            line("" if start else "Table", f"from {start}: {row}", wraps=False)
        if rows != starts:
            line("", f"and {len(starts) - len(rows)} more rows, which export prints.")
    if control := result.verdict and result.verdict.against_constants:
        line("", f"Against its average, held constant: {span(control)} on {control.seeds} seeds.")


def print_result(result: Result, report: Path | None = None) -> None:
    verdict = result.verdict
    if verdict is None:
        _print_meta_generations(result.stats)
        if result.program:
            _print_edit(result)
    else:
        rewards = result.settings.task.rewards
        _print_edit(result)
        print_verdict(verdict, {name: reward.value for name, reward in rewards.items()})
    if not result.controller.is_constant:
        _print_schedule(result)
    for note in result.notes:
        line("Note", note)
    cost = _cost(result.trainings, "trainings", result.ticks, result.seconds)
    line("Spent", f"{cost} (search: {result.search})")
    if result.best_dir:
        line("Best training", str(result.best_dir), wraps=False)
    if result.path:
        line("Answer", str(result.path / CONTROLLER), wraps=False)
    if report:
        line("Report", str(report), wraps=False)


def print_training(facts: Mapping[str, Any], *, reports_success: bool) -> None:
    if facts["objective"] is None:
        line("Failed", "a score was not finite")
    else:
        line("Objective", number(facts["objective"]))
        unit = "" if facts["best_max_px"] is None else " px"
        line("Best score", number(facts["best_score"]) + unit)
    if reports_success:
        first = facts["first_clear_generation"]
        line("First clear", "none" if first is None else f"generation {first}")
    line("Spent", _cost(facts["generations"], "generations", facts["ticks"], facts["seconds"]))
    if gif := facts.get("gif"):
        line("Replay", str(gif), wraps=False)
