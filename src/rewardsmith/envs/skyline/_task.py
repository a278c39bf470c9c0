"""The task of training NEAT on Skyline Run."""

import copy
import dataclasses
import math
from collections.abc import Mapping, Sequence
from itertools import accumulate
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, Self, cast

import msgspec

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.neat import ENGINE_VERSION, Genome, NeatConfig
from rewardsmith.schedules import Reward, Scale
from rewardsmith.tasks import (
    Agents,
    BatchLearners,
    Learners,
    SettingsLike,
    TaskSpec,
    Trial,
    batch_size,
    genome_of,
    mutation_specs,
    networks_of,
)

from .._built_in import BuiltInTask, Section
from ._game import SKILLS, Outcome, make_world
from ._level import Level
from ._pool import LevelLike, LevelPool
from ._threads import make_kernel
from ._training import HAND_TUNED, SKYLINE_NEAT

if TYPE_CHECKING:
    from rewardsmith.report import Rerun

    from ._replay import Replay

GAME_VERSION = 1  # raised by any change to the rules, the senses or the making of a level's table
HORIZON = 30
SMOKE_HORIZON = 10
ANY_CLEAR_WORTH = 2000
LAST_CLEARS_WORTH = 500

RUNS_PER_CALL = {"cpu": 6000, "cuda": 60_000}  # into the kernel: about 50 ms


class SkylineAgent(NamedTuple):
    """The genome that went furthest in a training, and how its run ended."""

    genome: Genome
    outcome: Outcome


