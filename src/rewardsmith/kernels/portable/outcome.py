"""The columns of an episode's outcome, which is a row of doubles.

Shaped fitness is ``terms[0]`` plus the sum of ``terms[1 + i]`` times reward i.
"""

TICKS = 0
SCORE = 1  # the true measure
SUCCESS = 2
FAILURE = 3
SKIPPED = 4  # how many of the ticks were foreseen and not simulated
TERMS = 5
