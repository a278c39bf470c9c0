"""``compare``."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import _options as options
from ._evolve import resumable
from ._own_code import own_code


def compare(
    schedule: Annotated[
        str,
        Argument(
            metavar="SCHEDULE",
            help="NAME=VALUE[,NAME=VALUE...], a run's folder for its answer, or a schedule's file.",
        ),
    ],
    task: options.TaskName = None,
    level: options.LevelName = None,
    skill: options.Skill = None,
    rewards: options.Rewards = None,
    settings: options.Settings = None,
    seeds: Annotated[
        int | None, Option(metavar="N", help="Test on exactly so many seeds.  [default: 100]")
    ] = None,
    budget: Annotated[
        int | None,
        Option(metavar="N", help="The most trainings to spend. It stops once it is settled."),
    ] = None,
    seed: options.Seed = 7,
    workers: options.Workers = None,
    device: options.Device = "cpu",
    cluster: options.Cluster = None,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Keep the test as a run, which can be resumed.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Test an edit or a schedule against the hand-tuned rewards."""
    from rewardsmith import runs
    from rewardsmith.schedules import load_schedule

    from . import _summary
    from ._display import Display

    is_inline = "=" in schedule and not Path(schedule).exists()
    file = None if is_inline else Path(schedule)
    given = load_schedule(file) if file else options.parse_rewards(schedule.split(","))
    with own_code():
        chosen = options.task_for(file, task, rewards, settings, level=level, skill=skill)
    chosen, _ = chosen.for_schedule(given)
    with own_code(), resumable(out, cluster), Display() as display:
        verdict = runs.compare(
            chosen,
            given,
            seeds=seeds,
            budget=budget,
            seed=seed,
            cluster=cluster,
            out=out,
            workers=workers,
            device=device,
            listeners=[display],
        )
    if as_json:
        costs = {"trainings": display.n_done, "ticks": display.n_ticks, "seconds": display.seconds}
        options.print_json(costs | {"verdict": verdict, "baseline": chosen.hand_tuned})
    else:
        _summary.print_verdict(verdict, chosen.hand_tuned)
