"""How often NEAT clears each district and each difficulty, with the hand-tuned rewards.

python -m bench.studies.difficulty [--seeds N] [--workers N]
"""

import argparse
import statistics
from itertools import islice

import rewardsmith as rs
from rewardsmith.envs.skyline import TILE_PX, built_in_levels
from rewardsmith.evidence import ALPHA, share_interval
from rewardsmith.tasks import Stream, seeds_from
from tests.trainings import train_on_seeds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--workers", type=int)
    options = parser.parse_args()
    seeds = list(islice(seeds_from(Stream.COMPARE, 1), options.seeds))
    print("| level | trainings that clear | mean objective | commonest end of the rest |")
    print("|---|---|---|---|")
    for level in [*built_in_levels(), *(f"generated:{each}" for each in range(1, 6))]:
        task = rs.skyline(level)
        trainings = train_on_seeds(task, {}, seeds, workers=options.workers)
        ends = [max(each.scores) // TILE_PX for each in trainings if each.first_clear is None]
        clears = share_interval(len(seeds) - len(ends), len(seeds), ALPHA)
        end = ""
        if ends and level in built_in_levels():
            tiles = statistics.mode(ends)
            end = f"{ends.count(tiles)} of {len(ends)} at {tiles:.0f} tiles from the start"
        print(
            f"| {level} | {clears.estimate:.0%} ({clears.low:.0%} to {clears.high:.0%}) "
            f"| {statistics.mean(each.objective for each in trainings):,.0f} | {end} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
