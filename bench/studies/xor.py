"""Generations to solve XOR with `rs.NeatConfig`'s defaults.

python -m bench.studies.xor
"""

from statistics import fmean

from tests.xor import generations_to_solve

if __name__ == "__main__":
    for n_seeds in (100, 1000):
        solved = [each for each in map(generations_to_solve, range(n_seeds)) if each]
        print(f"{len(solved)} of {n_seeds} solved; mean {fmean(solved):.1f}, most {max(solved)}")
