"""Generations to solve XOR with `rs.NeatConfig`'s defaults.

python -m bench.studies.xor
"""

from statistics import fmean

from tests.xor import FITNESSES, generations_to_solve

if __name__ == "__main__":
    for fitness in FITNESSES:
        for n_seeds in (100, 1000):
            counts = [generations_to_solve(seed, fitness) for seed in range(n_seeds)]
            solved = [each for each in counts if each]
            print(
                f"{fitness}: {len(solved)} of {n_seeds} solved; "
                f"mean {fmean(solved):.1f}, most {max(solved)}"
            )
