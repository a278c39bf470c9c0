"""What Optuna's samplers find on the suite, as shares of the best known gain.

    OMP_NUM_THREADS=1 python -m bench.suite.peers [PEER...]    # measure what peers.jsonl lacks
    python -m bench.suite.peers --table tuning                 # or held-out

A peer has Optuna's default settings and our ranges, with plain numbers on a log scale. Its first
trial is the hand-tuned rewards, all its trials share their seeds, and it answers with the best
trial so far. `GPSampler` needs torch, and is quicker with greenlet.
"""

import argparse
import zlib
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import msgspec
import numpy as np
import optuna
from optuna.distributions import FloatDistribution
from optuna.samplers import GPSampler, TPESampler
from scipy import stats

import rewardsmith as rs

from . import FIRST_FRESH_SEED, HELD_OUT, PROBLEMS, TUNING, Problem

ROWS = Path(__file__).with_name("peers.jsonl")
BUDGETS = (10, 20, 30, 60, 120)
SAMPLERS = {"TPE": TPESampler, "GP": GPSampler}
SEEDS_A_TRIAL = {"TPE": (1, 2, 3), "GP": (1, 2, 3)}
N_REPEATS = 48


class Row(msgspec.Struct, array_like=True, omit_defaults=True):
    """One study, which serves all the budgets."""

    task: str
    peer: str
    n_seeds: int
    repeat: int
    shares: list[float]  # at each of BUDGETS
    best_gain: float  # of which they are shares; `table` rescales them if a better one is found
    record: list[float] | None = None  # the weights of an answer that beat it


def read() -> list[Row]:
    return msgspec.json.Decoder(Row).decode_lines(ROWS.read_bytes()) if ROWS.exists() else []


def distribution(reward: rs.Reward) -> tuple[FloatDistribution, float]:
    """Return a reward's range for Optuna, whose log scale is positive, and the sign to restore."""
    is_log = reward.log or reward.low is None
    sign = -1.0 if is_log and reward.value < 0 else 1.0
    return FloatDistribution(*sorted(sign * reward.at(t) for t in (-1, 1)), log=is_log), sign


def answers(problem: Problem, peer: str, n_seeds: int, repeat: int) -> Iterator[np.ndarray]:
    """Yield the weights of the best trial at each budget."""
    rng = np.random.default_rng([zlib.crc32(problem.name.encode()), repeat])
    sampler_seed, *seeds = rng.integers(FIRST_FRESH_SEED, size=1 + n_seeds).tolist()
    ranges, signs = zip(*map(distribution, problem.ranges), strict=True)
    space = dict(zip(problem.rewards, ranges, strict=True))
    study = optuna.create_study(sampler=SAMPLERS[peer](seed=sampler_seed), direction="maximize")
    study.enqueue_trial(dict(zip(space, (problem.hand_tuned * signs).tolist(), strict=True)))
    tried, finished = [], []
    for budget in BUDGETS:
        while (len(tried) + 1) * n_seeds <= budget:
            trial = study.ask(space)
            tried.append(np.array([trial.params[name] for name in space]) * signs)
            found = problem.objectives(tried[-1], seeds)
            finished += found[~np.isnan(found)].tolist()
            # Samplers ignore a failed trial and return to it, so a failure gets the worst so far.
            found[np.isnan(found)] = min(finished, default=-np.inf)
            study.tell(trial, found.mean())
        yield tried[study.best_trial.number]


def measure(task: str, peer: str, n_seeds: int, repeat: int) -> Row:
    problem = PROBLEMS[task]
    found = list(answers(problem, peer, n_seeds, repeat))
    eighth = repeat % 8 if peer == "GP" else None  # as for ours, to pay for its slow studies
    shares = [round(problem.share(weights, eighth), 3) for weights in found]
    record = found[np.argmax(shares)].tolist() if max(shares) > 1 else None
    return Row(task, peer, n_seeds, repeat, shares, problem.best_gain, record)


def studies(peers: list[str]) -> Iterator[tuple[str, str, int, int]]:
    """Yield what is to be measured, repeat by repeat so that a part of it is balanced."""
    for peer, repeat, task in product(peers, range(N_REPEATS), PROBLEMS):
        if peer != "GP" or task in HELD_OUT:  # it takes seconds a study
            yield from ((task, peer, n_seeds, repeat) for n_seeds in SEEDS_A_TRIAL[peer])


def shares(task: str, peer: str, n_seeds: int) -> np.ndarray:
    """Return the stored `shares[repeat, budget]`, of today's best known gain."""
    rows = [row for row in read() if (row.task, row.peer, row.n_seeds) == (task, peer, n_seeds)]
    return np.array([np.multiply(x.shares, x.best_gain / PROBLEMS[task].best_gain) for x in rows])


def table(tasks: list[str]) -> str:
    """Return the mean shares over some tasks, with 95% intervals over the repeats, in Markdown."""
    lines = [["peer", "seeds a trial", "repeats", *map(str, BUDGETS)], ["---"] * (3 + len(BUDGETS))]
    for peer, choices in SEEDS_A_TRIAL.items():
        for n_seeds in choices:
            by_task = [shares(task, peer, n_seeds) for task in tasks]
            if (n := min(map(len, by_task))) > 1:
                means = np.mean([each[:n] for each in by_task], axis=0)
                errors = stats.t.ppf(0.975, n - 1) * stats.sem(means)
                cells = map("{:.2f} ± {:.2f}".format, means.mean(axis=0), errors, strict=True)
                lines.append([peer, str(n_seeds), str(n), *cells])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def main() -> None:
    halves = {"tuning": list(TUNING), "held-out": list(HELD_OUT)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", nargs="*", default=list(SAMPLERS), help=", ".join(SAMPLERS))
    parser.add_argument("--table", choices=halves)
    options = parser.parse_args()
    if options.table:
        for tasks in [*([task] for task in halves[options.table]), halves[options.table]]:
            print(", ".join(tasks), table(tasks), sep="\n\n", end="\n\n")
        return
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    done = {(row.task, row.peer, row.n_seeds, row.repeat) for row in read()}
    for study in studies(options.peers):
        if study not in done:
            line = msgspec.json.encode(measure(*study))
            with ROWS.open("ab") as file:
                file.write(line + b"\n")


if __name__ == "__main__":
    main()
