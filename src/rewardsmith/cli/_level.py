"""``level check`` and ``level generate``."""

import dataclasses
import sys
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from . import _options as options

if TYPE_CHECKING:
    from rewardsmith.envs.skyline import Level, Solution

app = Typer(help="Check and generate Skyline Run levels.", no_args_is_help=True)

EXCERPT_COLUMNS = 30  # to each side of the furthest point

Picture = Annotated[
    Path | None, Option(metavar="FILE.png", help="Draw the level, with the route found.")
]


@app.command()
def check(
    file: Annotated[str, Argument(metavar="FILE", help="A level file, or a built-in level.")],
    skill: options.Skill = None,
    legend: Annotated[
        Path | None,
        Option(metavar="FILE", help="What the tiles mean.  [default: NAME.legend, if it is there]"),
    ] = None,
    jump: Annotated[
        float | None, Option(metavar="TILES", help="A full jump's height.  [default: the level's]")
    ] = None,
    speed: Annotated[
        float | None, Option(metavar="PX", help="Top speed, per tick.  [default: the level's]")
    ] = None,
    max_states: Annotated[int, Option(metavar="N", help="When to give up.")] = 8_000_000,
    picture: Picture = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Write the level as checked, in our own format.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Prove that a level can be cleared. If no way is found, show how far one gets and exit 1."""
    from rewardsmith.envs import skyline

    _check_targets(picture, out)
    level = skyline.load_level(file, legend)
    if jump is not None:
        level = dataclasses.replace(level, jump=jump)
    if speed is not None:
        level = dataclasses.replace(level, speed=speed)
    skill = skill or "expert"
    solution = skyline.solve(level, skill, max_states=max_states)
    _write(level, solution.actions, picture, out)
    if as_json:
        options.print_json(_facts(level) | {"skill": skill} | _findings(solution))
    else:
        print(_describe(level), *_explain(level, skill, solution), sep="\n")
    if solution.status != "cleared":
        raise Exit(1)


@app.command()
def generate(
    seed: options.Seed = 7,
    length: Annotated[int, Option(metavar="N", help="Columns.")] = 200,
    difficulty: Annotated[int, Option(metavar="N", help="From 1 to 5.")] = 3,
    picture: Picture = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="The level's file.  [default: standard output]")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Make a level that is proved clearable at every skill."""
    from rewardsmith.envs import skyline

    _check_targets(picture, out)
    level = skyline.generate_level(seed, length=length, difficulty=difficulty)
    _write(level, skyline.solve(level, "novice").actions if picture else [], picture, out)
    if as_json:
        options.print_json(_facts(level) | {"tiles": level.rows, "path": out})
    elif out:
        print(_describe(level))
    else:
        sys.stdout.write(skyline.level_text(level))


def _check_targets(picture: Path | None, out: Path | None) -> None:
    if picture and picture.suffix.lower() != ".png":
        raise ValueError(f"a picture's name must end in .png, not {picture.name!r}")
    if out and out.exists():
        raise ValueError(f"{out} is already there; choose another name or remove it")
    for path in filter(None, (picture, out)):
        if not path.parent.is_dir():
            raise ValueError(f"there is no folder {path.parent}")


def _write(level: Level, actions: Sequence[int], picture: Path | None, out: Path | None) -> None:
    from rewardsmith import _files
    from rewardsmith.envs.skyline import level_text

    if picture:
        from rewardsmith.envs.skyline.drawing import Painter, Replay, write_png

        write_png(picture, Painter(level).picture(Replay.of_actions(level, actions).route))
    if out:
        _files.replace(out, level_text(level).encode())


def _facts(level: Level) -> dict[str, object]:
    """Return a level's settings and marks. Rows and columns count from 1, as in the messages."""
    from rewardsmith.envs.skyline import GOAL

    start, *checkpoints, goal = (
        {"row": row + 1, "column": column + 1} for column, row in level.spawns + level.find(GOAL)
    )
    size = {"rows": len(level.rows), "columns": len(level.rows[0])}
    marks = {"start": start, "checkpoints": checkpoints, "goal": goal}
    return {"name": level.name, "jump": level.jump, "speed": level.speed} | size | marks


def _findings(solution: Solution) -> dict[str, object]:
    return {
        "status": solution.status,
        **solution.outcome._asdict(),
        "furthest": {"row": solution.row + 1, "column": solution.column + 1},
        "states": solution.n_states,
        "inputs": [(action, len(list(ticks))) for action, ticks in groupby(solution.actions)],
    }


def _describe(level: Level) -> str:
    size = f"{len(level.rows)} rows by {len(level.rows[0]):,} columns"
    return f"{level.name}: {size}, jump {level.jump:g} tiles, speed {level.speed:g} px a tick"


def _explain(level: Level, skill: str, solution: Solution) -> list[str]:
    outcome, states = solution.outcome, f"{solution.n_states:,} states"
    if solution.status == "cleared":
        lives = f", but this route loses {outcome.deaths} of its lives" if outcome.deaths else ""
        ticks = f"{outcome.ticks:,} of the {level.tick_cap:,} ticks allowed"
        return [f"It can be cleared at skill {skill}, in {ticks}{lives}."]
    if solution.status == "exhausted":
        ending = (
            f"The search was exhausted after {states}: any way through needs finer timing than "
            "its grid. A higher --jump or --speed may open one."
        )
    else:
        ending = f"The search gave up after {states}, so a way may exist. Raise --max-states."
    first = max(solution.column - EXCERPT_COLUMNS, 0)
    excerpt = [list(row[first : solution.column + EXCERPT_COLUMNS]) for row in level.rows]
    excerpt[solution.row][solution.column - first] = "@"
    return [
        f"No way through was found at skill {skill}. The furthest point, @, is row "
        f"{solution.row + 1}, column {solution.column + 1}: "
        f"{outcome.max_px:,} of {level.length_px:,} px.",
        *("  " + "".join(row) for row in excerpt),
        ending,
    ]
