"""Running the searches, and scoring what they pick on seeds that they never saw."""

import json
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import rewardsmith as rs
from rewardsmith.search import SEARCHES, Study, plan_for, plan_to_pick
from rewardsmith.tasks import BaseTask, Stream, seeds_from
from tests.synthetic import drifting

from .peers import OUR_AXES, PEERS, train

BUDGETS = (50, 180, 720, 1440)
FIRST_SEED = 1000  # the search was developed on other seeds
GAINS = Path(__file__).with_name("gains.jsonl")
USUAL = dict.fromkeys([*SEARCHES, "random, 4 seeds", "TPE, 4 seeds"], 16)
WITH_HALVING = USUAL | {"TPE, 24 seeds, halving": 16}


class Case(NamedTuple):
    title: str
    task: BaseTask
    n_scoring_seeds: int  # for each repeat, and other ones in each
    methods: dict[str, int]  # and their repeats
    is_costly: bool = False  # if so, only TPE gets the largest budget
    digits: int = 0

    def work(self):
        for method, n_repeats in self.methods.items():
            budgets = BUDGETS[:-1] if self.is_costly and "TPE" not in method else BUDGETS
            yield from ((method, budgets, repeat) for repeat in range(n_repeats))


CASES = {
    "repair": Case(
        "District 01, from a death penalty of 100",
        rs.skyline(rewards={"death_penalty": 100}),
        48,
        WITH_HALVING,
        is_costly=True,
    ),
    "district03": Case("District 03", rs.skyline("district03"), 48, WITH_HALVING, is_costly=True),
    "hungry-thirsty": Case(
        "Hungry-Thirsty",
        rs.hungry_thirsty(),
        240,
        WITH_HALVING
        | {"neat": 48, "TPE, 4 seeds": 48, "TPE, 1 seed": 16, "TPE, 12 seeds": 16}
        | {"TPE, 12 seeds, no run-off": 8, "TPE, 24 seeds, Wilcoxon": 8, OUR_AXES: 16},
    ),
    "drifting": Case("Drifting", drifting(), 400, USUAL | {"TPE, 12 seeds": 16}, digits=2),
}


@cache
def baseline(case, seed):
    return score(case, {}, seed)


def score(case, schedule, seed):
    task, n_seeds = CASES[case].task, CASES[case].n_scoring_seeds
    with Lab(task, 1) as lab:
        return fmean(train(lab, schedule, list(islice(seeds_from(Stream.COMPARE, seed), n_seeds))))


def answers(case, method, seed, budgets):
    task = CASES[case].task
    with Lab(task, 1) as lab:
        if method in PEERS:
            yield from PEERS[method].answers(lab, seed, budgets)
            return
        for budget in budgets:
            plan = plan_to_pick(budget, needs_pilot=task.scale(seed) is None)
            study, before = Study(lab, seed, search=method), lab.n_trainings
            study.run_stage(plan_for(method, task, plan), budget)
            assert lab.n_trainings - before <= budget
            yield budget, study.conclusions[-1].controller


def read(path):
    """Return the gains so far, by case, method and budget, and then by repeat."""
    gains = {}
    for line in path.read_text().splitlines() if path.exists() else []:
        *key, repeat, gain = json.loads(line)
        gains.setdefault(tuple(key), {})[repeat] = gain
    return gains


def measure(path: Path, case, method, repeat, budgets):
    """Add the gains of one repeat to the file, unless they are there."""
    known, seed = read(path), FIRST_SEED + repeat
    missing = [each for each in budgets if repeat not in known.get((case, method, each), {})]
    for budget, schedule in answers(case, method, seed, missing):
        gain = score(case, schedule, seed) - baseline(case, seed)
        with path.open("a") as file:
            print(json.dumps([case, method, budget, repeat, float(f"{gain:.5g}")]), file=file)
