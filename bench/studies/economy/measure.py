"""Running the searches, and scoring what they pick on seeds that they never saw."""

import json
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import rewardsmith as rs
from rewardsmith.search import Study, plan_for, plan_to_pick
from rewardsmith.trial import BaseTask, Lab, Stream, seeds_from
from tests.synthetic import drifting

from .peers import PEERS, train

BUDGETS = (50, 180, 720, 1440)
FIRST_SEED = 1000  # the search was developed on other seeds


class Case(NamedTuple):
    task: BaseTask
    n_scoring_seeds: int  # for each repeat, and other ones in each


CASES = {
    "repair": Case(rs.skyline(rewards={"death_penalty": 100}), 48),
    "district03": Case(rs.skyline("district03"), 48),
    "hungry-thirsty": Case(rs.hungry_thirsty(), 240),
    "drifting": Case(drifting(), 400),
}


@cache
def baseline(case, seed):
    return score(case, {}, seed)


def score(case, schedule, seed):
    task, n_seeds = CASES[case]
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
