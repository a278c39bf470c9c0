"""Running the searches, and scoring what they pick on seeds that they never saw."""

import json
from functools import cache
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import rewardsmith as rs
from rewardsmith.tasks import BaseTask, Stream, seeds_from
from tests.synthetic import drifting

from .peers import PEERS, train

PEER_BUDGETS = (720, 1440)
OUR_BUDGET = 1000  # with the test, where all of a peer's goes to finding its answer
FIRST_SEED = 1000  # the search was developed on other seeds
GAINS = Path(__file__).with_name("gains.jsonl")
USUAL = {"auto": 16, "TPE, 4 seeds": 16}
WITH_HALVING = USUAL | {"TPE, 24 seeds, halving": 16}


class Case(NamedTuple):
    title: str
    task: BaseTask
    n_scoring_seeds: int  # for each repeat, and other ones in each
    methods: dict[str, int]  # and their repeats
    digits: int = 0

    def work(self):
        for method, n_repeats in self.methods.items():
            budgets = PEER_BUDGETS if method in PEERS else (OUR_BUDGET,)
            yield from ((method, budgets, repeat) for repeat in range(n_repeats))


CASES = {
    "repair": Case(
        "District 01, from a death penalty of 100",
        rs.skyline(rewards={"death_penalty": 100}),
        48,
        WITH_HALVING,
    ),
    "district03": Case("District 03", rs.skyline("district03"), 48, WITH_HALVING),
    "hungry-thirsty": Case(
        "Hungry-Thirsty",
        rs.hungry_thirsty(),
        240,
        WITH_HALVING
        | {"constants": 16, "pbt": 16}
        | {"TPE, 4 seeds": 48, "TPE, 1 seed": 16, "TPE, 12 seeds": 16}
        | {"TPE, 12 seeds, no run-off": 8, "TPE, 24 seeds, Wilcoxon": 8},
    ),
    "drifting": Case(
        "Drifting",
        drifting(),
        400,
        USUAL | {"constants": 16, "pbt": 16, "TPE, 12 seeds": 16},
        digits=2,
    ),
}


@cache
def baseline(case, seed):
    return score(case, {}, seed)


def score(case, schedule, seed):
    task, n_seeds = CASES[case].task, CASES[case].n_scoring_seeds
    return fmean(train(task, schedule, list(islice(seeds_from(Stream.COMPARE, seed), n_seeds))))


def answers(case, method, seed, budgets):
    task = CASES[case].task
    if method in PEERS:
        return PEERS[method].answers(task, seed, budgets)
    options = {"search": method, "seed": seed, "workers": 1}
    return ((each, rs.evolve(task, budget=each, **options).controller) for each in budgets)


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
