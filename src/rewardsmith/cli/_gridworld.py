"""``gridworld``."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from . import _options as options


def gridworld(
    size: Annotated[
        str | None, Option(metavar="ROWSxCOLUMNS", help="An open grid.  [default: 5x5]")
    ] = None,
    map_file: Annotated[
        Path | None,
        Option("--map", metavar="FILE", help="A map: . floor, S start, G goal, # wall, X pit."),
    ] = None,
    slip: Annotated[float, Option(metavar="P", help="How often a move is a random one.")] = 0.0,
    episodes: Annotated[int, Option(metavar="N", help="The training's length.")] = 500,
    learning_rate: Annotated[float, Option(metavar="X", help="The size of an update.")] = 0.1,
    discount_factor: Annotated[
        float, Option(metavar="X", help="What a step later is worth.")
    ] = 0.99,
    epsilon: Annotated[float, Option(metavar="P", help="Exploration in the first episode.")] = 0.9,
    max_epsilon: Annotated[float, Option(metavar="P", help="Exploration in the second.")] = 1.0,
    min_epsilon: Annotated[float, Option(metavar="P", help="What it decays to.")] = 0.01,
    decay_rate: Annotated[float, Option(metavar="X", help="Its decay in each episode.")] = 0.005,
    max_steps: Annotated[
        int | None, Option(metavar="N", help="The cap on an episode.  [default: 100000]")
    ] = None,
    sarsa: Annotated[bool, Option("--sarsa", help="Learn by Sarsa instead.")] = False,
    seed: options.Seed = 7,
    as_json: options.Json = False,
) -> None:
    """Run Q-learning on a grid, and print its policy as arrows."""
    from rewardsmith import tabular

    if size is not None and map_file:
        raise ValueError("give --size or --map, not both")
    if map_file:
        world = tabular.GridWorld.from_file(map_file, slip=slip)
    else:
        world = tabular.GridWorld(None if size is None else _parse_size(size), slip=slip)
    rule: Literal["q-learning", "sarsa"] = "sarsa" if sarsa else "q-learning"
    exploration = epsilon, max_epsilon, min_epsilon, decay_rate
    q = tabular.train_q_learning(
        world,
        episodes,
        learning_rate,
        discount_factor,
        *exploration,
        seed=seed,
        max_steps=max_steps,
        rule=rule,
    )
    rows, walk = tabular.policy_rows(world, q), tabular.greedy_walk(world, q)
    steps = len(walk) - 1 if world.symbols.flat[walk[-1]] == "G" else None
    if as_json:
        options.print_json({"policy": rows, "steps_to_goal": steps, "q": q.tolist()})
        return
    print(*rows, sep="\n", flush=True)
    if any(tabular.UNLEARNED in row for row in rows):
        print(f"{tabular.UNLEARNED} marks a cell where nothing was learned.", file=sys.stderr)
    outcome = "do not lead to a goal" if steps is None else f"reach the goal at step {steps:,}"
    print(f"From the start, the arrows {outcome}.", file=sys.stderr)


def _parse_size(text: str) -> tuple[int, int]:
    if not (match := re.fullmatch(r"(\d{1,18})(?:\s*[xX×, ]\s*(\d{1,18}))?", text.strip())):
        raise ValueError(f"--size is rows and columns, as in 4x7, not {text!r}")
    return int(match[1]), int(match[2] or match[1])
