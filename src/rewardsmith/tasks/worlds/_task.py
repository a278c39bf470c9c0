"""The task of training NEAT in a world that the user wrote."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.kernels.portable.outcome import SCORE
from rewardsmith.neat import Genome, NeatConfig
from rewardsmith.schedules import Reward
from rewardsmith.tasks import (
    Agents,
    BatchLearners,
    Learners,
    Objective,
    SettingsLike,
    Task,
    Trial,
    batch_size,
    genome_of,
    mutation_specs,
    networks_of,
)

from ._compiled import FIRST_REWARD, CompiledRules
from ._reference import State, dry_run, play
from ._world import World

WORLDS_VERSION = 2  # raised by any change to the bytes that a world gives
MAX_EPISODES = 1_000_000  # in a generation of one training
# Into the kernel, if every episode runs to the end.
STEPS_PER_CALL = {"cpu": 10_000_000, "cuda": 100_000_000}
SUCCESS = 2  # in a row of progress


class WorldAgent(NamedTuple):
    """A training's best genome by the true score. If the world is seeded, its last generation's."""

    genome: Genome
    score: float
    world: World

    def play(self, seed: int = 0) -> list[State]:
        """Return the states of one episode, played in CPython."""
        return play(self.world, self.genome, _checks.seed(seed))


class WorldTask(Task):
    """NEAT in a ``World``, compiled by Numba and driven by the native rollout.

    The state carries the outcome. When an episode ends, its fitness is the sum of each reward
    times the field that has the reward's name.

    Args:
        neat: The settings of NEAT, with the numbers of inputs and outputs.
        rewards: The hand-tuned values, each named after a field.
        settings: Mutation rates to search beside them, such as ``["conn_add_prob"]``.
        signals: Fields that a reward program may read, each with a description. Its value for the
            state in which an episode ends is added to that episode's fitness.
        score: The field that is the true measure. A generation's score is its best genome's.
        success: A field that is 1 or True if the episode succeeded.
        failure: A field that is 1 or True if it failed.
        episodes: Played by each genome in each generation, from the same seeds for all.
        generations, period, direction, objective: As for ``Task``.

    Raises:
        ValueError: A name is not a field, or a function fails in a few steps of random play.
    """

    presets: ClassVar = {"quick": 3000, "full": 15_000}
    versions: ClassVar = Task.versions | {"worlds": WORLDS_VERSION}
    is_native = True
    paid_for = "episode"
    device = "cpu"

    def __init__(
        self,
        world: World,
        neat: NeatConfig,
        *,
        rewards: Mapping[str, float | Reward],
        settings: SettingsLike = (),
        signals: Mapping[str, str] | None = None,
        score: str,
        generations: int,
        success: str | None = None,
        failure: str | None = None,
        episodes: int = 1,
        period: int = 5,
        direction: Literal["max", "min"] = "max",
        objective: str | Objective = "late_mean",
    ) -> None:
        super().__init__(
            self.train_in_world,
            rewards=rewards,
            signals=signals,
            generations=generations,
            period=period,
            direction=direction,
            objective=objective,
            check_score=False,  # a world never sees the rewards
        )
        if not (isinstance(world, World) and isinstance(neat, NeatConfig)):
            raise ValueError(f"WorldTask takes a World and a NeatConfig, not {world!r}, {neat!r}")
        self.world = world
        self.neat = neat
        self.episodes = _checks.whole("episodes", episodes, 1, MAX_EPISODES // neat.population)
        if self.episodes > 1 and not world.seeded:
            raise ValueError("every episode of an unseeded world is the same: episodes must be 1")
        self.batch_size = batch_size(neat, self.episodes)
        self.fields = {"score": score, "success": success, "failure": failure}
        self.rules = CompiledRules(
            world,
            neat.n_inputs,
            neat.n_outputs,
            terms=[name for name in self.rewards if name not in self.settings],
            signals=list(self.signals),
            score=score,
            success=success,
            failure=failure,
        )
        dry_run(world, neat.n_inputs, neat.n_outputs)
        self.offer(mutation_specs(neat.mutation), settings)

    @property
    def is_vectorised(self) -> bool:
        """Whether the world runs several agents in each instruction. Asking compiles it."""
        return self.rules.code().is_vectorised

    def on(self, device: str) -> Self:
        moved = copy.copy(self if device == "cuda" else super().on(device))
        moved.device, moved.batch_size = device, batch_size(self.neat, self.episodes, device)
        if device == "cuda":
            self.rules.thread_rules()  # refuses a state that is too large
        return moved

    def train_in_world(self, trial: Trial) -> WorldAgent:
        return self.learn([trial])[0]

    def learn(self, trials: Sequence[Trial]) -> Sequence[WorldAgent]:
        learners = _WorldLearners(self, [trial.seed for trial in trials])
        learners.advance(trials, self.generations)
        return Agents(
            learners.batch,
            len(trials),
            lambda genes, row: WorldAgent(genome_of(self.neat, genes), row[SCORE], self.world),
        )

    def check_copying(self) -> None:
        """A batch's trainings can be copied."""

    def begin(self, seeds: Sequence[int], place: int) -> Learners:
        return _WorldLearners(self, seeds)

    def options(self) -> dict[str, Any]:
        own = {"neat": self.neat, "episodes": self.episodes, "max_steps": self.world.max_steps}
        return super().options() | self.fields | own


