"""A plan as text: how a budget will be spent, and what it can show."""

from rewardsmith.evidence import MIN_SEEDS
from rewardsmith.runs import StudyFile, plain_zeros
from rewardsmith.search import SEARCHES, VERDICT_BUDGET, Plan, first_request, most_requests
from rewardsmith.tasks import BaseTask

from ._lines import line
from ._options import print_json


def print_plan(
    plan: Plan, task: BaseTask, as_json: bool, command: str | None, study: StudyFile
) -> None:
    design, finds_programs = plan.design(), SEARCHES[plan.search].finds_programs
    notes = [] if finds_programs else list(plain_zeros(task.rewards))
    request = first_request(task, study.goal.strip()) if study.goal else None
    gain = design.detectable_gain() if plan.test_seeds else None
    if as_json:
        counts = {"search": plan.search, "trainings": plan.trainings, "costs": plan.costs}
        if request:
            counts |= {"requests": most_requests(plan), "first_request": request}
        print_json(
            counts | {"plan": plan, "detectable_gain": gain, "notes": notes, "command": command}
        )
        return
    races = ", ".join(f"{candidates} × {seeds}" for candidates, seeds in plan.rounds)
    details = {
        "pilot": "to check the learner and its score",
        "search": f"{plan.search}: {plan.meta_gens} rounds of "
        + (f"candidates × seeds: {races}" if races else f"{plan.width} at a time"),
        "validation": f"{plan.finalists} finalists × {plan.validation_seeds} seeds",
        "persistence": f"answer and baseline × {plan.persistence_seeds} later search seeds",
        "test": f"answer and baseline × {plan.test_seeds} fresh seeds"
        + f"; it may stop from {design.looks[0]} on" * (len(design.looks) > 1),
        "control": f"a schedule's average × {plan.control_seeds} of the test seeds",
    }
    for phase, cost in plan.costs.items():
        if cost:
            line(phase.capitalize(), f"{cost:>7,}  {details[phase]}")
    line("Total", f"{plan.trainings:>7,}  trainings at most")
    if gain is None:
        line("Detects", f"nothing: an outcome needs {design.fewest_seeds} test seeds")
    else:
        found = f"a gain of {gain:.2f} standard deviations of the per-seed difference, 4 times in 5"
        if plan.test_seeds < MIN_SEEDS:
            found += f', as "usually better". "Better" takes a budget of {VERDICT_BUDGET}'
        line("Detects", found)
    for note in notes:
        line("Note", note)
    if finds_programs:
        line("Signals", ", ".join(task.signals))
    if request:
        line(
            "Would send",
            f"at most {most_requests(plan):,} requests to {study.model} at {study.model_url}. "
            "Later ones add the last round's programs, scores and what each term paid. The first:",
        )
        for message in request:
            print(f"\n[{message.role}]\n{message.content}")
    if command:
        line("First command", command, wraps=False)
