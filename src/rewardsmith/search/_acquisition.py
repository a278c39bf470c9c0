"""Where to send the next controllers: Thompson sampling from the model, around its best points."""

import math
from collections import deque
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from statistics import fmean

import numpy as np

from rewardsmith.kernels import core
from rewardsmith.neat import Genome
from rewardsmith.tasks import BaseTask

from ._features import Courses
from ._race import Race
from ._surrogate import Matrix, Model

GUIDE_KEY = 0x601DE
LEVEL_LENGTH, TREND_LENGTH = 0.55, 0.65  # first guesses, times the root of the number of rewards
FIRST_DEVIATION = 0.45
LEVEL_RATE, TREND_RATE = 0.6, 0.4  # the chance that a step moves one, for up to four rewards
REMEMBERED_RACES = 12
N_ANCHORS = 8
N_CHOICES = 256
N_CLIMBS, N_FOOTHOLDS = 3, 60
SCOUTING_STEP, CLIMBING_STEP = 0.8, 0.4  # the longest
BOLDNESS = 1.3  # widens the draws, since a smooth model underrates cliffs and ridges


class Guide:
    """Learns from each race which courses do well, and puts genomes on them."""

    def __init__(self, task: BaseTask, seed: int) -> None:
        self._courses = courses = Courses(task)
        self._seeds = (core.hash_keys(seed, GUIDE_KEY, each) for each in count())
        counts, root = (courses.n_levels, courses.n_trends), math.sqrt(courses.n_levels)
        self._rates = np.repeat([LEVEL_RATE, TREND_RATE], counts)[:, None] * min(2 / root, 1)
        self._model = Model((np.repeat([LEVEL_LENGTH, TREND_LENGTH], counts) * root).tolist())
        self._anchors = np.zeros((sum(counts), 0))  # good points, the best first
        self._peaks: deque[Matrix] = deque(maxlen=REMEMBERED_RACES)  # the first, after each race
        self._pulls: deque[Matrix] = deque(maxlen=REMEMBERED_RACES)  # each race's leaders' mean

    def learn(
        self,
        race: Race,
        genomes: Mapping[int, Genome],
        leaders: Sequence[int],
        mutants: Collection[int],
    ) -> None:
        """Take a race. A mutant's margin says little about its course, so it is left out."""
        for standings in race.rounds:
            seen = {x: own for x, own in standings.results.items() if x not in mutants}
            points = [self._courses.measure(genomes.get(x), own) for x, own in seen.items()]
            margins = list(map(standings.margins, seen))
            self._model.observe(np.hstack(points), np.transpose(margins))
        trainings = race.overall.results
        self._pulls.append(_mean([self._courses.pull(genomes[x], trainings[x]) for x in leaders]))

        self._model.fit()
        self._anchors = self._best(self._model.points, N_ANCHORS)
        for _ in range(N_CLIMBS):  # the first half of them climb the model
            nearby = np.hstack(
                [self._anchors, self._around(self._anchors, N_FOOTHOLDS, CLIMBING_STEP)]
            )
            self._anchors[:, : N_ANCHORS // 2] = self._best(nearby, N_ANCHORS // 2)
        self._peaks.append(self._anchors[:, 0])

    def scout(self, genomes: Sequence[Genome]) -> list[Genome]:
        """Return each genome on a course that is worth trying."""
        pairs = zip(genomes, self._targets(len(genomes)), strict=False)
        pull = self._pulls[-1] if self._pulls else np.zeros(self._courses.n_levels)
        return [self._courses.aim(genome, target, pull) for genome, target in pairs]

    def settle(self, genome: Genome, n_races: int = 1) -> Genome:
        """Return a genome on the course that seemed best, on average, after the last races."""
        if not self._peaks:
            return genome
        peak, pull = (_mean(list(each)[-n_races:]) for each in (self._peaks, self._pulls))
        return self._courses.aim(genome, peak, pull * bool(genome.connections))

    def _targets(self, n_targets: int) -> Matrix:
        """Return, as rows, the peak and then the best point of each draw from the model."""
        if not self._peaks:  # constants, in mirrored pairs
            half = FIRST_DEVIATION * self._normals(len(self._rates), (n_targets + 1) // 2)
            half[self._courses.n_levels :] = 0
            return self._courses.within_ranges(np.hstack([half, -half])).T
        others = self._around(self._anchors, N_CHOICES - 1, SCOUTING_STEP)
        choices, chosen = np.hstack([self._anchors[:, :1], others]), [0]
        for gains in self._model.sample(choices, BOLDNESS * self._normals(N_CHOICES, n_targets)):
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
        return choices.T[chosen]

    def _best(self, points: Matrix, n_best: int) -> Matrix:
        return points[:, np.argsort(-self._model.mean(points), kind="stable")[:n_best]]

    def _around(self, starts: Matrix, n_points: int, longest: float) -> Matrix:
        """Step from each start in turn, along a few coordinates, by up to three octaves less."""
        sizes = longest * np.array([core.exact_exp2(-3 * x) for x in self._shares(1, n_points)[0]])
        moves = self._shares(len(starts), n_points) < self._rates
        steps = sizes * moves * self._normals(len(starts), n_points)
        return self._courses.within_ranges(starts[:, np.arange(n_points) % starts.shape[1]] + steps)

    def _normals(self, *shape: int) -> Matrix:
        return np.reshape(core.random_normals(next(self._seeds), math.prod(shape)), shape)

    def _shares(self, *shape: int) -> Matrix:
        bits = np.array(core.random_bits(next(self._seeds), math.prod(shape)), np.uint64)
        return np.reshape((bits >> 11) / 2.0**53, shape)


def _mean(vectors: Sequence[Matrix]) -> Matrix:
    return np.array([fmean(each) for each in zip(*vectors, strict=True)])
