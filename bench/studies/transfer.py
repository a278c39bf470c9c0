"""Whether a controller evolved on one level helps on others, and more than its own average does.

python -m bench.studies.transfer [--budget N] [--seeds N] [--workers N]
"""

import argparse
from functools import cache
from itertools import islice

import rewardsmith as rs
from rewardsmith.evidence import ALPHA, Pairs, mean_interval
from rewardsmith.tasks import Stream, seeds_from
from tests.trainings import train_on_seeds

LEVELS = ["district01", "district02", "district03", "generated"]
OTHER_SKILL = "novice"
SEED = 7


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--budget", type=int, default=1200, help="of each search")
    parser.add_argument("--seeds", type=int, default=100, help="in each cell")
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    seeds = list(islice(seeds_from(Stream.COMPARE, SEED), options.seeds))  # unseen by any search

    def train(level, skill, schedule):
        task = rs.skyline(level, skill)
        return train_on_seeds(task, schedule, seeds, workers=options.workers)

    @cache
    def baseline(level, skill):
        return train(level, skill, {})

    def margin(level, skill, schedule):
        pairs = Pairs(train(level, skill, schedule), baseline(level, skill), sign=1)
        found = mean_interval(pairs.margins, ALPHA)
        cell = f"{found.estimate:+,.0f} ({found.low:+,.0f} to {found.high:+,.0f})"
        return cell if found.low <= 0 <= found.high else f"**{cell}**"

    def print_row(*cells):
        print("|", " | ".join(cells), "|", flush=True)

    print_row("evolved on", "schedule", *LEVELS, f"its own, as {OTHER_SKILL}")
    print_row(*["---"] * (len(LEVELS) + 3))
    for home in LEVELS:
        task = rs.skyline(home)
        result = rs.evolve(task, seed=SEED, budget=options.budget, workers=options.workers)
        columns = [*((level, "expert") for level in LEVELS), (home, OTHER_SKILL)]
        for name, schedule in ("controller", result.controller), ("its average", result.constants):
            print_row(home, name, *(margin(*column, schedule) for column in columns))


if __name__ == "__main__":
    main()
