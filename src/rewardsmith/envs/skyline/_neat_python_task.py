"""Skyline Run bred by neat-python and played by our rollouts: the engine's like-for-like peer."""

import copy
import dataclasses
import functools
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, ClassVar, Self

from rewardsmith.kernels import core
from rewardsmith.kernels.portable.outcome import TERMS
from rewardsmith.neat import Genome, files
from rewardsmith.tasks import Learners, PythonLearners, Trial

from ._game import Outcome, make_world
from ._task import SkylineAgent, SkylineTask, skyline
from ._training import SKYLINE_NEAT


class NeatPythonSkylineTask(SkylineTask):
    """See ``skyline_neat_python``."""

    kind = "skyline-neat-python"
    presets: ClassVar = {"quick": 300, "full": 3000}
    is_native = False

    def on(self, device: str) -> Self:
        if device == "cuda":
            raise ValueError(
                f"the task {self.kind} trains only on device 'cpu', since it breeds in Python and "
                "would leave a GPU idle; the task skyline takes device 'cuda'"
            )
        return super().on(device)

    def learn(self, trials: Sequence[Trial]) -> Sequence[SkylineAgent]:
        return [max(self._learn_one(trial).leaders, key=_merit) for trial in trials]

    def last_generations(self, trials: Sequence[Trial]) -> list[list[Genome]]:
        return [self._learn_one(trial).genomes for trial in trials]

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return PythonLearners(functools.partial(_Population, self, place), seeds, _Population.train)

    def _learn_one(self, trial: Trial) -> _Population:
        population = _Population(self, trial.seed, trial.seed)
        population.train(trial, trial.generations)
        return population


class _Population:
    """One training under way.

    Attributes:
        leaders: The best of each generation.
        genomes: The last generation that was played.
    """

    def __init__(self, task: SkylineTask, place: int, seed: int) -> None:
        from rewardsmith.neat import interop

        config = interop.build_config(files.from_engine(task.neat))
        self._evolution = interop.SeededEvolution(config, seed)
        self._world = make_world([task.level_for(place)], task.skill)
        self._shape = task.neat.shape
        self.leaders: list[SkylineAgent] = []
        self.genomes: list[Genome] = []

    def train(self, trial: Trial, until: int) -> None:
        for _ in range(trial.generation, until):
            self._evolution.step(functools.partial(self._play, trial))

    def copy(self, seed: int) -> Self:
        twin = copy.copy(self)
        twin._evolution, twin.leaders = self._evolution.copy(seed), list(self.leaders)
        return twin

    def _play(self, trial: Trial, genomes: list[tuple[int, Any]], config: Any) -> None:
        from rewardsmith.neat import interop

        ours = self.genomes = [interop.from_neat_python(genome, config) for _, genome in genomes]
        batch = core.GenomeBatch(self._world, self._shape, [each.to_native() for each in ours])
        rows = batch.play(0, 0).tolist()
        weights = [1.0, *trial.reward_values]
        for (_, genome), (_, score, _, _, _, *terms) in zip(genomes, rows, strict=True):
            genome.score = score
            genome.fitness = math.fsum(map(float.__mul__, terms, weights, strict=False))
        ticks, scores, successes, failures, skipped, *_ = zip(*rows, strict=True)
        agents = list(map(SkylineAgent, ours, map(Outcome.from_native, rows), strict=True))
        best = max(range(len(agents)), key=lambda index: _merit(agents[index]))
        self.leaders.append(agents[best])
        simulated = math.fsum(ticks) - math.fsum(skipped)
        trial.ticks += int(simulated)
        means = [fmean(each) for each in (scores, successes, failures)]
        diversity = core.diversity_of(self._evolution.n_species)
        trial.follow([[scores[best], *means, diversity, simulated, *rows[best][TERMS + 1 :]]])
        self._evolution.set_mutation(trial.settings)


def _merit(agent: SkylineAgent) -> tuple[int, int]:
    return agent.outcome.max_px, -agent.outcome.ticks


@functools.wraps(skyline, assigned=())
def skyline_neat_python(*arguments: Any, **options: Any) -> NeatPythonSkylineTask:
    """Return ``skyline``'s task, for the same arguments, with neat-python in place of our engine.

    It gets its nearest settings to ``neat``. Stagnation goes by distance, the true score.
    """
    options.setdefault("neat", dataclasses.replace(SKYLINE_NEAT, **files.FIXED))
    ours = skyline(*arguments, **options)
    files.report(files.from_engine(ours.neat))
    timing = ours.horizon, ours.generations, ours.period
    task = NeatPythonSkylineTask(ours.levels, ours.skill, ours.neat, *timing)
    return task.with_rewards(ours.rewards)
