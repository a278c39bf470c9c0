"""Our NEAT as the learner in a Gymnasium environment."""

import copy
from collections.abc import Callable, Sequence
from contextlib import closing, nullcontext, suppress
from dataclasses import fields
from typing import Any, Self

from gymnasium import spaces

from rewardsmith import _checks
from rewardsmith.kernels import core
from rewardsmith.neat import Generation, Genome, Neat, NeatConfig
from rewardsmith.tasks import SettingSpec, Trial, hash_seed

from .._mutation import mutation_specs
from ._episodes import Episode
from ._in_turn import play_in_turn
from ._policy import Policy, decoder, encoder
from ._shaped import ShapedEnv, Shaping, mean, weigh
from ._side_by_side import Envs, play_side_by_side
from ._steps import EnvironmentNeeded
from ._terms import Env

MIN_ENVS = (
    32  # a call of CartPole's vector form costs six single steps, and most episodes end early
)
MAX_ENVS = 4096  # unless the population is larger
MAX_EPISODES = 10_000
MAX_FITNESS = 1e300
TRAINING_KEY, SCORING_KEY = 1, 2


class GymNeat:
    """NEAT for a ``GymTask``. A training returns the last generation's fittest ``Policy``.

    A generation's score is that of its fittest genome, on episodes that it was not picked on.

    Args:
        episodes: Played by each genome in each generation.
        score_episodes: Played by the fittest genome for the score.
        vector_form: Play a generation side by side in the environment's vector form, if it has one
            that plays as it does. That draws a start for each episode. Otherwise, and for fewer
            than 32 episodes in all, the genomes play in turn, from the same starts.
        neat: Fields of ``NeatConfig``, such as ``population``. The spaces set its shape.
    """

    def __init__(
        self, *, episodes: int = 1, score_episodes: int = 5, vector_form: bool = True, **neat: Any
    ) -> None:
        self.episodes = _checks.whole("episodes", episodes, 1, MAX_EPISODES)
        self.score_episodes = _checks.whole("score_episodes", score_episodes, 1, MAX_EPISODES)
        self.vector_form = _checks.flag("vector_form", vector_form)
        known = [each.name for each in fields(NeatConfig)][2:]  # all but the inputs and outputs
        for name in neat:
            _checks.choice("NEAT setting", name, known)
        self.neat = neat

    def options(self) -> dict[str, Any]:
        counts = {"episodes": self.episodes, "score_episodes": self.score_episodes}
        return {"name": "neat", **counts, **self.neat}

    def check(self, env: Env) -> dict[str, SettingSpec]:
        """Refuse spaces that NEAT cannot work in, and return the settings that it offers."""
        return mutation_specs(self.config(env).mutation)

    def config(self, env: Env) -> NeatConfig:
        encoder(env.observation_space)
        return NeatConfig(
            n_inputs=spaces.flatdim(env.observation_space),
            n_outputs=decoder(env.action_space).n_outputs,
            **self.neat,
        )

    def n_envs(self, population: int) -> int:
        """Return how many episodes are played side by side, or 0 if they are too few to gain."""
        count = population * min(self.episodes, max(MAX_ENVS // population, 1))
        return count if count >= MIN_ENVS else 0


class GymPopulation:
    """One training under way, with an environment of its own.

    Args:
        make_vec: Makes the environment's vector form, if it has one that can stand in for it.
    """

    def __init__(
        self,
        learner: GymNeat,
        shaping: Shaping,
        make_vec: Callable[[int], Envs] | None,
        direction: int,
        seed: int,
    ) -> None:
        self._learner = learner
        self._shaping = shaping
        self._make_vec = make_vec
        self._direction = direction
        self._env = ShapedEnv(shaping)
        self._neat = Neat(learner.config(self._env), seed=seed)

    def train(self, trial: Trial, until: int) -> Policy:
        """Go on to a later generation, and return the fittest of the last that was played."""
        n_envs = self._learner.n_envs(self._neat.config.population)
        envs = self._make_vec(n_envs) if self._make_vec and n_envs else None
        with nullcontext() if envs is None else closing(envs):
            for number in range(trial.generation, until):
                genome = self._evolve(envs, trial, number)
        return Policy(genome, self._env.observation_space, self._env.action_space)

    def _evolve(self, envs: Envs | None, trial: Trial, number: int) -> Genome:
        """Play, report and breed one generation, and return its fittest genome."""
        neat, shaping, learner = self._neat, self._shaping, self._learner
        self._env.set_rewards(trial.rewards)
        generation = neat.ask()
        starts = _starts(neat.seed, TRAINING_KEY, number, learner.episodes)
        played = self._play(envs, trial, generation, range(len(generation)), starts)
        fitness = [_rankable(mean([each.paid for each in runs])) for runs in played]
        leader = fitness.index(max(fitness))
        genome = generation[leader]
        starts = _starts(neat.seed, SCORING_KEY, number, learner.score_episodes)
        [scored] = self._play(None, trial, generation, [leader], starts)
        everyone = [each for runs in played for each in runs]
        trial.report(
            score=mean([each.score for each in scored]),
            mean=mean([each.score for each in everyone]),
            success=shaping.success_share(everyone),
            diversity=core.diversity_of(neat.n_species),
            metrics=shaping.metrics(everyone),
            terms=shaping.totals(scored),
        )
        if trial.settings:
            neat.set_mutation(trial.settings)
        neat.tell(fitness, merit=[_merit(shaping, self._direction, runs) for runs in played])
        return genome

    def _play(
        self,
        envs: Envs | None,
        trial: Trial,
        generation: Generation,
        genomes: Sequence[int],
        starts: Sequence[int],
    ) -> list[list[Episode]]:
        """Return each genome's episodes, one for each start."""
        given = self._shaping, trial.rewards, generation, genomes, starts
        played = None
        if envs is not None:
            with suppress(EnvironmentNeeded):  # on a step too rare for the probe to have met
                played = play_side_by_side(envs, *given)
        played = played or play_in_turn(self._env.env, *given)
        trial.ticks += sum(each.length for each in played)
        return [played[at : at + len(starts)] for at in range(0, len(played), len(starts))]

    def copy(self, seed: int) -> Self:
        """Every episode starts from a seed, so a new environment is as good as a copied one."""
        twin = copy.copy(self)
        twin._neat, twin._env = self._neat.copy(seed), ShapedEnv(self._shaping)
        return twin

    def close(self) -> None:
        self._env.close()


def _starts(seed: int, purpose: int, generation: int, count: int) -> list[int]:
    return [hash_seed(seed, purpose, generation, episode) for episode in range(count)]


def _merit(shaping: Shaping, direction: int, runs: Sequence[Episode]) -> float:
    """Return what stagnation goes by, in units that a change of rewards does not move."""
    if shaping.terms:
        hand_tuned = list(shaping.hand_tuned.values())
        return _rankable(mean([weigh(hand_tuned, each.terms) for each in runs]))
    return _rankable(direction * mean([each.score for each in runs]))


def _rankable(value: float) -> float:
    """Put a genome that made the simulation overflow last."""
    return value if abs(value) <= MAX_FITNESS else -MAX_FITNESS
