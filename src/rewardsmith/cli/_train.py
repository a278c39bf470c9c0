"""``train``."""

from pathlib import Path
from typing import Annotated

from typer import Option

from . import _options as options


def train(
    task: options.TaskName = "skyline",
    level: options.LevelName = None,
    skill: options.Skill = None,
    rewards: options.Rewards = None,
    controller: Annotated[
        Path | None,
        Option(metavar="FILE", help="A controller, a table or a run's folder, to set the rewards."),
    ] = None,
    generations: Annotated[
        int | None, Option(metavar="N", help="The training's length.  [default: the task's]")
    ] = None,
    population: Annotated[int | None, Option(metavar="N", help="Genomes.  [default: 150]")] = None,
    seed: options.Seed = 7,
    as_json: options.Json = False,
) -> None:
    """Run one inner training."""
    from rewardsmith import _checks
    from rewardsmith.trial import as_schedule, load_schedule

    from . import _summary
    from ._display import Display

    chosen = options.make_task(
        task, rewards, level=level, skill=skill, generations=generations, population=population
    )
    schedule = as_schedule(load_schedule(controller) if controller else {}, chosen.hand_tuned)
    with Display(total=chosen.generations, unit="generations") as display:
        trial = chosen.trial(schedule, _checks.trial_seed(seed), watch=display.watch)
        chosen.learn([trial])
    training = chosen.record(trial)
    scores = [score for score in training.scores if score is not None]
    best = max(scores, key=lambda score: chosen.sign * score, default=None)
    facts = {
        "generations": chosen.generations,
        "ticks": training.ticks,
        "seconds": display.seconds,
        "objective": training.objective,
        "best_score": best,
        "best_max_px": int(best or 0) if chosen.kind == "skyline" else None,
        "first_clear_generation": training.first_clear,
    }
    if as_json:
        options.print_json(facts | {"scores": training.scores})
    else:
        _summary.print_training(facts)
