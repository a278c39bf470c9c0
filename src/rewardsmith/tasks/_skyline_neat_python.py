"""Skyline Run bred by neat-python and played by our rollouts: the engine's like-for-like peer."""

import dataclasses
import functools
import math
from collections.abc import Sequence
from statistics import fmean
from typing import Any, ClassVar

from rewardsmith.kernels import core
from rewardsmith.learners.neat import Genome, files
from rewardsmith.learners.skyline import SKYLINE_NEAT, Outcome, make_world
from rewardsmith.trial import Trial

from ._neat_python import SPECIES_AT_FULL_DIVERSITY
from ._skyline import SkylineAgent, SkylineTask, skyline


class NeatPythonSkylineTask(SkylineTask):
    """See ``skyline_neat_python``."""

    kind = "skyline-neat-python"
    presets: ClassVar = {"quick": 300, "full": 3000}
    is_native = False

    def learn(self, trials: Sequence[Trial]) -> Sequence[SkylineAgent]:
        return [self._learn_one(trial)[0] for trial in trials]

    def last_generations(self, trials: Sequence[Trial]) -> list[list[Genome]]:
        return [self._learn_one(trial)[1] for trial in trials]

    def _learn_one(self, trial: Trial) -> tuple[SkylineAgent, list[Genome]]:
        """Return the best agent and the last generation that was played."""
        from rewardsmith.learners.neat import interop

        config = interop.build_config(files.from_engine(self.neat))
        evolution = interop.SeededEvolution(config, trial.seed)
        world = make_world([self.level_for(trial.seed)], self.skill)
        leaders: list[SkylineAgent] = []
        ours: list[Genome] = []

        def play(genomes: list[tuple[int, Any]], config: Any) -> None:
            ours[:] = [interop.from_neat_python(genome, config) for _, genome in genomes]
            troupe = core.Troupe(world, self.neat.shape, [each.to_native() for each in ours])
            rows = troupe.play(0, 0).tolist()
            weights = [1.0, *trial.reward_values]
            for (_, genome), (_, score, _, _, _, *terms) in zip(genomes, rows, strict=True):
                genome.score = score
                genome.fitness = math.fsum(map(float.__mul__, terms, weights))
            ticks, scores, successes, failures, skipped, *_ = zip(*rows, strict=True)
            leaders.append(max(map(SkylineAgent, ours, map(Outcome.from_native, rows)), key=_merit))
            trial.ticks += int(math.fsum(ticks) - math.fsum(skipped))
            means = [fmean(each) for each in (scores, successes, failures)]
            diversity = min(evolution.n_species / SPECIES_AT_FULL_DIVERSITY, 1.0)
            trial.follow([[max(scores), *means, diversity]])

        for _ in range(trial.generations):
            evolution.step(play)
        return max(leaders, key=_merit), ours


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