class _WorldLearners(BatchLearners):
    def __init__(self, task: WorldTask, seeds: Sequence[int]) -> None:
        native, self._check = task.rules.native(task.episodes, task.sign)
        queues: tuple[core.LaunchQueue, ...] = ()
        if task.device == "cuda":
            queues, self._check = task.rules.queues(networks_of(task.neat))
        batch = core.TrainingBatch(
            native, task.neat.to_native(), list(seeds), [0] * len(seeds), queues
        )
        steps = len(seeds) * task.neat.population * task.episodes * task.world.max_steps
        super().__init__(batch, task.neat, STEPS_PER_CALL[task.device] // steps)
        self._knows_success = task.fields["success"] is not None
        self._n_signals = len(task.signals)
        self._n_episodes = task.neat.population * task.episodes

    def weights(self, trials: Sequence[Trial]) -> NDArray[np.float64]:
        """The kernel holds signals as further terms, which only a program pays for."""
        return np.array([x.reward_values + [0.0] * self._n_signals for x in trials])

    def _step_with_programs(self, trials: Sequence[Trial], n_generations: int) -> NDArray[Any]:
        first_signal = FIRST_REWARD + len(trials[0].reward_values)
        shape = self._n_episodes, first_signal + self._n_signals
        played = [np.full(shape, np.nan) if x.payer.sample else None for x in trials]
        for index, trial in enumerate(trials):
            self.batch.set_program(index, trial.payer.evaluator.bytecode, played[index])
        progress = super().step(trials, n_generations)
        for trial, outcomes in zip(trials, played, strict=True):
            if trial.payer.sample and outcomes is not None:
                usual = np.zeros(len(outcomes))
                for column, weight in enumerate(trial.reward_values, FIRST_REWARD):
                    usual += weight * outcomes[:, column]
                trial.payer.sample.add(usual, outcomes[:, first_signal:])
        return progress[:, :, : -self._n_signals]

    def step(self, trials: Sequence[Trial], n_generations: int) -> NDArray[Any]:
        take = self._step_with_programs if self._n_signals else super().step
        progress: NDArray[Any] = take(trials, n_generations)
        self._check()  # raises what the user's functions raised, before any trial hears of it
        if not self._knows_success:
            progress = progress.astype(object)
            progress[:, :, SUCCESS] = None  # unknown, which is not "none"
        return progress
