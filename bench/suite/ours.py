"""What `rs.evolve` finds on the suite, as shares of the best known gain.

    OMP_NUM_THREADS=1 python -m bench.suite.ours    # measure what ours.jsonl lacks

The budget counts every training, the pilot's and the test's too. The gain is that of the tested
answer, recommended or not. Each repeat is scored on another eighth of the task's fresh seeds.
"""

import argparse
import tempfile
from itertools import chain, product
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

import rewardsmith as rs

from . import HELD_OUT, PROBLEMS, Problem

ROWS = Path(__file__).with_name("ours.jsonl")
N_REPEATS, N_VARIANT_REPEATS = 48, 24
FIRST_SEED = 1000  # the search was developed on lower ones


class Setup(NamedTuple):
    """`terms` is all, none, half (every other one), or shuffled (each under another's name)."""

    budget: int
    terms: str = "all"
    width: int | None = None
    is_warm: bool = False  # whether a run of the same budget came before it


BUDGETS = (20, 30, 60)
MAIN = [Setup(budget, terms) for budget in (30, 20, 60) for terms in ("all", "none")]
VARIANTS = [
    *(Setup(30, width=width) for width in (4, 8)),
    *(Setup(30, terms) for terms in ("half", "shuffled")),
    Setup(30, is_warm=True),
]


class Row(msgspec.Struct, array_like=True):
    task: str
    setup: Setup
    repeat: int
    share: float
    best_gain: float
    recommended: bool
    n_changes: int


def read() -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(ROWS.read_bytes()) if ROWS.exists() else []


def task_of(problem: Problem, terms: str) -> rs.Task:
    names = list(problem.rewards)
    names = names[1:] + names[:1] if terms == "shuffled" else names
    step = 2 if terms == "half" else 1

    def train(trial):
        scores, totals = problem.train(list(trial.rewards.values()), trial.seed)
        for score, row in zip(scores.tolist(), totals.tolist(), strict=True):
            logged = dict(zip(names[::step], row[::step], strict=True))
            trial.report(score, terms=None if terms == "none" else logged)

    return rs.Task(train, rewards=problem.rewards, generations=problem.generations)


def measure(name: str, setup: Setup, repeat: int) -> Row:
    problem = PROBLEMS[name]
    task, seed = task_of(problem, setup.terms), FIRST_SEED + repeat
    options = {"budget": setup.budget, "width": setup.width, "seed": seed}
    with tempfile.TemporaryDirectory() as folder:
        earlier = rs.evolve(task, out=folder, **options).path if setup.is_warm else None
        result = rs.evolve(task, warm_start=earlier, **options)
    share = problem.share(np.array(list(result.constants.values())), eighth=repeat % 8)
    found = round(share, 3), problem.best_gain, result.verdict.recommended, len(result.changes)
    return Row(name, setup, repeat, *found)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(HELD_OUT), help=", ".join(PROBLEMS))
    done = {(row.task, row.setup, row.repeat) for row in read()}
    work = chain(product(MAIN, range(N_REPEATS)), product(VARIANTS, range(N_VARIANT_REPEATS)))
    for (setup, repeat), name in product(work, parser.parse_args().tasks):
        if (name, setup, repeat) not in done:
            line = msgspec.json.encode(measure(name, setup, repeat))
            with ROWS.open("ab") as file:
                file.write(line + b"\n")


if __name__ == "__main__":
    main()
