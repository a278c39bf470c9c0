"""``train``."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from rewardsmith._errors import explained

from . import _options as options
from ._own_code import own_code
from ._report import check_destination, leave_gif

if TYPE_CHECKING:
    from rewardsmith.neat import NeatConfig

DEFAULT_SEED = 7


def train(
    task: options.TaskName = None,
    level: options.LevelName = None,
    skill: options.Skill = None,
    rewards: options.Rewards = None,
    settings: options.Settings = None,
    controller: Annotated[
        Path | None,
        Option(
            "--schedule",
            "--controller",
            metavar="PATH",
            help="A run's folder for its answer, or a schedule's file.",
        ),
    ] = None,
    generations: Annotated[
        int | None, Option(metavar="N", help="The training's length.  [default: the task's]")
    ] = None,
    population: Annotated[int | None, Option(metavar="N", help="Genomes.  [default: 150]")] = None,
    neat_config: Annotated[
        Path | None,
        Option(metavar="FILE", help="A neat-python config, for the NEAT that plays Skyline Run."),
    ] = None,
    seed: Annotated[
        int | None,
        Option(
            metavar="N", help="The same seed gives the same result.  [default: the config's, or 7]"
        ),
    ] = None,
    gif: Annotated[
        Path | None, Option(metavar="FILE", help="Write a GIF of Skyline Run's best runner.")
    ] = None,
    device: options.Device = "cpu",
    as_json: options.Json = False,
) -> None:
    """Run one training."""
    from rewardsmith import _checks
    from rewardsmith.envs import BuiltInTask
    from rewardsmith.kernels.cuda import open_device
    from rewardsmith.schedules import load_schedule

    from . import _summary
    from ._display import Display

    neat, seed = (
        _read_neat_config(neat_config, task or "skyline", seed) if neat_config else (None, seed)
    )
    seed = DEFAULT_SEED if seed is None else seed
    with own_code():
        chosen = options.task_for(
            controller,
            task,
            rewards,
            settings,
            level=level,
            skill=skill,
            generations=generations,
            population=population,
            neat=neat,
        )
    check_destination(gif, ".gif")
    is_skyline = chosen.kind.startswith("skyline")
    if gif and not is_skyline:
        raise ValueError(f"--gif does not apply to the task {task or chosen.kind}")
    chosen, schedule = chosen.for_schedule(load_schedule(controller) if controller else {})
    chosen = chosen.on(device)
    if device == "cuda":
        open_device()  # says what is missing, which is no fault of the training's
    with own_code(), Display(total=chosen.generations, unit="generations") as display:
        trial = chosen.trial(schedule, _checks.trial_seed(seed), watch=display.watch)
        with explained(trial.situation):
            (agent,) = chosen.learn([trial])
            training = chosen.record(trial)
    scores = [score for score in training.scores if score is not None]
    best = max(scores, key=lambda score: chosen.sign * score, default=None)
    facts: dict[str, object] = {
        "generations": chosen.generations,
        "ticks": training.ticks,
        "seconds": display.seconds,
        "objective": training.objective,
        "best_score": best,
        "best_max_px": int(best or 0) if is_skyline else None,
        "first_clear_generation": training.first_clear,
    }
    if gif and isinstance(chosen, BuiltInTask):
        facts["gif"] = leave_gif(gif, chosen, seed, agent)
    if as_json:
        options.print_json(facts | {"scores": training.scores})
    else:
        _summary.print_training(facts, reports_success=bool(training.successes))


def _read_neat_config(path: Path, task: str, seed: int | None) -> tuple[NeatConfig, int | None]:
    """Return the config and the seed to use, and print the notes on what the file cannot set."""
    from rewardsmith.envs.skyline import SKYLINE_NEAT
    from rewardsmith.neat import files

    if task not in ("skyline", "skyline-neat-python"):
        raise ValueError(f"--neat-config does not apply to the task {task}")
    sizes = SKYLINE_NEAT.n_inputs, SKYLINE_NEAT.n_outputs
    config, settings = files.read_config(path, *sizes, uses_seed=seed is None)
    if task == "skyline":
        files.note_differences(config, settings)
    for note in settings.notes:
        print(f"note: {note}", file=sys.stderr)
    return config, settings.values["seed"] if seed is None else seed