def overrun(horizon: int) -> int:
    """Return ceil(1.25 * horizon): real trainings outlast their plan, so the search's do too."""
    return -(-5 * _checks.whole("horizon", horizon, 1, 1_000_000) // 4)


def meta_fitness(best_px: Sequence[float], cleared_shares: Sequence[float]) -> float:
    """Judge a training by distance and clears alone, which no reward can inflate."""
    furthest = list(accumulate(best_px, max))
    weights = range(len(furthest)) if len(furthest) > 1 else [1]
    distance = math.fsum(px * weight for px, weight in zip(furthest, weights, strict=True))
    clears = ANY_CLEAR_WORTH * any(cleared_shares) + LAST_CLEARS_WORTH * cleared_shares[-1]
    return distance / sum(weights) + clears


class SkylineTask(BuiltInTask):
    """See ``skyline``."""

    kind = "skyline"
    presets: ClassVar = {"quick": 3000, "full": 15_000}
    versions: ClassVar = {"game": GAME_VERSION, "engine": ENGINE_VERSION}
    score_name = "Furthest distance so far, in pixels"
    is_native = True
    device = "cpu"

    def __init__(
        self,
        levels: LevelPool,
        skill: str,
        neat: NeatConfig,
        horizon: int,
        generations: int,
        period: int,
    ) -> None:
        super().__init__(HAND_TUNED, generations=generations, horizon=horizon, period=period)
        if (neat.n_inputs, neat.n_outputs) != (SKYLINE_NEAT.n_inputs, SKYLINE_NEAT.n_outputs):
            raise ValueError(
                f"Skyline Run has {SKYLINE_NEAT.n_inputs} inputs and {SKYLINE_NEAT.n_outputs} "
                f"outputs, but the NEAT config has {neat.n_inputs} and {neat.n_outputs}"
            )
        self.levels = levels
        self.skill = _checks.choice("skill", skill, SKILLS)
        self.neat = neat
        self.batch_size = batch_size(neat)
        self.offers = mutation_specs(neat.mutation)
        self._native_neat = neat.to_native()
        self._networks = networks_of(neat)

    def on(self, device: str) -> Self:
        moved = copy.copy(self if device == "cuda" else super().on(device))
        moved.device, moved.batch_size = device, batch_size(self.neat, device=device)
        return moved

    def level_for(self, seed: int) -> Level:
        """Return the level that a training with this seed plays."""
        return self.levels.level_for(seed)

    def learn(self, trials: Sequence[Trial]) -> Sequence[SkylineAgent]:
        return Agents(
            self._evolve(trials),
            len(trials),
            lambda genes, row: SkylineAgent(genome_of(self.neat, genes), Outcome.from_native(row)),
        )

    def last_generations(self, trials: Sequence[Trial]) -> list[list[Genome]]:
        """Train as ``learn`` does, and return each trial's last population."""
        populations = map(self._evolve(trials).genes, range(len(trials)))
        return [[genome_of(self.neat, genes) for genes in each] for each in populations]

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return self._batch(seeds, [self.level_for(place)] * len(seeds))

    def _evolve(self, trials: Sequence[Trial]) -> core.TrainingBatch:
        seeds = [trial.seed for trial in trials]
        learners = self._batch(seeds, [self.level_for(seed) for seed in seeds])
        learners.advance(trials, self.generations)
        return learners.batch

    def _batch(self, seeds: Sequence[int], drawn: Sequence[Level]) -> BatchLearners:
        levels = list(dict.fromkeys(drawn))
        variants = [levels.index(level) for level in drawn]
        world = make_world(levels, self.skill)
        on_gpu = self.device == "cuda"
        queues = make_kernel(tuple(levels), self.skill, self._networks).queues() if on_gpu else ()
        batch = core.TrainingBatch(world, self._native_neat, list(seeds), variants, queues)
        longest = RUNS_PER_CALL[self.device] // (len(seeds) * self.neat.population)
        return BatchLearners(batch, self.neat, longest)

    def judge(self, trial: Trial) -> float:
        return meta_fitness(cast(list[float], trial.scores), cast(list[float], trial.successes))

    def scale(self, seed: int) -> Scale:
        return Scale(0.0, float(self.level_for(seed).length_px))

    def for_smoke(self) -> Self:
        short = copy.copy(self)
        short.horizon, short.generations = SMOKE_HORIZON, overrun(SMOKE_HORIZON)
        return short

    def options(self) -> dict[str, Any]:
        return self.levels.to_options() | {"skill": self.skill, "neat": self.neat}

    def keywords(self) -> dict[str, Any]:
        return {"level": self.levels.entries, "skill": self.skill, "neat": self.neat}

    @classmethod
    def restore(cls, spec: TaskSpec) -> Self:
        levels = LevelPool.from_options(spec.options)
        neat = msgspec.convert(spec.options["neat"], NeatConfig)
        task = cls(levels, spec.options["skill"], neat, spec.horizon, spec.generations, spec.period)
        return task.with_rewards(spec.rewards)

    @classmethod
    def title(cls, spec: TaskSpec) -> str:
        return f"Skyline Run, {LevelPool.from_options(spec.options).name}"

    @classmethod
    def curve(cls, scores: Sequence[float | None]) -> Sequence[float | None]:
        return list(accumulate((score or 0.0 for score in scores), max))

    def show_agents(self, rerun: Rerun) -> Section:
        from .report import DeathMap, player

        shown = {"player": player(rerun.replays), "deaths": DeathMap(rerun, self)}
        return Section("skyline/report/runners.html", shown)

    def replay(self, seed: int, agent: SkylineAgent) -> Replay:
        """Replay a training's best runner, and refuse a replay that ends in another outcome."""
        from ._replay import Replay

        replay = Replay.of_genome(self.level_for(seed), agent.genome, self.skill)
        if replay.outcome != agent.outcome:
            raise ValueError(
                f"the replay ends in {replay.outcome}, not the recorded {agent.outcome}"
            )
        return replay

    def write_gif(self, path: Path, replays: dict[str, Replay], speed: int, zoom: int) -> None:
        from .drawing import write_gif

        write_gif(path, replays, speed=speed, zoom=zoom)


def skyline(
    level: LevelLike | Sequence[LevelLike] = "district01",
    skill: str = "expert",
    *,
    rewards: Mapping[str, float | Reward] | None = None,
    settings: SettingsLike = (),
    horizon: int = HORIZON,
    generations: int | None = None,
    period: int = 5,
    population: int | None = None,
    neat: NeatConfig = SKYLINE_NEAT,
) -> SkylineTask:
    """Return the task of training NEAT to play Skyline Run.

    Args:
        level: A built-in level's name, a file, a ``Level``, a family of generated levels such as
            ``"generated:3"``, or a list of these. Each seed draws one level.
        skill: ``"expert"``, ``"skilled"`` or ``"novice"``: how often the runner may change action.
        rewards: Replacements for hand-tuned values, such as ``{"death_penalty": 100}``.
        settings: Mutation rates to search beside the rewards, such as ``["conn_add_prob"]``.
        horizon: A training's planned length in generations.
        generations: Its real length; a quarter more than the horizon unless given.
        period: Generations from one refresh of the rewards to the next.
        population: Genomes in a training, in place of ``neat.population``.
        neat: The settings of the inner NEAT.
    """
    if population is not None:
        neat = dataclasses.replace(neat, population=population)
    length = overrun(horizon) if generations is None else generations
    task = SkylineTask(LevelPool.of(level), skill, neat, horizon, length, period)
    return task.with_rewards(rewards or {}).with_settings(settings)
